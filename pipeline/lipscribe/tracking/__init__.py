"""Runs, models and the dashboard, with MLflow."""
