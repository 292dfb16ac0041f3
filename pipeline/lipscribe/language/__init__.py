"""Grammars, language models and the search from scores to words."""
