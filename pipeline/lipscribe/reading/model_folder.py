"""A saved model: one folder that holds all that reading needs, and no pickle."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from lipscribe import layout
from lipscribe.errors import LipscribeError
from lipscribe.files import digest, read_json, write_json
from lipscribe.layout import Project
from lipscribe.reading import published
from lipscribe.reading.project_model import bring_up_to_date

VERSIONS = {"trained": 4, "taught": 4, "attention": 4}
BASE = layout.PACKAGE / "base"
TAUGHT, ATTENTION = "taught", "attention"
DESCRIPTION = "model.json"
NETWORK = "reader.onnx"
EMBEDDER = "embedder.onnx"
WEIGHTS = "weights.safetensors"
DETECTOR = "detector.onnx"
DICTIONARY = "dictionary.txt"
CARD = "README.md"


class Header(msgspec.Struct):
    """What every model.json has."""

    version: int
    checksums: dict[str, str]
    kind: Literal["trained", "taught", "attention"] = "trained"


class Damaged(LipscribeError):
    """A model folder is not as it was written."""


def damaged(path: Path) -> Damaged:
    return Damaged(f"{path}: missing or damaged. Copy the model again, or make it anew.")


@contextmanager
def decoding(path: Path) -> Iterator[None]:
    try:
        yield
    except (msgspec.ValidationError, ValueError, KeyError, TypeError):
        raise damaged(path) from None


def as_record(kind: Any, fields: Mapping[str, Any]) -> Any:
    """A NamedTuple whose values have the types that it declares. msgspec takes one as a list."""
    return msgspec.convert(list(kind(**fields)), kind)


def named(name: str | PathLike[str]) -> Path:
    """`base` is the model in the package, and `auto-avsr` the published one, unless a folder has
    that name. A project's own model is the one that DVC last made or checked out."""
    folder = Path(name)
    if folder.parts[-2:] == layout.READER.parts:
        bring_up_to_date(Project(folder.parents[1], folder.parents[1]))
    if folder.is_dir():
        return folder
    if folder == Path(published.NAME):
        return published.fetched()
    return BASE if folder == Path("base") else folder


def write_description(folder: Path, fields: dict[str, Any], binaries: Iterable[str]) -> None:
    checksums = {name: digest(folder / name) for name in binaries}
    version = VERSIONS[fields.get("kind", "trained")]
    write_json(folder / DESCRIPTION, {"version": version} | fields | {"checksums": checksums})


def read_description(folder: Path) -> tuple[Header, dict[str, Any]]:
    """Its header, and its other fields as they stand."""
    path = folder / DESCRIPTION
    if not path.is_file():
        raise LipscribeError(
            f"{folder}: no model here ({DESCRIPTION} is missing). "
            "Train one with `dvc repro`, make one with `lipscribe teach`, or name a model folder. "
            f"Or use `--model {published.NAME}`: {published.offer()}"
        )
    with decoding(path):
        fields = read_json(path)
        version = msgspec.convert(fields["version"], Annotated[int, msgspec.Meta(ge=1)])
        if version > VERSIONS.get(fields.get("kind", "trained"), max(VERSIONS.values())):
            raise LipscribeError(f"{path}: format version {version} is unknown. Upgrade lipscribe.")
        header = msgspec.convert(fields, Header)
    return header, {name: fields[name] for name in fields if name not in Header.__struct_fields__}


def is_taught(folder: Path) -> bool:
    return read_description(folder)[0].kind == TAUGHT


def verify(folder: Path, checksums: Mapping[str, str], required: Iterable[str] = ()) -> None:
    for name in (*checksums, *(name for name in required if name not in checksums)):
        if not (folder / name).is_file() or digest(folder / name) != checksums.get(name):
            raise damaged(folder / name)
