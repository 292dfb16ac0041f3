"""The evaluation of a pipeline run: test figures, charts and sheets, to which each recipe adds."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lipscribe.data.dataset import PARTS, Dataset
from lipscribe.evaluation.figures import save_figure, sheet
from lipscribe.evaluation.numbers import numbers_in
from lipscribe.evaluation.word_errors import WordErrors
from lipscribe.storage.outputs import write_report

_SHEET_VIDEOS, _SHEET_FRAMES = 10, 10


class Report:
    def __init__(self, data: Dataset, figures: Path) -> None:
        self.data, self._figures = data, figures
        self.metrics: dict[str, Any] = {
            "corpus": data.corpus.name,
            "synthetic": data.corpus.synthetic,
            "split": data.split.by,
            "videos": {part: len(getattr(data.split, part)) for part in PARTS},
            "sentences": {},
        }
        # A few figures for DVC's tables, and a few more to print.
        self.headline: dict[str, float] = {}
        self.lines: dict[str, float] = {}
        self.tables: dict[str, pd.DataFrame] = {}
        self.word_errors: list[dict[str, Any]] = []
        # DVC's plots need a row, even where the STCNN had nothing to learn from.
        self.confusions = [{"said": "", "read": ""}]

    def save(self, figure: Figure, name: str) -> None:
        title = f"{name.replace('_', ' ').capitalize()}: {self.data.corpus.title}"
        save_figure(figure, self._figures / f"{name}.png", title)

    def add_crops(self) -> None:
        tables, rows = self.data.tables, {}
        one_a_speaker = np.unique(tables.videos["speaker"], return_index=True)[1].tolist()
        spread = range(0, len(tables.ids), max(1, len(tables.ids) // _SHEET_VIDEOS))
        for number in sorted(list(dict.fromkeys([*one_a_speaker, *spread]))[:_SHEET_VIDEOS]):
            crops = self.data.crops_of(tables.utterances[number])
            moments = np.linspace(0, len(crops) - 1, _SHEET_FRAMES).astype(int)
            rows[tables.ids[number]] = crops[moments]
        self.save(sheet(rows), "crops")

    def add_sentences(self, model: str, errors: WordErrors, figures: dict[str, Any]) -> None:
        self.metrics["sentences"][model] = figures
        self.lines[f"{model} word error"] = errors.rate
        self.word_errors += [{"model": model} | row for row in errors.listing()]
        if self.word_errors:
            self.tables["word_errors.json"] = pd.DataFrame(self.word_errors)

    def write(self, curves: list[dict[str, Any]]) -> None:
        project = self.data.project
        write_report(project, "plots/confusion.json", self.confusions)
        write_report(project, "plots/curves.json", curves)
        write_report(project, "word_errors.json", self.word_errors)
        write_report(project, "metrics.json", self.metrics)
        write_report(project, "headline.json", {k: round(v, 4) for k, v in self.headline.items()})

    def numbers(self) -> dict[str, float]:
        """The figures under MLflow's names."""
        return numbers_in({k: v for k, v in self.metrics.items() if isinstance(v, dict)}, "test")

    def summary(self) -> str:
        videos, corpus = len(self.data.split.test), self.data.corpus.title
        lines = [f"Test figures on {videos} videos of {corpus}, split by {self.data.split.by}:", ""]
        return "\n".join(
            [*lines, *(f"- {name}: {value:.1%}" for name, value in self.lines.items())]
        )
