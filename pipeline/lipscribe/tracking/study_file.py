"""A file of experiments/: what varies, over which values, and which figure to draw."""

import hashlib
import itertools
from pathlib import Path
from typing import Any, Literal, NamedTuple

import optuna

from lipscribe.clips.dataset import Dataset
from lipscribe.errors import LipscribeError
from lipscribe.settings import Count, Section, Settings, checked, dotted_keys, read_yaml

MAX_TRIALS = 10_000
# Varying these repeats a case; the figures show the mean and the spread over them.
REPEATS = ("train.seed", "reader.seed", "subset.fold")
_TRAINING = ("train", "reader", "subset", "language")


class Range(Section):
    """Whole numbers if both ends are."""

    low: int | float
    high: int | float
    log: bool = False


class StudyFile(Section):
    figure: Literal["search", "curves", "trend", "bars", "speakers"]
    network: Literal["stcnn", "reader"] = "stcnn"
    # Only a search takes a count; any other study runs every combination.
    trials: Count = 20
    prune: bool = True
    report: Literal["val", "test"] = "val"
    set: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)
    vary: dict[str, Any] = {}  # noqa: RUF012


class Study(NamedTuple):
    name: str
    file: StudyFile
    settings: Settings
    fixed: dict[str, Any]
    space: dict[str, Range | list[Any]]

    @property
    def is_search(self) -> bool:
        return self.file.figure == "search"

    @property
    def section(self) -> str:
        return "train" if self.file.network == "stcnn" else "reader"

    @property
    def measure(self) -> str:
        return "top1" if self.file.network == "stcnn" else "wer"

    def for_data(self, data: Dataset) -> "Study":
        """With `subset.speaker: each` spelt out: everyone together, then each speaker alone."""
        if self.file.vary.get("subset.speaker") != "each":
            return self
        everywhere = set(data.speakers("train")).intersection(data.speakers("val"))
        speakers = [name for name in data.speakers("test") if name in everywhere]
        return self._replace(space=self.space | {"subset.speaker": [None, *speakers]})

    def plan(self, trials: int | None) -> list[dict[str, Any]]:
        """The values of each trial. A search's are left for the sampler to fill."""
        if self.is_search:
            return [{} for _ in range(min(trials or self.file.trials, MAX_TRIALS))]
        combinations = itertools.islice(itertools.product(*self.space.values()), trials)
        return [dict(zip(self.space, values, strict=True)) for values in combinations]

    def suggest(self, trial: optuna.Trial) -> dict[str, Any]:
        for key, values in self.space.items():
            if not isinstance(values, Range):
                trial.suggest_categorical(key, values)
            elif isinstance(values.low, int) and isinstance(values.high, int):
                trial.suggest_int(key, values.low, values.high, log=values.log)
            else:
                trial.suggest_float(key, values.low, values.high, log=values.log)
        return trial.params

    def storage_name(self, data: Dataset) -> str:
        """Changes with whatever would make old trials incomparable with new ones."""
        reader = ("reader", "language")
        sections = ("crop", "subset", *(("train",) if self.section == "train" else reader))
        values = dotted_keys(self.settings.model_dump(mode="json", include=set(sections)))
        held = {key: value for key, value in values.items() if key not in self.space}
        rules = self.file.model_dump(include={"network", "prune", "report"}), self.is_search
        identity = repr((self.name, data.digest, held, sorted(self.space.items()), rules))
        return f"{self.name}-{hashlib.sha256(identity.encode()).hexdigest()[:10]}"


def read_study(path: Path, settings: Settings, overrides: dict[str, Any]) -> Study:
    file = checked(StudyFile, read_yaml(path), path)
    fixed = dotted_keys(file.set) | overrides
    settings = settings.changed(fixed, path)
    for key in (*fixed, *file.vary):
        allowed = _TRAINING if key in file.vary else (*_TRAINING, "crop")
        if key.partition(".")[0] not in allowed:
            raise LipscribeError(f"{path}: {key}: a study cannot change it. Use keys of {allowed}.")
    if file.figure == "search" and (file.report == "test" or not file.vary):
        raise LipscribeError(f"{path}: a search needs `vary`, and reports on val. Correct it.")
    if file.figure == "speakers" and (file.network != "stcnn" or "subset.speaker" not in file.vary):
        raise LipscribeError(f"{path}: this figure is for the STCNN. Vary `subset.speaker: each`.")
    space: dict[str, Range | list[Any]] = {}
    for key, values in file.vary.items():
        if key not in overrides:
            space[key] = _values(values, file, f"{path}: {key}")
            ends = space[key]
            for value in (ends.low, ends.high) if isinstance(ends, Range) else ends:
                settings.changed({key: value}, path)
    # One training per worker: the workers themselves fill the machine.
    return Study(path.stem, file, settings.changed({"hardware.devices": 1}), fixed, space)


def _values(values: Any, file: StudyFile, source: str) -> Range | list[Any]:
    if values == "each" and source.endswith("subset.speaker"):
        return [None]
    if isinstance(values, list) and values:
        return values
    if not isinstance(values, dict) or file.figure != "search":
        raise LipscribeError(f"{source}: give a list such as [1, 2]; a search also takes a range.")
    ends = checked(Range, values, source)
    if ends.low > ends.high or (ends.log and ends.low <= 0):
        raise LipscribeError(f"{source}: low must not exceed high, and must be above 0 for log.")
    return ends
