"""Replacing what the pipeline wrote, without losing what a user added to it or edited in it."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lipscribe import layout
from lipscribe.files import atomic, digest, write_json
from lipscribe.layout import Project
from lipscribe.storage.backups import Backup


def _entries(path: Path) -> list[Path]:
    """Files and links, relative to `path`, which may itself be the one file."""
    found = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [entry.relative_to(path) for entry in found if entry.is_file() or entry.is_symlink()]


def _line(output: Path, name: Path, folder: Path) -> str:
    file = folder / name
    return f"{(output / name).as_posix()} {digest(file) if file.is_file() else 'link'}"


@contextmanager
def replacing(
    project: Project, output: Path, is_reserved: Callable[[Path], bool] = lambda name: False
) -> Iterator[Path]:
    """Like `atomic`. A file that we did not write stays in place, unless the new output has its
    name, the name is reserved, or nothing is known of the old output: then it goes to backups/."""
    target, record = project / output, project.home / layout.WRITTEN
    with atomic(target) as partial:
        yield partial
        new = {_line(output, name, partial) for name in _entries(partial)}
        ours = set(record.read_text("utf-8").splitlines()) if record.exists() else set()
        is_known = any(line.startswith(f"{output.as_posix()}/") for line in ours)
        backup, made = Backup(project.home), ours | new
        for name in _entries(target):
            if _line(output, name, target) in made:
                continue
            if (partial / name).exists() or is_reserved(name) or not is_known:
                backup.copy(target / name)
            else:
                (partial / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(target / name, partial / name, follow_symlinks=False)
        record.parent.mkdir(parents=True, exist_ok=True)
        with record.open("a", encoding="utf-8") as file:
            file.write("".join(f"{line}\n" for line in new - ours))
        backup.tell(f"What lipscribe cannot make again in {target}")


def write_report(project: Project, name: str, value: Any) -> None:
    with replacing(project, layout.REPORTS / name) as partial:
        write_json(partial, value)
