"""Keeping faces, voices and words from git, and from the machine's other accounts."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lipscribe.files import read_text

OWNER_ONLY = 0o700


def add_missing_lines(path: Path, wanted: Iterable[str]) -> None:
    """For files such as .gitignore, whose other lines are the user's."""
    present = read_text(path, "replace").splitlines() if path.exists() else []
    if missing := [line for line in dict.fromkeys(wanted) if line not in present]:
        with path.open("a", encoding="utf-8") as file:
            file.write("\n" * bool(present) + "\n".join(missing) + "\n")


def write_for_the_owner_alone() -> None:
    """Every file that this process and its children make from now on."""
    os.umask(0o777 & ~OWNER_ONLY)


def keep_from_git(folder: Path) -> None:
    add_missing_lines(folder / ".gitignore", ["*"])


def keep_from_others(folder: Path) -> None:
    folder.mkdir(OWNER_ONLY, parents=True, exist_ok=True)
    with suppress(PermissionError):  # It is another account's, or on a disk without owners.
        folder.chmod(OWNER_ONLY)


def private_folder(folder: Path) -> Path:
    """It is made if need be."""
    keep_from_others(folder)
    keep_from_git(folder)
    return folder
