"""What the studio stores about a folder and about each person, as typed records."""

from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from lipscribe.errors import LipscribeError
from lipscribe.files import read_text, write_json

VERSION = 2
Kind = Literal["taught", "trained"]


class Record(msgspec.Struct, kw_only=True):
    version: int = VERSION


class FolderState(Record):
    # Whose page opens first.
    last: str = ""


class Line(msgspec.Struct):
    """One reading in the transcript. `choices` are what is offered if it is not sure."""

    id: str
    text: str
    sure: bool
    choices: list[str]
    # Whether some of its words are from the sound, and the lips do not confirm them.
    heard: bool = False


class PersonState(Record):
    confirm: bool = False
    voice: str = ""
    model: Kind | None = None
    # The hash of the trained model when they chose. Their choice stands until that changes.
    chosen_beside: str = ""
    # What the studio has done by itself, until they have read it.
    notice: str = ""
    said: list[Line] = []


Stored = TypeVar("Stored", bound=Record)


def read_record(path: Path, kind: type[Stored]) -> Stored:
    try:
        content = read_text(path)
        if msgspec.json.decode(content, type=Record).version > VERSION:
            raise LipscribeError(f"{path}: is from a later lipscribe. Upgrade this one.")
        return msgspec.json.decode(content, type=kind)
    except msgspec.DecodeError as error:
        cause = str(error).replace("`", "")
        raise LipscribeError(
            f"{path}: damaged ({cause}). Correct it or move it away; your takes are kept."
        ) from None


def write_record(path: Path, record: Record) -> None:
    write_json(path, msgspec.to_builtins(record))
