"""Lightning modules, the optimiser, baselines and metrics."""
