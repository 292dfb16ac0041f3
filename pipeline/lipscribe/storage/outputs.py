"""Replacing a model or a report without losing what a user added to it or edited in it."""

import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from lipscribe import layout
from lipscribe.layout import Project
from lipscribe.storage.files import atomic, digest, write_json

# The path and digest of every output ever written. Without it, each old output is backed up once.
_WRITTEN = "written.txt"


def _files(path: Path) -> list[Path]:
    """Relative to `path`, which may itself be the one file."""
    found = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [file.relative_to(path) for file in found if file.is_file()]


@contextmanager
def replacing(project: Project, output: Path, reserved: Collection[str] = ()) -> Iterator[Path]:
    """Like `atomic`. A user's file stays in place, or goes to backups/ if its name is taken by
    the new output or is `reserved`."""
    target, record = project / output, project.cache / _WRITTEN
    with atomic(target) as partial:
        yield partial
        new = {f"{output / name} {digest(partial / name)}" for name in _files(partial)}
        ours = set(record.read_text("utf-8").splitlines()) if record.exists() else set()
        record.parent.mkdir(parents=True, exist_ok=True)
        with record.open("a", encoding="utf-8") as file:
            file.write("".join(f"{line}\n" for line in new - ours))
        backup = project.home / layout.BACKUPS / f"{datetime.now():%Y-%m-%d-%H%M%S-%f}" / output
        for name in _files(target):
            if (line := f"{output / name} {digest(target / name)}") in ours or line in new:
                continue
            is_taken = (partial / name).exists() or name.name.lower() in reserved
            copy = (backup if is_taken else partial) / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(target / name, copy)
        if backup.exists():
            print(f"What was edited in {target} is kept in {backup}.", file=sys.stderr)


def write_report(project: Project, name: str, value: Any) -> None:
    with replacing(project, layout.REPORTS / name) as partial:
        write_json(partial, value)
