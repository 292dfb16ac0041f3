"""Charts, and how they are saved."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from lipscribe.files import atomic
from lipscribe.phonetics.phonemes import viseme


def new_figure(columns: int, width: float = 10) -> tuple[Figure, list[Axes]]:
    figure = Figure((width, 4.2), layout="constrained")
    panels = list(figure.subplots(1, columns, squeeze=False)[0])
    for axes in panels:
        axes.grid(alpha=0.3)
        axes.set_axisbelow(True)
        axes.spines[["top", "right"]].set_visible(False)
    return figure, panels


def as_percent(axes: Axes) -> None:
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def save_figure(figure: Figure, path: Path, title: str) -> None:
    figure.suptitle(title, fontweight="bold", parse_math=False)
    with atomic(path) as partial:
        figure.savefig(partial, dpi=100, bbox_inches="tight")


def learning_curves(histories: Mapping[str, Sequence[Mapping[str, float]]]) -> Figure:
    shown = ["loss", "top1"] if all("val/top1" in h[0] for h in histories.values()) else ["loss"]
    figure, panels = new_figure(len(shown))
    for axes, measure in zip(panels, shown, strict=True):
        for number, (name, history) in enumerate(histories.items()):
            epochs, colour = range(1, len(history) + 1), f"C{number}"
            axes.plot(epochs, [row[f"val/{measure}"] for row in history], colour, label=name)
            trained = [row.get(f"train/{measure}", np.nan) for row in history]
            axes.plot(epochs, trained, colour, linestyle=":")
        axes.set(xlabel="epoch", title=f"{measure}: validation solid, training dotted")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        if measure == "top1":
            as_percent(axes)
    if len(histories) > 1:
        panels[-1].legend()
    return figure


def grouped_bars(table: pd.DataFrame, spread: pd.DataFrame | None = None) -> Figure:
    """A group of bars for each row of fractions."""
    figure, (axes,) = new_figure(1, width=min(60, max(8, 1.25 * len(table))))
    width = 0.85 / len(table.columns)
    for place, column in enumerate(table.columns):
        errors = None if spread is None else spread[column]
        places = np.arange(len(table)) + width * (place - (len(table.columns) - 1) / 2)
        bars = axes.bar(places, table[column], width, yerr=errors, capsize=3, label=column)
        axes.bar_label(bars, [f"{100 * value:.1f}" for value in table[column]], fontsize=8)
    axes.set_xticks(range(len(table)), table.index, parse_math=False)
    as_percent(axes)
    figure.legend(loc="outside lower center", ncols=len(table.columns))
    return figure


def confusion_figure(counts: NDArray[np.int64], classes: Sequence[str]) -> Figure:
    """Classes come in viseme order, so look-alike errors gather in the boxes."""
    figure = Figure((10, 9), layout="constrained")
    axes = figure.subplots()
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    figure.colorbar(image, shrink=0.6, format=PercentFormatter(1), label="of the phoneme's clips")
    axes.set_xticks(range(len(classes)), classes, rotation=90)
    axes.set_yticks(range(len(classes)), classes)
    axes.set(xlabel="read as", ylabel="said", title="Boxes hold phonemes that look alike")
    groups = [viseme(name) for name in classes]
    for group in dict.fromkeys(groups):
        low = groups.index(group) - 0.5
        high = low + groups.count(group)
        axes.plot([low, high, high, low, low], [low, low, high, high, low], "C1", linewidth=1)
    return figure


def sheet(rows: Mapping[str, NDArray]) -> Figure:
    """A labelled strip of frames for each row."""
    figure = Figure((11, 0.5 + 1.05 * max(1, len(rows))), layout="constrained")
    for place, (name, frames) in enumerate(rows.items(), 1):
        axes = figure.add_subplot(len(rows), 1, place)
        axes.imshow(np.hstack(list(frames)), cmap="gray")
        axes.set(xticks=[], yticks=[])
        axes.set_ylabel(name, rotation=0, ha="right", va="center", parse_math=False)
    return figure


def reliability_figure(bins: Sequence[Mapping[str, float]]) -> Figure:
    """How often the words shown with each confidence are right."""
    figure, (axes,) = new_figure(1, width=6)
    table = pd.DataFrame(bins, columns=["confidence", "right", "words"])
    axes.plot([0, 1], [0, 1], "C7:", label="as often as claimed")
    axes.plot(table["confidence"], table["right"], "C0o-", label="words shown, with their count")
    for number, (confidence, right, words) in enumerate(table.itertuples(index=False)):
        offset = (4, -13) if number % 2 else (-18, 6)
        axes.annotate(f"{words}", (confidence, right), offset, textcoords="offset points")
    axes.set(xlabel="confidence", ylabel="right", xlim=(0, 1.05), ylim=(0, 1.08))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    as_percent(axes)
    axes.legend(loc="lower right")
    return figure
