"""Changes to one person's files, each of which is whole or not made, and can be undone."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from lipscribe.errors import LipscribeError
from lipscribe.files import atomic, digest
from lipscribe.storage.backups import Backup
from lipscribe.studio.person import Person


class _Trash:
    """One file without a name, which the system frees however the studio ends."""

    def __init__(self, folder: Path) -> None:
        self._file: IO[bytes] = TemporaryFile(dir=folder)  # noqa: SIM115 (closed by `empty`)

    def take(self, path: Path) -> Callable[[], None]:
        """Gives a call that puts it back."""
        start = self._file.seek(0, os.SEEK_END)
        size = self._file.write(path.read_bytes())
        self._file.flush()
        return partial(self._put_back, path, start, size)

    def _put_back(self, path: Path, start: int, size: int) -> None:
        self._file.seek(start)
        with atomic(path) as partial_file:
            partial_file.write_bytes(self._file.read(size))

    def empty(self) -> None:
        self._file.close()


class Change:
    """A file that the studio did not make goes to backups/, and not to the trash."""

    def __init__(self, title: str, person: Person, trash: _Trash) -> None:
        self._title, self._person, self._trash = title, person, trash
        self._backup, self._steps = Backup(person.workspace.project.root), ExitStack()

    @property
    def title(self) -> str:
        if self._backup.is_used:
            return f"{self._title}. The files as they were are kept in {self._backup.folder}"
        return self._title

    def write(self, path: Path, content: bytes, is_ours: bool = True) -> None:
        self._keep(path, is_ours)
        with atomic(path) as partial_file:
            partial_file.write_bytes(content)
        self.on_undo(partial(self._clear, path, digest(path)))

    def remove(self, path: Path, is_ours: bool = True) -> None:
        self._keep(path, is_ours)
        if os.path.lexists(path):
            path.unlink()
        self.on_undo(partial(self._clear, path, None))

    def on_undo(self, step: Callable[[], object]) -> None:
        self._steps.callback(step)

    def undo(self) -> None:
        self._steps.close()

    def _keep(self, path: Path, is_ours: bool) -> None:
        if path.exists() and is_ours:
            self.on_undo(self._trash.take(path))
        elif path.exists():
            self.on_undo(partial(_bring_back, self._backup.move(path), path))

    def _clear(self, path: Path, as_left: str | None) -> None:
        """Someone may have edited it since, or put another file in its place."""
        if path.is_file() and digest(path) == as_left:
            path.unlink()
        elif path.exists():
            kept = Backup(self._person.workspace.project.root).move(path)
            self._person.tell(f"{path.name} had been changed since. That version is in {kept}.")


def _bring_back(kept: Path, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(kept, path)
    with suppress(OSError):  # It holds other files.
        os.removedirs(kept.parent)


class Journal:
    def __init__(self, person: Person) -> None:
        self._person, self._trash = person, _Trash(person.workspace.own)
        self._changes = list[Change]()

    @property
    def last(self) -> str | None:
        return self._changes[-1].title if self._changes else None

    @contextmanager
    def change(self, title: str) -> Iterator[Change]:
        change = Change(title, self._person, self._trash)
        try:
            yield change
        except BaseException:
            change.undo()
            raise
        self._changes.append(change)

    def undo(self) -> None:
        if not self._changes:
            raise LipscribeError("There is nothing to undo.")
        self._changes.pop().undo()

    def close(self) -> None:
        self._changes.clear()
        self._trash.empty()
