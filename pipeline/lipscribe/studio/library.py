"""One person's phrases and takes, which lie in the `folder` layout."""

import re
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from lipscribe.corpora.sidecars import LABELS, by_name, name_of
from lipscribe.errors import LipscribeError
from lipscribe.files import digest_of, visible_entries
from lipscribe.phonetics.typed import phrase_key
from lipscribe.reading.model_folder import DESCRIPTION
from lipscribe.reading.taught.folder import listed_contents, take_file
from lipscribe.studio.journal import Change, Journal
from lipscribe.studio.person import Person
from lipscribe.studio.phrase_lists import PhraseLists
from lipscribe.teaching import (
    Lesson,
    Take,
    identity_of,
    relabel,
    takes_in,
    takes_without_video,
)
from lipscribe.video.decode import is_video

READY_TAKES, MOST_LETTERS = 3, 200
_CORRECTION = "-corrected"
_OUR_NAME = re.compile(rf"\d{{8}}-\d{{6}}-[0-9a-f]{{6}}({_CORRECTION})?")


def tidied(typed: str) -> str:
    """In a list or a transcript, a line that starts with # is a comment."""
    written = " ".join(typed.split()).lstrip("# ")
    if not written:
        raise LipscribeError("Type a phrase first.")
    if len(written) > MOST_LETTERS:
        raise LipscribeError(f"A phrase can have up to {MOST_LETTERS} letters. Make it two.")
    return written


def id_of(take: Take) -> str:
    return digest_of(take.video)


def is_correction(take: Take) -> bool:
    return take.video.stem.endswith(_CORRECTION)


def _is_ours(file: Path) -> bool:
    """Whether the studio recorded or wrote it."""
    return bool(_OUR_NAME.fullmatch(file.stem)) and file.suffix in (".mp4", ".webm", ".txt")


def _takes_under(folder: Path) -> list[Take]:
    found = takes_in(folder, {}) if folder.is_dir() else ()
    return [take for take in found if not take.span and take.video.is_file()]


def _named_like(video: Path) -> list[Path]:
    beside = by_name(visible_entries(video.parent))[name_of(video).lower()]
    return [file for files in beside.values() for file in files if file != video]


def _labels_of(video: Path) -> list[Path]:
    labels = [file for file in _named_like(video) if file.suffix.lower() in (*LABELS, ".wav")]
    return [file for file in labels if file.is_file()]


def _transcript_of(video: Path) -> Path:
    labels = [file for file in _labels_of(video) if file.suffix.lower() != ".wav"]
    if [file.suffix.lower() for file in labels] != [".txt"]:
        raise LipscribeError(f"{video.name} was labelled with another program. Change it there.")
    return labels[0]


class Library:
    """A take may also be known from the taught model alone, as when that was copied in."""

    def __init__(self, person: Person, journal: Journal) -> None:
        self._person, self.lists, self.journal = person, PhraseLists(person), journal

    def takes(self) -> list[Take]:
        """With their phrases as the lists have them."""
        found, written = _takes_under(self._person.takes), self.lists.written()
        with suppress(LipscribeError):  # There is no model, or teaching will set it aside.
            found = [*takes_without_video(self._person.taught, found), *found]
        return [t._replace(written=written.get(phrase_key(t.written), t.written)) for t in found]

    def take(self, wanted: str) -> Take:
        for take in self.takes():
            if id_of(take) == wanted:
                return take
        raise LipscribeError("That take is no longer there.")

    def phrases(self, takes: list[Take]) -> list[str]:
        recorded = {phrase_key(take.written): take.written for take in takes}
        return list((self.lists.written() | recorded).values())

    def listing(self, takes: list[Take], lesson: Lesson | None) -> list[dict[str, Any]]:
        phrases: dict[str, dict[str, Any]] = {
            phrase_key(written): {"written": written, "takes": [], "alike": []}
            for written in self.phrases(takes)
        }
        for take in takes:
            is_odd = bool(lesson and take.video in lesson.odd)
            is_usable = not (lesson and take.video in lesson.skipped)
            about = {"id": id_of(take), "odd": is_odd, "usable": is_usable}
            about["has_video"] = take.has_video
            phrases[phrase_key(take.written)]["takes"].append(about)
        for pair in lesson.alike if lesson else ():
            for one, other in (pair, pair[::-1]):
                phrases.get(phrase_key(one), {"alike": []})["alike"].append(other)
        for phrase in phrases.values():
            phrase["needs"] = max(0, READY_TAKES - sum(take["usable"] for take in phrase["takes"]))
        return list(phrases.values())

    def add_phrase(self, typed: str) -> None:
        written = tidied(typed)
        with self.journal.change(f"Added \u201c{written}\u201d") as change:
            self.lists.replace(change, None, written)

    def edit_phrase(self, old: str, typed: str) -> None:
        """Their takes follow, or training would learn them under the old words."""
        text, written = phrase_key(old), tidied(typed)
        takes = [take for take in self.takes() if phrase_key(take.written) == text]
        with self.journal.change(f"Changed \u201c{old}\u201d to \u201c{written}\u201d") as change:
            self.lists.replace(change, text, written)
            labels = dict.fromkeys(_transcript_of(take.video) for take in takes if take.has_video)
            for label in labels:
                change.write(label, f"{written}\n".encode(), _is_ours(label))
            self._relabel(change, takes, written)

    def delete_phrase(self, written: str) -> None:
        text = phrase_key(written)
        with self.journal.change(f"Deleted \u201c{written}\u201d") as change:
            self._remove(
                change, [take for take in self.takes() if phrase_key(take.written) == text]
            )
            self.lists.replace(change, text, None)

    def add_take(self, video: Path, typed: str, corrected: bool) -> None:
        """The phrase never enters a file's name."""
        written, folder, identity = tidied(typed), self._person.takes, identity_of(video)
        name = f"{datetime.now():%Y%m%d-%H%M%S}-{uuid4().hex[:6]}{_CORRECTION * corrected}"
        self._person.make_room_for_takes()
        with self.journal.change(f"Kept a take of \u201c{written}\u201d") as change:
            written = self.lists.written().get(phrase_key(written), written)
            self.lists.replace(change, None, written)
            if identity not in self._labels():
                change.on_undo(partial(self._forget, identity))
            # The transcript comes first: alone it is ignored, while a video alone is reported.
            change.write(folder / f"{name}.txt", f"{written}\n".encode())
            change.write(folder / f"{name}{video.suffix}", video.read_bytes())

    def delete_take(self, wanted: str) -> None:
        take = self.take(wanted)
        with self.journal.change(f"Deleted a take of \u201c{take.written}\u201d") as change:
            self.lists.replace(change, None, take.written)
            self._remove(change, [take])

    def _remove(self, change: Change, takes: list[Take]) -> None:
        """The videos go first, or a teaching in between would put them back into the model."""
        for video in (take.video for take in takes if take.has_video):
            is_shared = any(map(is_video, _named_like(video)))
            for file in (video, *([] if is_shared else _labels_of(video))):
                change.remove(file, _is_ours(file))
        self._relabel(change, takes, None)
        for take in takes:
            change.remove(take_file(self._person.taught, take.identity), is_ours=take.has_video)

    def _labels(self) -> dict[str, str]:
        with suppress(LipscribeError):
            return listed_contents(self._person.taught).labels
        return {}

    def _relabel(self, change: Change, takes: list[Take], written: str | None) -> None:
        if takes and (self._person.taught / DESCRIPTION).exists():
            before = relabel(self._person.taught, {take.identity: written for take in takes})
            change.on_undo(partial(relabel, self._person.taught, before))

    def _forget(self, identity: str) -> None:
        if (self._person.taught / DESCRIPTION).exists():
            relabel(self._person.taught, {identity: None})
            take_file(self._person.taught, identity).unlink(missing_ok=True)
