"""The trainer, the optimisers, and saving weights."""
