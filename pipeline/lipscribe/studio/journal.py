"""Changes to the user's files, each of which is whole or not made, and can be undone."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from lipscribe.errors import LipscribeError
from lipscribe.storage.files import atomic, write_text
from lipscribe.studio.workspace import private_folder


class Change(NamedTuple):
    title: str
    trash: Path
    # Each file that was touched, and where it is kept as it was, if it was there.
    earlier: dict[Path, Path | None]

    def write(self, path: Path, text: str) -> None:
        self._keep(path)
        write_text(path, text)

    def add(self, path: Path, source: Path) -> None:
        self._keep(path)
        with atomic(path) as partial:
            shutil.copyfile(source, partial)

    def remove(self, path: Path) -> None:
        self._keep(path)
        path.unlink()

    def undo(self) -> None:
        for path, kept in reversed(self.earlier.items()):
            shutil.move(kept, path) if kept else path.unlink(missing_ok=True)

    def _keep(self, path: Path) -> None:
        if path not in self.earlier:
            self.trash.mkdir(parents=True, exist_ok=True)
            kept = self.trash / uuid4().hex
            self.earlier[path] = Path(shutil.copy2(path, kept)) if path.exists() else None


class Journal:
    """What was deleted is gone for good once the studio stops."""

    def __init__(self, own_folder: Path) -> None:
        self._own, self._changes = own_folder, list[Change]()

    @property
    def last(self) -> str | None:
        return self._changes[-1].title if self._changes else None

    @contextmanager
    def change(self, title: str) -> Iterator[Change]:
        change = Change(title, private_folder(self._own) / "trash", {})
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

    def forget(self) -> None:
        self._changes.clear()
        shutil.rmtree(self._own / "trash", ignore_errors=True)
