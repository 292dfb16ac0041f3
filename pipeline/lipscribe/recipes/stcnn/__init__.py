"""The paper's phoneme classifier."""
