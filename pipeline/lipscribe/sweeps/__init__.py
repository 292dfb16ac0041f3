"""Searches and studies, with Optuna."""
