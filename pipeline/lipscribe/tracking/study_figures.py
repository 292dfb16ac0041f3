"""The figures that a study file can ask for."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import optuna
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from optuna.trial import FrozenTrial

from lipscribe.tracking.figures import as_percent, grouped_bars, learning_curves, new_figure
from lipscribe.tracking.study_file import REPEATS, Study
from lipscribe.tracking.trials import label

Trials = Sequence[FrozenTrial]


def draw(study: Study, ledger: optuna.Study, done: Trials) -> dict[str, Figure]:
    if study.is_search:
        return _search(study, ledger, done)
    drawers = {"curves": _curves, "trend": _trend, "bars": _bars, "speakers": _speakers}
    return {study.file.figure: drawers[study.file.figure if study.space else "curves"](study, done)}


def _measures(study: Study) -> list[str]:
    names = ["top1", "top3", "top5"] if study.measure == "top1" else ["wer"]
    return [f"{study.file.report}/{name}" for name in names]


def _values(trials: Trials, key: str) -> list[float]:
    return [trial.user_attrs["figures"][key] for trial in trials]


def _cases(done: Trials) -> dict[str, list[FrozenTrial]]:
    """Trials that differ only in seed or fold are one case."""
    cases = defaultdict(list)
    for trial in done:
        cases[label({k: v for k, v in trial.params.items() if k not in REPEATS})].append(trial)
    return cases


def _curves(study: Study, done: Trials) -> Figure:
    return learning_curves({label(trial.params): trial.user_attrs["history"] for trial in done})


def _trend(study: Study, done: Trials) -> Figure:
    key = next((key for key in study.space if key not in REPEATS), next(iter(study.space)))
    figure, (quality, cost) = new_figure(2)

    def position(trial: FrozenTrial) -> float:
        sized = key == "subset.videos"
        return trial.user_attrs["figures"]["train/videos"] if sized else trial.params[key]

    def line(axes: Axes, measure: str, trials: Trials, name: str) -> None:
        points = pd.Series(_values(trials, measure), [position(trial) for trial in trials])
        grouped = points.groupby(level=0)
        mean = grouped.mean()
        spread = [(mean - grouped.min()).abs(), (grouped.max() - mean).abs()]
        axes.errorbar(mean.index, mean, spread, marker="o", capsize=4, label=f"{measure} {name}")

    lines: dict[str, list[FrozenTrial]] = defaultdict(list)
    for trial in done:
        lines[label({k: v for k, v in trial.params.items() if k not in (key, *REPEATS)})] += [trial]
    for name, trials in lines.items():
        for measure in _measures(study):
            line(quality, measure, trials, name)
        line(cost, "seconds", trials, name)
    quality.set(xlabel=key, title="Mean, and range over repeats")
    quality.legend()
    as_percent(quality)
    cost.set(xlabel=key, title="Training time, seconds", ylim=(0, None))
    return figure


def _bars(study: Study, done: Trials) -> Figure:
    cases = _cases(done)
    if len(cases) == 1:
        cases = {label(trial.params): [trial] for trial in done} | {"mean and sd": list(done)}
    table = pd.DataFrame(
        [[np.mean(_values(trials, m)) for m in _measures(study)] for trials in cases.values()],
        [name.replace(" ", "\n") for name in cases],
        _measures(study),
    )
    deviations = [
        [np.std(_values(trials, m), ddof=1) if len(trials) > 1 else np.nan for m in table.columns]
        for trials in cases.values()
    ]
    return grouped_bars(table, pd.DataFrame(deviations, table.index, table.columns))


def speaker_table(done: Trials, part: str) -> pd.DataFrame:
    """Each speaker's own model and the pooled one, on that speaker's clips."""
    rows = {}
    for trial in done:
        model = "pooled" if trial.params["subset.speaker"] is None else "own"
        for key, value in trial.user_attrs["figures"].items():
            if key.startswith(f"{part}/speakers/"):
                speaker, _, measure = key.split("/", 2)[2].rpartition("/")
                rows[speaker, model, measure] = value
    return pd.Series(rows).unstack().rename_axis(["speaker", "model"])


def _speakers(study: Study, done: Trials) -> Figure:
    table = speaker_table(done, study.file.report)
    return grouped_bars(table.set_axis([f"{speaker}\n{model}" for speaker, model in table.index]))


def _search(study: Study, ledger: optuna.Study, done: Trials) -> dict[str, Figure]:
    from optuna.visualization import matplotlib as plots

    measure = f"val/{study.measure}"
    history, (axes,) = new_figure(1)
    finished = [t for t in ledger.trials if t.state.is_finished() and t.intermediate_values]
    for trial in finished:
        whole = trial.state == optuna.trial.TrialState.COMPLETE
        axes.plot(
            *zip(*sorted(trial.intermediate_values.items()), strict=True),
            "C0-" if whole else "C7.-",
            lw=1 + whole,
        )
    watched = "val/top1" if study.measure == "top1" else "val/loss"
    axes.set(xlabel="epoch", ylabel=watched, title="Every trial; grey ones were pruned")
    # Pruned trials say much about what is bad, so the STCNN's count here with their last score.
    scored = optuna.create_study(direction=ledger.direction)
    for trial in [t for t in finished if t.value is not None] if study.measure == "top1" else done:
        facts: dict[str, Any] = {
            "params": trial.params,
            "distributions": trial.distributions,
            "value": trial.value,
        }
        scored.add_trial(optuna.trial.create_trial(**facts))
    figures = {"trials": history}
    drawers: dict[str, Any] = {
        "history": plots.plot_optimization_history,
        "importance": plots.plot_param_importances,
        "parallel_coordinates": plots.plot_parallel_coordinate,
    }
    for name, plot in drawers.items():
        with suppress(ValueError, RuntimeError):  # Importance needs two trials that differ.
            figures[name] = plot(scored, target_name=measure).figure
            figures[name].set_size_inches(10, 5.5)
    return figures
