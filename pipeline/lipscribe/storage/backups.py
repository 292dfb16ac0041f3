"""The rule for users' files.

lipscribe deletes or overwrites only what it made and can make again, and what it recorded that
the user deletes on purpose. Anything else that is in the way goes to `backups/` first, and the
user is told. Nothing there is ever deleted.
"""

import os
import shutil
import sys
from datetime import datetime
from pathlib import Path

from lipscribe import layout
from lipscribe.storage.privacy import private_folder


def home_of(path: Path) -> Path:
    """The project or studio folder that holds `path`, or else the folder that it lies in."""
    above = Path(os.path.abspath(path)).parents
    homes = (f for f in above if (f / layout.PIPELINE).exists() or (f / layout.STUDIO).is_dir())
    home = next(homes, above[0])
    return Path() if home == Path.cwd() else home


class Backup:
    """One dated folder, which is made when the first file arrives."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self.folder = home / layout.BACKUPS / f"{datetime.now():%Y-%m-%d-%H%M%S-%f}"

    @property
    def is_used(self) -> bool:
        return self.folder.exists()

    def copy(self, path: Path) -> Path:
        kept = self._place_for(path)
        if path.is_dir() and not path.is_symlink():
            return shutil.copytree(path, kept, symlinks=True)
        shutil.copy2(path, kept, follow_symlinks=False)
        return kept

    def move(self, path: Path) -> Path:
        shutil.move(path, kept := self._place_for(path))
        return kept

    def write(self, path: Path, content: bytes) -> None:
        """For what is no longer at `path`."""
        self._place_for(path).write_bytes(content)

    def tell(self, what: str) -> None:
        if self.is_used:
            print(f"{what} is kept in {self.folder}.", file=sys.stderr)

    def _place_for(self, path: Path) -> Path:
        whole, home = Path(os.path.abspath(path)), os.path.abspath(self._home)
        inner = whole.relative_to(home) if whole.is_relative_to(home) else Path(*whole.parts[1:])
        private_folder(self.folder.parent)
        (self.folder / inner).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / inner
