"""The phrases as typed: each person has a list, and a project's has everyone's English ones."""

import random
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from lipscribe import layout
from lipscribe.corpora.facts import users_lexicon
from lipscribe.errors import LipscribeError
from lipscribe.files import content_lines, read_text, write_text
from lipscribe.language.phrases import phrases_in
from lipscribe.language.sources import PHRASES, Language
from lipscribe.phonetics.dictionary import guesses, look_up
from lipscribe.phonetics.spelling import spoken_words
from lipscribe.phonetics.typed import phrase_key, plain_text
from lipscribe.studio.journal import Change
from lipscribe.studio.person import Person

EVERYDAY = (
    "Yes, that's right",
    "No, thank you",
    "I need some water",
    "I am in pain",
    "Please help me",
    "I need the toilet",
    "I am too cold",
    "I feel hot",
    "I can't breathe well",
    "Please move my pillow",
    "I want to sleep",
    "I am hungry",
    "Call my family",
    "Fetch the nurse",
    "What time is it?",
    "Turn off the light",
    "Thank you very much",
    "I love you",
)
_GRAMMAR_PROMPTS = 200


class PhraseLists:
    """A line of the project's list that no person has was typed there, and is everybody's."""

    def __init__(self, person: Person) -> None:
        self._person, self._workspace = person, person.workspace

    @property
    def _own(self) -> Path:
        return self._person.own / PHRASES

    def _others(self) -> list[Path]:
        names = (name for name in self._workspace.names() if name != self._person.name)
        return [self._workspace.people / name / PHRASES for name in names]

    def _language(self) -> Language | None:
        return Language.of_project(self._workspace.project) if self._workspace.can_train else None

    def _projects(self) -> Path | None:
        """Its list of phrases, unless something else says what may be said."""
        if language := self._language():
            return language.path if language.path.name.lower() == PHRASES else None
        workspace = self._workspace
        return workspace.project / layout.LANGUAGE / PHRASES if workspace.can_train else None

    def _everybodys(self) -> dict[str, str]:
        if not (listed := _phrases(self._projects())):
            return {}
        owned = {text for path in (self._own, *self._others()) for text in _phrases(path)}
        return {text: line for text, line in listed.items() if text not in owned}

    def written(self) -> dict[str, str]:
        """By their keys."""
        return self._everybodys() | _phrases(self._own)

    def suggestions(self) -> list[str]:
        language = self._language()
        if language is None or language.kind != "grammar":
            return list(EVERYDAY)
        return list(language.graph().random_sentences(_GRAMMAR_PROMPTS, random.Random(0)))

    def replace(self, change: Change, old: str | None, new: str | None) -> None:
        """`old` is a key, and `new` as written. Either may be None, to add or to remove.
        Undoing it changes those lines alone, so whatever else was typed in a list stays."""
        wanted: dict[str, str | None] = {old: None} if old else {}
        wanted |= {phrase_key(new): new} if new else {}
        before, places = self.written(), dict[Path, int]()
        for text, written in wanted.items():
            if written != before.get(text):
                self._hand_to_the_others(text)
                places = self._put(text, written, places)
                change.on_undo(partial(self._put, text, before.get(text), places))

    def _hand_to_the_others(self, text: str) -> None:
        if line := self._everybodys().get(text):
            for path in self._others():
                _set_line(path, text, line, None)

    def _put(self, text: str, written: str | None, places: Mapping[Path, int]) -> dict[Path, int]:
        """Gives the line that it had, or now has, in each list."""
        lines = {self._own: written}
        is_needed = any(text in _phrases(path) for path in self._others())
        if (projects := self._projects()) and not (is_needed and text in _phrases(projects)):
            lines[projects] = written if written and self._is_sayable(written) else None
        return {path: _set_line(path, text, line, places.get(path)) for path, line in lines.items()}

    def _is_sayable(self, written: str) -> bool:
        """Training needs a pronunciation for each word, though teaching does not."""
        own = users_lexicon(self._workspace.project)
        words = {word for form in phrases_in([written]) for word in form}
        with suppress(LipscribeError):
            return is_all_spoken(written) and bool(
                look_up(words, own | guesses(words, own), written)
            )
        return False


def is_all_spoken(written: str) -> bool:
    """A trained model knows a phrase by its English words, so it could not tell two apart by a
    sign or a picture."""
    signs = {letter for letter in written if unicodedata.category(letter) in ("Sm", "So")}
    return signs <= {"\u00b0"} and all(map(spoken_words, plain_text(written).split()))


def _phrases(path: Path | None) -> dict[str, str]:
    lines = content_lines(path) if path and path.exists() else ()
    return {phrase_key(line): line for _, line in lines}


def _set_line(path: Path, text: str, written: str | None, place: int | None) -> int:
    """A new line goes to `place`, or last. Comments and the order of the lines stay."""
    before = read_text(path).splitlines() if path.exists() else []
    is_it = [
        not line.lstrip().startswith("#") and phrase_key(line.strip()) == text for line in before
    ]
    place = is_it.index(True) if any(is_it) else len(before) if place is None else place
    lines = [line for line, goes in zip(before, is_it, strict=True) if not goes]
    if written:
        lines.insert(place, written)
    if lines != before and any(line.strip() for line in lines):
        write_text(path, "".join(f"{line}\n" for line in lines))
    elif lines != before:
        path.unlink()  # Training refuses an empty list.
    return place
