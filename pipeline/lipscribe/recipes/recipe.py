"""What stages and sweeps know of a trainable model.

A recipe's folder has `settings.py`, which defines its `RECIPE` and imports no torch, and
`training.py` and `scoring.py`, whose functions are listed here.
"""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, cast

from lipscribe import layout
from lipscribe.files import digest_of, listing_digest
from lipscribe.provenance import read_trained_on
from lipscribe.settings import RecipeSettings, Settings
from lipscribe.sourcecode import code_digest

if TYPE_CHECKING:
    from lipscribe.data.dataset import Dataset, Part
    from lipscribe.evaluation.report import Report
    from lipscribe.training.trainer import Figures, OnEpoch, Trained


class Objective(NamedTuple):
    name: str
    direction: Literal["maximize", "minimize"]

    def loss(self, value: float) -> float:
        """Lower is better."""
        return -value if self.direction == "maximize" else value


class Training(Protocol):
    def lacking(self, data: Dataset) -> str | None:
        """Why this data cannot train it, if so."""

    def build(self, data: Dataset, settings: Settings) -> Any:
        """The network that training starts from."""

    def train(
        self,
        data: Dataset,
        settings: Settings,
        on_epoch: OnEpoch | None = None,
        as_stage: bool = False,
    ) -> Trained:
        """As a stage, it shows progress, and may go on from an interruption."""


class Scoring(Protocol):
    def export(self, network: Any, data: Dataset, settings: Settings, folder: Path) -> None:
        """Write a folder that the recipe's `serving.py` loads."""

    def score(self, network: Any, data: Dataset, settings: Settings, parts: set[Part]) -> Figures:
        """The measures, overall and as `speakers/<name>/<measure>`."""

    def report(self, network: Any, data: Dataset, settings: Settings, report: Report) -> Figures:
        """Add to the pipeline's report on the test videos, and give this model's own figures."""


class Recipe(NamedTuple):
    name: str
    settings: type[RecipeSettings]
    # Its stage in dvc.yaml, and where that leaves its weights.
    stage: str
    weights: Path
    # What a study is won by, and what it is pruned by after each epoch.
    objective: Objective
    watched: Objective
    # Fractions that a study's figures show.
    measures: tuple[str, ...]
    # The other sections of params.yaml, and the project's files, that its score depends on.
    scored_with: tuple[str, ...] = ()
    scored_files: tuple[Path, ...] = ()
    # Where the pipeline has exported it already, if anywhere.
    packaged: Path | None = None
    # Another recipe's folder, which `package` exports it into.
    packed_into: Path | None = None

    @property
    def section(self) -> str:
        return self.settings.section

    @property
    def training(self) -> Training:
        return cast(Training, import_module(self.module("training")))

    @property
    def scoring(self) -> Scoring:
        return cast(Scoring, import_module(self.module("scoring")))

    def module(self, name: str) -> str:
        return f"lipscribe.recipes.{self.name}.{name}"

    def code(self, settings: Settings, *modules: str) -> list[Path]:
        """These modules' files, and that of the project's own network."""
        own = self.settings.of(settings).network_file(settings.project)
        files = [layout.PACKAGE / "recipes" / self.name / f"{name}.py" for name in modules]
        return [*files, own.absolute()] if own else files

    def checkpoint(self, settings: Settings, inputs: object) -> Path:
        """Only the same inputs, settings and code may go on from it."""
        code = code_digest(*self.code(settings, "training"))
        values = settings.dotted(self.section, "hardware")
        key = digest_of((inputs, values, code, self.recordings_digest(settings)))
        return settings.project.cache / "checkpoints" / f"{self.name}-{key}.ckpt"

    def recordings_digest(self, settings: Settings) -> str:
        folder = self.settings.of(settings).recordings(settings.project)
        return listing_digest(folder) if folder else ""

    def trained_on(self, settings: Settings) -> set[str]:
        """The digests of the videos that its starting weights have seen."""
        start = self.settings.of(settings).starting_model(settings.project)
        return read_trained_on(start) if start else set()

    def subset(self, data: Dataset, settings: Settings) -> Dataset:
        return data.subset(settings, self.settings.of(settings).seed, self.trained_on(settings))
