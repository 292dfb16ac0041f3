"""The crop store, utterances, splits and views."""
