"""The settings that all recipes share, with their defaults. Each recipe adds a section."""

import copy
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path, PurePath
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    ValidationError,
    field_validator,
    model_validator,
)
from ruamel.yaml import YAML, YAMLError

from lipscribe import layout
from lipscribe.errors import LipscribeError
from lipscribe.files import read_text
from lipscribe.layout import Project

Share = Annotated[float, Field(ge=0, lt=1)]
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=1, le=1_000_000)]
Size = Annotated[int, Field(ge=1, le=4096)]
AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        known = [name for name, field in cls.model_fields.items() if not field.exclude]
        for key in values if isinstance(values, Mapping) else ():
            if key not in cls.model_fields:
                close = get_close_matches(str(key).lower(), known, n=1)
                hint = f"Did you mean {close[0]!r}?" if close else f"Use one of {', '.join(known)}"
                raise ValueError(f"unknown key {key!r}. {hint}")
        return {} if values is None else values  # A heading with nothing under it.


class CorpusSettings(Section):
    name: str = "demo"
    root: Path = layout.FETCHED
    speakers: list[str] = []
    demo_videos: Annotated[int, Field(ge=12, le=100_000)] = 120
    whisper: str | None = None

    @field_validator("name")
    @classmethod
    def _any_case(cls, name: str) -> str:
        return name if name.endswith(".py") else name.lower()

    @property
    def is_fetched(self) -> bool:
        return self.root == layout.FETCHED


class AlignSettings(Section):
    phonemes: Annotated[Literal["arpabet", "timit"], AnyCase] = "arpabet"


class CropSettings(Section):
    region: Annotated[Literal["mouth", "face"], AnyCase] = "mouth"
    detector: Annotated[Literal["auto", "yunet", "haar"], AnyCase] = "auto"

    def detector_or(self, corpus_own: str) -> str:
        return corpus_own if self.detector == "auto" else self.detector


class SplitSettings(Section):
    by: Annotated[Literal["auto", "phrase", "utterance", "speaker", "take", "passage"], AnyCase] = (
        "auto"
    )
    # A share, a list of speakers, or the path of a list of videos.
    val: float | list[str] | Path = 0.1
    test: float | list[str] | Path = 0.1
    seed: NonNegativeInt = 0

    @field_validator("val", "test")
    @classmethod
    def _holds_some(cls, part: float | list[str] | Path) -> float | list[str] | Path:
        if part == [] or (isinstance(part, float) and not 0 < part < 0.5):
            raise ValueError(f"{part} is no share under 0.5, list of speakers or file. Give one")
        return part


class SubsetSettings(Section):
    videos: Count | None = None
    speaker: str | None = None
    held_out: str | None = None
    fold: NonNegativeInt | None = None
    folds: Annotated[int, Field(ge=2)] = 5

    @model_validator(mode="after")
    def _fold_exists(self) -> Self:
        if self.fold is not None and self.fold >= self.folds:
            raise ValueError(f"fold {self.fold} does not exist. Use 0 to {self.folds - 1}")
        return self


class HardwareSettings(Section):
    accelerator: Annotated[Literal["auto", "cpu", "gpu"], AnyCase] = "auto"
    devices: Size = 1
    nodes: Size = 1
    precision: Annotated[Literal["auto", "bf16-mixed", "32-true"], AnyCase] = "auto"
    workers: Annotated[int, Field(ge=0, le=256)] | None = None

    @property
    def ranks(self) -> int:
        """How many processes train together."""
        return self.nodes * self.devices


class LanguageSettings(Section):
    source: Annotated[Literal["auto", "transcripts"], AnyCase] = "auto"
    order: Annotated[int, Field(ge=1, le=8)] = 2
    weight: NonNegative = 1.0
    neural: bool = False


class WithholdingSettings(Section):
    # The share of the words shown for validation videos that may be false.
    false_words: Annotated[float, Field(ge=0, le=1)] = 0.035


class Settings(Section):
    project: Project = Field(exclude=True)
    corpus: CorpusSettings = CorpusSettings()
    max_skipped: Annotated[float, Field(ge=0, le=1)] = 0.2
    private: bool = True
    align: AlignSettings = AlignSettings()
    crop: CropSettings = CropSettings()
    split: SplitSettings = SplitSettings()
    subset: SubsetSettings = SubsetSettings()
    hardware: HardwareSettings = HardwareSettings()
    language: LanguageSettings = LanguageSettings()
    withholding: WithholdingSettings = WithholdingSettings()

    def changed(self, changes: Mapping[str, Any], source: object = "settings") -> Self:
        """A copy with other values at dotted keys such as `train.frames`."""
        values = with_changes(self.model_dump(), changes)
        return checked(type(self), values | {"project": self.project}, source)

    def dotted(self, *wanted: str) -> dict[str, Any]:
        """The values of these sections and keys, by dotted key."""
        flat = dotted_keys(self.model_dump())
        return {
            key: value.as_posix() if isinstance(value, PurePath) else value
            for key, value in flat.items()
            if key in wanted or key.split(".")[0] in wanted
        }


class RecipeSettings(Section):
    """What every recipe's section has."""

    section: ClassVar[str]

    # A network of the project's own, as `file.py:Class`, and keyword arguments for it.
    network: Annotated[str, Field(pattern=r"^.+\.py:\w+$")] | None = None
    options: dict[str, Any] = {}
    seed: NonNegativeInt = 0

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return getattr(settings, cls.section)

    def network_file(self, project: Project) -> Path | None:
        return project.locate(self.network.rpartition(":")[0]) if self.network else None

    def starting_model(self, project: Project) -> Path | None:
        """The model folder that training starts from, if any."""
        return None

    def recordings(self, project: Project) -> Path | None:
        """A folder of the user's that training reads besides the corpus, if any."""
        return None


Model = TypeVar("Model", bound=BaseModel)


def checked(model: type[Model], values: Any, source: object) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        where = "".join(f"{part}: " for part in problem["loc"][:2])
        cause = problem["msg"].removeprefix("Value error, ")
        if problem["type"] not in ("value_error", "missing"):
            cause += f", not {problem['input']!r}"
        raise LipscribeError(f"{source}: {where}{cause}") from None


def with_changes(values: Any, changes: Mapping[str, Any]) -> Any:
    values = copy.deepcopy(values)
    for dotted, value in changes.items():
        *path, key = dotted.split(".")
        section = values
        for name in path:
            if not isinstance(section.get(name), dict):
                section[name] = {}
            section = section[name]
        section[key] = value
    return values


def dotted_keys(values: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in values.items():
        if isinstance(value, Mapping):
            flat |= {f"{name}.{key}": inner for key, inner in dotted_keys(value).items()}
        else:
            flat[str(name)] = value
    return flat


def read_yaml(path: Path, keep_comments: bool = False) -> Any:
    # YAML 1.2, as DVC reads it: 1e-6 is a number.
    try:
        values = YAML(typ="rt" if keep_comments else "safe").load(read_text(path))
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        cause = getattr(error, "problem", "not YAML")
        raise LipscribeError(f"{path}{place}: {cause}. Correct the YAML there.") from None
    if not isinstance(values, dict | None):
        raise LipscribeError(f"{path}: holds no settings. Write lines of 'key: value'.")
    return {} if values is None else values


def parse_override(text: str) -> tuple[str, Any]:
    """`train.epochs=5`, from a command line."""
    key, equals, value = text.partition("=")
    try:
        if equals:
            return key.strip(), YAML(typ="safe").load(value)
    except YAMLError:
        pass
    raise LipscribeError(f"--set {text}: not a setting. Write it like train.epochs=5.")
