"""Optuna's TPE, drawing numbers that are short enough to read."""

from typing import Any

from optuna.distributions import BaseDistribution, FloatDistribution
from optuna.samplers import TPESampler


def _short(value: Any, distribution: BaseDistribution) -> Any:
    """In the dashboard's narrow cells, 6.71238133e-05 would lose its exponent."""
    if not isinstance(distribution, FloatDistribution):
        return value
    rounded = float(f"{value:.3g}")
    return rounded if distribution.low <= rounded <= distribution.high else value


class ShortSampler(TPESampler):
    def sample_relative(self, study: Any, trial: Any, search_space: dict) -> dict[str, Any]:
        drawn = super().sample_relative(study, trial, search_space)
        return {name: _short(value, search_space[name]) for name, value in drawn.items()}

    def sample_independent(
        self, study: Any, trial: Any, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        drawn = super().sample_independent(study, trial, param_name, param_distribution)
        return _short(drawn, param_distribution)
