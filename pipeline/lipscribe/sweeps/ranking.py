"""Which trials did best. Always by validation, whatever the study reports."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pandas as pd
from optuna.trial import FrozenTrial, TrialState

from lipscribe.sweeps.study_file import SPEAKER, Study, is_repeat

Case = tuple[tuple[str, Any], ...]


def cases(trials: Sequence[FrozenTrial]) -> dict[Case, list[FrozenTrial]]:
    """The complete trials. Those that differ only in seed or in what is held out are one case."""
    found = defaultdict(list)
    for trial in trials:
        if trial.state == TrialState.COMPLETE:
            found[tuple(pair for pair in trial.params.items() if not is_repeat(pair[0]))].append(
                trial
            )
    return found


def has_a_winner(study: Study) -> bool:
    """Repeats do not compete, and nor do speakers, who are scored on different videos."""
    compares = SPEAKER not in study.space and not all(map(is_repeat, study.space))
    return compares or study.is_search


def winners(study: Study, trials: Sequence[FrozenTrial]) -> list[FrozenTrial]:
    """The best case's trials, by their mean. A search is won by a single trial."""
    groups = list(cases(trials).values())
    groups = [[trial] for group in groups for trial in group] if study.is_search else groups
    loss = study.recipe.objective.loss
    return min(
        groups, key=lambda group: statistics.mean(loss(t.values[0]) for t in group), default=[]
    )


def _place(study: Study, trial: FrozenTrial) -> tuple[int, float]:
    """Complete trials come first, then pruned ones by how far they got."""
    if trial.state == TrialState.COMPLETE:
        return -(2**31), study.recipe.objective.loss(trial.values[0])
    if trial.state != TrialState.PRUNED:
        return 0, 0
    history, watched = trial.user_attrs["history"], study.recipe.watched
    return -len(history), watched.loss(history[-1][f"val/{watched.name}"])


def trial_table(study: Study, trials: Sequence[FrozenTrial]) -> pd.DataFrame:
    is_ranked, rows = has_a_winner(study), []
    ordered = sorted(trials, key=lambda trial: _place(study, trial)) if is_ranked else trials
    for rank, trial in enumerate(ordered, 1):
        history, failed = trial.user_attrs.get("history", []), trial.state == TrialState.FAIL
        figures = (history[-1] if history and not failed else {}) | trial.user_attrs.get(
            "figures", {}
        )
        measures = [f"{part}/{name}" for part in ("val", "test") for name in study.recipe.measures]
        shown = [
            *measures,
            f"val/{study.recipe.watched.name}",
            "test/videos",
            "train/videos",
            "seconds",
        ]
        rows.append(
            ({"rank": None if failed else rank} if is_ranked else {})
            | {study.objective: None, "state": "failed" if failed else trial.state.name.lower()}
            | {"trial": trial.user_attrs["slot"]}
            # MLflow's table view leaves a column blank if its name has a dot.
            | {key.replace(".", "/"): value for key, value in trial.params.items()}
            | {"epochs": len(history)}
            | {key: round(figures[key], 4) for key in shown if key in figures}
        )
    return pd.DataFrame(rows, dtype=object)


def speaker_table(study: Study, trials: Sequence[FrozenTrial]) -> pd.DataFrame:
    """Each speaker's own model and the pooled one, on that speaker's videos."""
    rows, prefix = {}, f"{study.file.report}/speakers/"
    for trial in (trial for trial in trials if trial.state == TrialState.COMPLETE):
        model = "pooled" if trial.params.get(SPEAKER) is None else "own"
        for key, value in trial.user_attrs["figures"].items():
            speaker, _, measure = key.removeprefix(prefix).partition("/")
            if key.startswith(prefix) and measure in (*study.recipe.measures, "videos"):
                rows[speaker, model, measure] = value
    return pd.Series(rows).unstack().rename_axis(["speaker", "model"])
