"""Corrected subtitles, kept for each video and face. What was never corrected is not stored."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec

from lipscribe.errors import LipscribeError
from lipscribe.files import digest
from lipscribe.studio.journal import Journal
from lipscribe.studio.person import Person
from lipscribe.studio.records import Record, read_record, write_record

MOST_CUES = 100_000


class Cue(msgspec.Struct):
    start: float
    end: float
    text: str
    # For one that was corrected: the times that it had when it was read.
    replaces: tuple[float, float] | None = None


class _Named(Record):
    name: str
    face: int | None = None


class Draft(_Named, kw_only=True):
    cues: Annotated[list[Cue], msgspec.Meta(max_length=MOST_CUES)]


def with_corrections(cues: Sequence[Cue], corrected: Sequence[Cue]) -> list[Cue]:
    """Each correction takes the place of whatever is now read where it was made."""
    corrections = {cue.replaces for cue in corrected if cue.replaces}
    starts, ends = sorted(start for start, _ in corrections), sorted(end for _, end in corrections)

    def is_replaced(cue: Cue) -> bool:
        if cue.replaces:
            return cue.replaces in corrections
        middle = (cue.start + cue.end) / 2
        return bisect_right(starts, middle) > bisect_left(ends, middle)

    others = [cue for cue in cues if not is_replaced(cue)]
    return sorted([*others, *(cue for cue in corrected if cue.replaces)], key=lambda cue: cue.start)


def id_of(video: Path, face: int | None) -> str:
    return f"{digest(video)}-{face or 0}"


class Drafts:
    def __init__(self, person: Person, journal: Journal) -> None:
        self._person, self._journal = person, journal

    def _path(self, draft: str) -> Path:
        if not re.fullmatch(r"[0-9a-f]{16}-\d{1,4}", draft):
            raise LipscribeError("Those corrections are not known here.")
        return self._person.own / "subtitles" / f"{draft}.json"

    def listing(self) -> list[dict[str, object]]:
        """The latest first."""
        files = (self._person.own / "subtitles").glob("[!.]*.json")
        return [
            {"id": file.stem} | msgspec.structs.asdict(read_record(file, _Named))
            for file in sorted(files, key=lambda file: -file.stat().st_mtime)
        ]

    def open(self, draft: str) -> Draft:
        if not self._path(draft).exists():
            raise LipscribeError("Those corrections are no longer there.")
        return read_record(self._path(draft), Draft)

    def _saved_cues(self, draft: str) -> list[Cue]:
        return self.open(draft).cues if self._path(draft).exists() else []

    def corrected(self, draft: str, cues: Sequence[Cue]) -> list[Cue]:
        return with_corrections(cues, self._saved_cues(draft))

    def save(self, draft: str, new: Draft) -> None:
        """Corrections from another tab, which this one has not seen, stay."""
        cues = with_corrections(self.corrected(draft, new.cues), new.cues)
        write_record(self._path(draft), msgspec.structs.replace(new, cues=cues))

    def delete(self, draft: str) -> None:
        title = f"Discarded the corrections of {self.open(draft).name}"
        with self._journal.change(title) as change:
            change.remove(self._path(draft))
