"""MLflow runs, Optuna sweeps and figures."""
