"""A file of experiments/: what varies, over which values, and which figure to draw."""

import itertools
from pathlib import Path
from typing import Any, Literal, NamedTuple

import optuna

from lipscribe.data.dataset import PARTS, Dataset
from lipscribe.errors import LipscribeError
from lipscribe.files import digest_of, input_digest
from lipscribe.recipes.catalogue import RECIPES
from lipscribe.recipes.recipe import Recipe
from lipscribe.settings import Count, Section, Settings, checked, dotted_keys, read_yaml
from lipscribe.sourcecode import code_digest

MAX_TRIALS = 10_000
_DEFAULT_NETWORK = "stcnn"
SPEAKER, HELD_OUT = "subset.speaker", "subset.held_out"


class Range(Section):
    """Whole numbers if the setting takes no others."""

    low: int | float
    high: int | float
    log: bool = False

    def __contains__(self, value: Any) -> bool:
        return value is not None and self.low <= value <= self.high


class StudyFile(Section):
    figure: Literal["search", "curves", "trend", "bars", "speakers"]
    network: str | None = None
    # Only a search takes a count; any other study runs every combination.
    trials: Count = 20
    prune: bool = True
    report: Literal["val", "test"] = "val"
    set: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)
    vary: dict[str, Any] = {}  # noqa: RUF012


def is_repeat(key: str) -> bool:
    """Varying it repeats a case; figures show the mean and the spread over the repeats."""
    return key.endswith(".seed") or key in ("subset.fold", HELD_OUT)


class Study(NamedTuple):
    name: str
    file: StudyFile
    recipe: Recipe
    settings: Settings
    fixed: dict[str, Any]
    space: dict[str, Range | list[Any]]

    @property
    def is_search(self) -> bool:
        return self.file.figure == "search"

    @property
    def objective(self) -> str:
        return f"val/{self.recipe.objective.name}"

    def for_data(self, data: Dataset) -> "Study":
        """With each `each` spelt out. One speaker at a time comes after everyone together."""
        each: dict[str, Any] = {}
        if self.file.vary.get(HELD_OUT) == "each":
            each[HELD_OUT] = data.tables.speakers
        if self.file.vary.get(SPEAKER) == "each":
            speakers = sorted(set.intersection(*(set(data.speakers(part)) for part in PARTS)))
            if not speakers:
                raise LipscribeError(
                    f"{self.name}: split by {data.split.by}, no speaker has videos to train, "
                    "validate and test a model of their own. Set split.by to phrase."
                )
            each[SPEAKER] = [None, *speakers]
        return self._replace(space={key: each.get(key, self.space[key]) for key in self.space})

    def plan(self, trials: int | None) -> list[dict[str, Any]]:
        """The values of each trial. A search starts from today's settings, so that its winner is no
        worse than they are, and leaves the rest for the sampler to fill."""
        if self.is_search:
            today = self.settings.dotted(*self.space)
            first = {key: value for key, value in today.items() if value in self.space[key]}
            return [first, *({} for _ in range(1, min(trials or self.file.trials, MAX_TRIALS)))]
        combinations = itertools.product(*self.space.values())
        wanted = itertools.islice(combinations, min(trials or MAX_TRIALS, MAX_TRIALS))
        return [dict(zip(self.space, values, strict=True)) for values in wanted]

    def suggest(self, trial: optuna.Trial) -> dict[str, Any]:
        for key, values in self.space.items():
            if not isinstance(values, Range):
                trial.suggest_categorical(key, values)
            elif isinstance(values.low, int) and isinstance(values.high, int):
                trial.suggest_int(key, values.low, values.high, log=values.log)
            else:
                trial.suggest_float(key, values.low, values.high, log=values.log)
        return trial.params

    def identity(self, data: Dataset) -> str:
        """Changes with whatever would make old trials incomparable with new ones."""
        recipe, project = self.recipe, self.settings.project
        values = self.settings.dotted(
            "align", "crop", "split", "subset", recipe.section, *recipe.scored_with
        )
        held = {key: value for key, value in values.items() if key not in self.space}
        # Starting weights and networks may be among what varies.
        lists = {key: each for key, each in self.space.items() if isinstance(each, list)}
        firsts = self.settings.changed({key: each[0] for key, each in lists.items()})
        variants = [firsts, *(firsts.changed({key: v}) for key in lists for v in lists[key])]
        code = {code_digest(*recipe.code(variant, "training", "scoring")) for variant in variants}
        starts = {recipe.settings.of(variant).starting_model(project) for variant in variants}
        files = [*filter(None, starts), *map(project.locate, recipe.scored_files)]
        inputs = {input_digest(file) for file in files if file.exists()}
        contents = sorted({*code, *inputs, *map(recipe.recordings_digest, variants)})
        rules = recipe.name, self.file.prune, self.file.report, self.is_search
        return digest_of((self.name, data.digest, held, self.space, contents, rules))[:10]


def _recipe(file: StudyFile, fixed: dict[str, Any], path: Path) -> Recipe:
    """The one that is named, or else the one whose settings the study is about."""
    if file.network:
        if file.network.lower() not in RECIPES:
            raise LipscribeError(f"{path}: network: {file.network!r} is none of {list(RECIPES)}.")
        return RECIPES[file.network.lower()]
    for keys in (file.vary, fixed):
        sections = {key.partition(".")[0] for key in keys}
        if about := [r for r in RECIPES.values() if sections & {r.section, *r.scored_with}]:
            return RECIPES[_DEFAULT_NETWORK] if RECIPES[_DEFAULT_NETWORK] in about else about[0]
    return RECIPES[_DEFAULT_NETWORK]


def read_study(path: Path, settings: Settings, overrides: dict[str, Any]) -> Study:
    file = checked(StudyFile, read_yaml(path), path)
    fixed = dotted_keys(file.set) | overrides
    settings, recipe = settings.changed(fixed, path), _recipe(file, dotted_keys(file.set), path)
    used = ("subset", recipe.section, *recipe.scored_with)
    for key in (*fixed, *file.vary):
        allowed = used if key in file.vary else (*used, "crop", "hardware")
        if key.partition(".")[0] not in allowed:
            raise LipscribeError(
                f"{path}: {key}: a study of the {recipe.name} cannot change it. "
                f"Use keys of {', '.join(allowed)}, or name another network."
            )
    if file.figure == "search" and (file.report == "test" or not file.vary):
        raise LipscribeError(f"{path}: a search needs `vary`, and reports on val. Correct it.")
    if file.figure == "speakers" and SPEAKER not in file.vary:
        raise LipscribeError(f"{path}: this figure compares speakers. Vary `{SPEAKER}: each`.")
    space = {
        key: _values(key, values, file, settings, path)
        for key, values in file.vary.items()
        if key not in overrides
    }
    # One training per worker: the workers themselves fill the machine.
    alone = settings.changed({"hardware.devices": 1, "hardware.nodes": 1})
    return Study(path.stem, file, recipe, alone, fixed, space)


def _values(key: str, values: Any, file: StudyFile, settings: Settings, path: Path) -> Range | list:
    def as_set(value: Any) -> Any:
        return settings.changed({key: value}, path).dotted(key).get(key)

    if values == "each" and key in (SPEAKER, HELD_OUT):
        return [None]
    if isinstance(values, list) and values:
        return list(map(as_set, values))
    if not isinstance(values, dict) or file.figure != "search":
        raise LipscribeError(
            f"{path}: {key}: give a list such as [1, 2]; a search also takes a range."
        )
    ends = checked(Range, values, f"{path}: {key}")
    if ends.low > ends.high or (ends.log and ends.low <= 0):
        raise LipscribeError(
            f"{path}: {key}: low must not exceed high, and must be above 0 for log."
        )
    return ends.model_copy(update={"low": as_set(ends.low), "high": as_set(ends.high)})
