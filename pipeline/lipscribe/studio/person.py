"""One person: their name, their folders, and their choices."""

import re
import unicodedata
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec

from lipscribe import layout
from lipscribe.errors import LipscribeError
from lipscribe.storage.privacy import keep_from_git, keep_from_others, private_folder
from lipscribe.studio.records import PersonState, read_record, write_record
from lipscribe.studio.workspace import STATE, Workspace

_NAME = re.compile(r"[^\W_](?:[^\x00-\x1f<>:\"/\\|?*]{0,38}[^\x00-\x20<>:\"/\\|?*.])?")


def checked_name(typed: str) -> str:
    """It becomes the name of folders."""
    name = unicodedata.normalize("NFC", typed.strip())
    if not _NAME.fullmatch(name):
        raise LipscribeError(
            "A name starts with a letter or a digit, has at most 40 characters, does not end "
            'in a full stop, and has none of < > : " / \\ | ? *'
        )
    return name


class Person:
    def __init__(self, workspace: Workspace, name: str) -> None:
        self.workspace, self.name, saved = workspace, name, workspace.people / name / STATE
        self.state = read_record(saved, PersonState) if saved.exists() else PersonState()

    @property
    def own(self) -> Path:
        return self.workspace.people / self.name

    @property
    def takes(self) -> Path:
        return self.workspace.recordings / self.name

    @property
    def taught(self) -> Path:
        return self.workspace.taught / self.name

    def update(self, **changes: Any) -> None:
        with self.workspace.lock:
            state = msgspec.structs.replace(self.state, **changes)
            write_record(self.own / STATE, state)
            self.state = state

    def tell(self, notice: str) -> None:
        if notice not in self.state.notice:
            self.update(notice=f"{self.state.notice} {notice}".strip())

    def make_room_for_takes(self) -> None:
        """Who may read a corpus that was named with --root is its owner's business."""
        if self.workspace.recordings == self.workspace.project / layout.RECORDINGS:
            private_folder(self.workspace.recordings)
        if not self.takes.exists():
            keep_from_others(self.takes)
        keep_from_git(self.takes)

    def rename(self, name: str) -> None:
        """All their folders move, or none."""
        workspace = self.workspace
        if name.casefold() in {n.casefold() for n in workspace.names() if n != self.name}:
            raise LipscribeError(f"Someone here is already called {name}. Choose another name.")
        if workspace.can_train and self._is_named_in_settings():
            raise LipscribeError(
                f"The project's settings name {self.name}, so the name must stay. "
                "Take it out of params.yaml first."
            )
        self.update()
        with ExitStack() as undoing:
            for folder in filter(Path.exists, workspace.folders_of(self.name)):
                undoing.callback(folder.rename(folder.with_name(name)).rename, folder)
            undoing.pop_all()
        self.name = name

    def _is_named_in_settings(self) -> bool:
        assert self.workspace.settings
        values = self.workspace.settings.dotted("corpus.speakers", "split.val", "split.test")
        values |= self.workspace.settings.dotted("subset")
        lists = (value if isinstance(value, list) else [value] for value in values.values())
        return any(self.name in names for names in lists)
