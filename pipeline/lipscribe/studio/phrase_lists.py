"""The phrases as typed: the studio's own list has all, and the project's the English ones."""

import random
from contextlib import suppress
from pathlib import Path

from lipscribe import layout
from lipscribe.corpora.facts import users_lexicon
from lipscribe.errors import LipscribeError
from lipscribe.language.phrases import phrases_in
from lipscribe.language.sources import PHRASES, Language
from lipscribe.phonetics.dictionary import guesses, look_up
from lipscribe.storage.files import content_lines, read_text
from lipscribe.studio.journal import Change
from lipscribe.studio.workspace import Workspace
from lipscribe.teaching import text_of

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
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._own = workspace, workspace.own / PHRASES

    def _language(self) -> Language | None:
        return Language.of_project(self._workspace.project) if self._workspace.can_train else None

    def _projects(self) -> Path | None:
        """Its list of phrases, unless something else says what may be said."""
        if language := self._language():
            return language.path if language.path.name.lower() == PHRASES else None
        workspace = self._workspace
        return workspace.project / layout.LANGUAGE / PHRASES if workspace.can_train else None

    def written(self) -> dict[str, str]:
        """By their spoken words."""
        files = [file for file in (self._own, self._projects()) if file and file.exists()]
        return {text_of(line): line for file in files for _, line in content_lines(file)}

    def suggestions(self) -> list[str]:
        language = self._language()
        if language is None or language.kind != "grammar":
            return list(EVERYDAY)
        return list(language.graph().random_sentences(_GRAMMAR_PROMPTS, random.Random(0)))

    def replace(self, change: Change, old: str | None, new: str | None) -> None:
        """`old` is spoken words, and `new` as written. Either may be None, to add or to remove."""
        _replace_line(change, self._own, old, new)
        if projects := self._projects():
            _replace_line(change, projects, old, new if new and self._is_sayable(new) else None)

    def _is_sayable(self, written: str) -> bool:
        """Training needs a pronunciation for each word, though teaching does not."""
        own = users_lexicon(self._workspace.project)
        words = {word for form in phrases_in([written]) for word in form}
        with suppress(LipscribeError):
            return bool(look_up(words, own | guesses(words, own), written))
        return False


def _replace_line(change: Change, path: Path, old: str | None, new: str | None) -> None:
    """Comments and the order of the lines stay."""
    before = read_text(path).splitlines() if path.exists() else []
    gone = {old, new and text_of(new)}
    is_gone = [not line.lstrip().startswith("#") and text_of(line) in gone for line in before]
    lines = [line for line, goes in zip(before, is_gone, strict=True) if not goes]
    if new:
        lines.insert(is_gone.index(True) if any(is_gone) else len(lines), new)
    if lines == before:
        return
    if any(line.strip() for line in lines):
        change.write(path, "".join(f"{line}\n" for line in lines))
    else:
        change.remove(path)  # Training refuses an empty list.
