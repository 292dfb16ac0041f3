"""The figures that a study file can ask for."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import optuna
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from optuna.trial import FrozenTrial, TrialState

from lipscribe.evaluation.figures import as_percent, grouped_bars, learning_curves, new_figure
from lipscribe.sweeps.ranking import cases, speaker_table, winners
from lipscribe.sweeps.study_file import Study, is_repeat
from lipscribe.sweeps.trials import label

Trials = Sequence[FrozenTrial]


def draw(study: Study, trials: Trials) -> dict[str, Figure]:
    if study.is_search:
        return _search(study, [trial for trial in trials if trial.state != TrialState.FAIL])
    done = [trial for trial in trials if trial.state == TrialState.COMPLETE]
    drawers = {"curves": _curves, "trend": _trend, "bars": _bars, "speakers": _speakers}
    return {study.file.figure: drawers[study.file.figure if study.space else "curves"](study, done)}


def _measures(study: Study) -> list[str]:
    return [f"{study.file.report}/{name}" for name in study.recipe.measures]


def _values(trials: Trials, key: str) -> list[float]:
    return [trial.user_attrs["figures"][key] for trial in trials]


def _curves(study: Study, done: Trials) -> Figure:
    return learning_curves({label(trial.params): trial.user_attrs["history"] for trial in done})


def _trend(study: Study, done: Trials) -> Figure:
    key = next((key for key in study.space if not is_repeat(key)), next(iter(study.space)))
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
        others = {k: v for k, v in trial.params.items() if k != key and not is_repeat(k)}
        lines[label(others)].append(trial)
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
    groups = {label(dict(case)): trials for case, trials in cases(done).items()}
    if len(groups) == 1:
        groups = {label(trial.params): [trial] for trial in done} | {"mean and sd": list(done)}
    table = pd.DataFrame(
        [[np.mean(_values(trials, m)) for m in _measures(study)] for trials in groups.values()],
        [name.replace("held_out=", "").replace(" ", "\n") for name in groups],
        _measures(study),
    )
    deviations = [
        [np.std(_values(trials, m), ddof=1) if len(trials) > 1 else np.nan for m in table.columns]
        for trials in groups.values()
    ]
    return grouped_bars(table, pd.DataFrame(deviations, table.index, table.columns))


def _speakers(study: Study, done: Trials) -> Figure:
    table, part = speaker_table(study, done), study.file.report
    scores = table[study.recipe.objective.name].unstack()
    videos = table["videos"].groupby("speaker").max()
    scores.index = [f"{speaker}\nvideos: {videos[speaker]:.0f}" for speaker in scores.index]
    figure = grouped_bars(scores)
    figure.axes[0].set_ylabel(f"{study.recipe.objective.name} on the speaker's {part} videos")
    return figure


def _score(study: Study, trial: FrozenTrial) -> float | None:
    """A pruned trial has one only if the objective is measured after each epoch."""
    last = trial.user_attrs["history"][-1] | trial.user_attrs.get("figures", {})
    return last.get(study.objective)


def _learning(study: Study, trials: Trials) -> Figure:
    figure, (axes,) = new_figure(1)
    watched = f"val/{study.recipe.watched.name}"
    for trial in trials:
        values = [epoch[watched] for epoch in trial.user_attrs["history"]]
        whole = trial.state == TrialState.COMPLETE
        axes.plot(range(1, len(values) + 1), values, "C0-" if whole else "C7.-", lw=1 + whole)
    axes.set(xlabel="epoch", ylabel=watched, title="Every trial; grey ones were pruned")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def history_figure(study: Study, trials: Trials) -> Figure:
    figure, (axes,) = new_figure(1)
    groups = {
        ("complete", "C0o"): [trial for trial in trials if trial.state == TrialState.COMPLETE],
        ("pruned, at its last epoch", "C7x"): [t for t in trials if t.state == TrialState.PRUNED],
        ("winner", "C1*"): winners(study, trials),
    }
    for (name, style), group in groups.items():
        slots, scores = [t.user_attrs["slot"] for t in group], [_score(study, t) for t in group]
        size = 16 if name == "winner" else 6
        axes.plot(slots, np.array(scores, float), style, markersize=size, label=name)
    axes.set(xlabel="trial", ylabel=study.objective)
    axes.xaxis.set_major_locator(MaxNLocator(20, integer=True))
    as_percent(axes)
    axes.legend()
    return figure


def _search(study: Study, trials: Trials) -> dict[str, Figure]:
    from optuna.visualization import matplotlib as plots

    # Pruned trials say much about what is bad, so they count here with their last score.
    scored = optuna.create_study(direction=study.recipe.objective.direction)
    for trial in trials:
        if (value := _score(study, trial)) is not None:
            facts: dict[str, Any] = {"params": trial.params, "distributions": trial.distributions}
            scored.add_trial(optuna.trial.create_trial(value=value, **facts))
    figures = {"trials": _learning(study, trials), "history": history_figure(study, trials)}
    drawers: dict[str, Any] = {
        "importance": plots.plot_param_importances,
        "parallel_coordinates": plots.plot_parallel_coordinate,
    }
    for name, plot in drawers.items():
        # Importance needs a few trials that differ.
        with suppress(ValueError, RuntimeError), warnings.catch_warnings(action="ignore"):
            figures[name] = plot(scored, target_name=study.objective).figure
            figures[name].set_size_inches(10, 5.5)
    return figures
