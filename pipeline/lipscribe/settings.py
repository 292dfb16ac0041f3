"""params.yaml, checked. The defaults are the shipped params.yaml itself."""

import copy
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    ValidationError,
    model_validator,
)
from ruamel.yaml import YAML, YAMLError

from lipscribe import layout
from lipscribe.errors import LipscribeError
from lipscribe.files import atomic, read_text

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
        for key in values if isinstance(values, Mapping) else ():
            if key not in cls.model_fields:
                close = get_close_matches(str(key).lower(), cls.model_fields, n=1)
                hint = f"Did you mean {close[0]!r}?" if close else None
                raise ValueError(f"unknown key {key!r}. {hint or f'Use {list(cls.model_fields)}'}")
        return values


class CorpusSettings(Section):
    name: Annotated[Literal["demo", "grid", "vidtimit", "folder"], AnyCase]
    root: Path
    speakers: list[str]
    demo_videos: Annotated[int, Field(ge=12, le=100_000)]
    whisper: str | None

    @property
    def is_fetched(self) -> bool:
        return self.root == layout.FETCHED

    @property
    def folder(self) -> Path:
        return self.root / self.name if self.is_fetched else self.root


class AlignSettings(Section):
    phonemes: Annotated[Literal["arpabet", "timit"], AnyCase]


class CropSettings(Section):
    region: Annotated[Literal["mouth", "face"], AnyCase]
    detector: Annotated[Literal["auto", "yunet", "haar"], AnyCase]


class SplitSettings(Section):
    by: Annotated[Literal["auto", "phrase", "utterance", "speaker", "take"], AnyCase]
    val: Annotated[float, Field(gt=0, lt=0.5)]
    test: Annotated[float, Field(gt=0, lt=0.5)]
    seed: NonNegativeInt


class SubsetSettings(Section):
    videos: Count | None
    speaker: str | None
    fold: NonNegativeInt | None
    folds: Annotated[int, Field(ge=2)]

    @model_validator(mode="after")
    def _fold_exists(self) -> Self:
        if self.fold is not None and self.fold >= self.folds:
            raise ValueError(f"fold {self.fold} does not exist. Use 0 to {self.folds - 1}")
        return self


class TrainSettings(Section):
    frames: Annotated[int, Field(ge=1, le=64)]
    context: Annotated[float, Field(ge=0, le=2)]
    motion: Annotated[float, Field(ge=0, le=1)]
    width: Size
    height: Size
    depth: Annotated[int, Field(ge=1, le=16)]
    filters: Annotated[int, Field(ge=1, le=256)]
    kernel: Literal[1, 3, 5, 7]
    batch_norm: bool
    dense: Size
    dropout: Share
    learning_rate: Positive
    momentum: Share
    decay: NonNegative
    batch_size: Size
    epochs: Count
    augment: bool
    seed: NonNegativeInt

    @model_validator(mode="after")
    def _pooling_fits(self) -> Self:
        if min(self.width, self.height) < 2 ** (self.depth // 2):
            raise ValueError("pooling leaves no pixels. Lower depth, or raise width and height")
        return self


class ReaderSettings(Section):
    start_from: Path
    steps: Count | None
    batch_size: Size
    learning_rate: Positive
    weight_decay: NonNegative
    channels: Annotated[int, Field(ge=1, le=256)]
    hidden: Size
    members: Annotated[int, Field(ge=1, le=16)]
    dropout: Share
    splice: Share
    seed: NonNegativeInt


class HardwareSettings(Section):
    accelerator: Annotated[Literal["auto", "cpu", "gpu"], AnyCase]
    devices: Size
    precision: Annotated[Literal["auto", "bf16-mixed", "32-true"], AnyCase]


class LanguageSettings(Section):
    source: Annotated[Literal["auto", "transcripts"], AnyCase]
    order: Annotated[int, Field(ge=1, le=8)]
    weight: NonNegative
    neural: bool


class Settings(Section):
    corpus: CorpusSettings
    max_skipped: Annotated[float, Field(ge=0, le=1)]
    align: AlignSettings
    crop: CropSettings
    split: SplitSettings
    subset: SubsetSettings
    train: TrainSettings
    reader: ReaderSettings
    hardware: HardwareSettings
    language: LanguageSettings

    @property
    def detector(self) -> str:
        if self.crop.detector == "auto":
            return "haar" if self.corpus.name == "demo" else "yunet"
        return self.crop.detector

    def changed(self, changes: Mapping[str, Any], source: object = "settings") -> "Settings":
        """A copy with other values at dotted keys such as `train.frames`."""
        return checked(Settings, _with(self.model_dump(), changes), source)


Model = TypeVar("Model", bound=BaseModel)


def checked(model: type[Model], values: Any, source: object) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        where = "".join(f"{part}: " for part in problem["loc"])
        cause = problem["msg"].removeprefix("Value error, ")
        if problem["type"] not in ("value_error", "missing"):
            cause += f", not {problem['input']!r}"
        raise LipscribeError(f"{source}: {where}{cause}") from None


def _with(values: Any, changes: Mapping[str, Any]) -> Any:
    values = copy.deepcopy(values)
    for dotted, value in changes.items():
        section, _, key = dotted.partition(".")
        if key and isinstance(values.setdefault(section, {}), dict):
            values[section][key] = value
        else:
            values[dotted] = value
    return values


def dotted_keys(values: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, section in values.items():
        if isinstance(section, Mapping):
            flat |= {f"{name}.{key}": value for key, value in section.items()}
        else:
            flat[str(name)] = section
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
    if not isinstance(values, dict):
        raise LipscribeError(f"{path}: holds no settings. Write lines of 'key: value'.")
    return values


def parse_override(text: str) -> tuple[str, Any]:
    """`train.epochs=5`, from a command line."""
    key, equals, value = text.partition("=")
    try:
        if equals:
            return key.strip(), YAML(typ="safe").load(value)
    except YAMLError:
        pass
    raise LipscribeError(f"--set {text}: not a setting. Write it like train.epochs=5.")


def load_settings(path: Path = layout.PARAMS) -> Settings:
    if not path.exists():
        raise LipscribeError(f"{path}: not found. Go to a project folder, or run `lipscribe init`.")
    defaults = read_yaml(layout.TEMPLATE / layout.PARAMS)
    return checked(Settings, _with(defaults, dotted_keys(read_yaml(path))), path)


def write_settings(path: Path, changes: Mapping[str, Any]) -> None:
    """Change values in a params file and keep its comments."""
    load_settings(path).changed(changes, path)
    yaml = YAML()
    yaml.width = 4096
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    with atomic(path) as partial:
        yaml.dump(_with(read_yaml(path, keep_comments=True), changes), partial)
