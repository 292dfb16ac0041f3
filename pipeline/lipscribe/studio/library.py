"""One person's phrases and takes, which lie in the `folder` layout."""

from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from lipscribe.corpora.sidecars import by_name, name_of
from lipscribe.errors import LipscribeError
from lipscribe.storage.files import digest_of, visible_entries
from lipscribe.studio.journal import Change, Journal
from lipscribe.studio.phrase_lists import PhraseLists
from lipscribe.studio.workspace import Workspace, private_folder
from lipscribe.teaching import Lesson, Take, takes_in, text_of
from lipscribe.video.decode import is_video

READY_TAKES, MOST_LETTERS = 3, 200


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


def _takes_under(folder: Path) -> list[Take]:
    found = takes_in(folder, {}) if folder.is_dir() else ()
    return [take for take in found if not take.span and take.video.is_file()]


def _named_like(video: Path) -> list[Path]:
    beside = by_name(visible_entries(video.parent))[name_of(video).lower()]
    return [file for files in beside.values() for file in files if file != video]


def _labels_of(video: Path) -> list[Path]:
    return [file for file in _named_like(video) if file.is_file() and not is_video(file)]


def _remove_take(change: Change, video: Path) -> None:
    """Its labels stay if another video has the same name."""
    is_shared = any(map(is_video, _named_like(video)))
    for file in (video, *([] if is_shared else _labels_of(video))):
        change.remove(file)


class Library:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self.lists = workspace, PhraseLists(workspace)
        self.journal = Journal(workspace.own)

    def takes(self) -> list[Take]:
        """With their phrases as the lists have them."""
        written = self.lists.written()
        return [
            take._replace(written=written.get(text_of(take.written), take.written))
            for take in _takes_under(self._workspace.takes)
        ]

    def take(self, wanted: str) -> Take:
        for take in self.takes():
            if id_of(take) == wanted:
                return take
        raise LipscribeError("That take is no longer there.")

    def listing(self, takes: list[Take], lesson: Lesson | None) -> list[dict[str, Any]]:
        written = {text_of(take.written): take.written for take in takes}
        phrases: dict[str, dict[str, Any]] = {
            text: {"written": name, "takes": [], "alike": []}
            for text, name in (self.lists.written() | written).items()
        }
        for take in takes:
            is_odd = bool(lesson and take.video in lesson.odd)
            is_usable = not (lesson and take.video in lesson.skipped)
            about = {"id": id_of(take), "odd": is_odd, "usable": is_usable}
            phrases[text_of(take.written)]["takes"].append(about)
        for pair in lesson.alike if lesson else ():
            for one, other in (pair, pair[::-1]):
                phrases.get(text_of(one), {"alike": []})["alike"].append(other)
        for phrase in phrases.values():
            phrase["needs"] = max(0, READY_TAKES - sum(take["usable"] for take in phrase["takes"]))
        return list(phrases.values())

    def add_phrase(self, typed: str) -> None:
        written = tidied(typed)
        with self.journal.change(f"Added \u201c{written}\u201d") as change:
            self.lists.replace(change, None, written)

    def edit_phrase(self, old: str, typed: str) -> None:
        """Everyone's takes follow, or training would learn them under the old words."""
        text, written = text_of(old), tidied(typed)
        with self.journal.change(f"Changed \u201c{old}\u201d to \u201c{written}\u201d") as change:
            self.lists.replace(change, text, written)
            for take in _takes_under(self._workspace.recordings):
                if text_of(take.written) != text:
                    continue
                labels = [file for file in _labels_of(take.video) if file.suffix != ".wav"]
                if [file.suffix.lower() for file in labels] != [".txt"]:
                    raise LipscribeError(
                        f"{take.video.name} was labelled with another program. Change it there."
                    )
                change.write(labels[0], f"{written}\n")

    def delete_phrase(self, written: str) -> None:
        with self.journal.change(f"Deleted \u201c{written}\u201d") as change:
            for take in self.takes():
                if text_of(take.written) == text_of(written):
                    _remove_take(change, take.video)
            self.lists.replace(change, text_of(written), None)

    def add_take(self, video: Path, typed: str) -> None:
        """The phrase never enters a file's name."""
        written, folder = tidied(typed), self._workspace.takes
        name = f"{datetime.now():%Y%m%d-%H%M%S}-{uuid4().hex[:6]}"
        private_folder(self._workspace.recordings)
        with self.journal.change(f"Kept a take of \u201c{written}\u201d") as change:
            written = self.lists.written().get(text_of(written), written)
            self.lists.replace(change, None, written)
            # The transcript comes first: alone it is ignored, while a video alone is reported.
            change.write(folder / f"{name}.txt", f"{written}\n")
            change.add(folder / f"{name}{video.suffix}", video)

    def delete_take(self, wanted: str) -> None:
        take = self.take(wanted)
        with self.journal.change(f"Deleted a take of \u201c{take.written}\u201d") as change:
            self.lists.replace(change, None, take.written)
            _remove_take(change, take.video)
