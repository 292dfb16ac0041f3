"""Reading users' files, and writing ours so that none is ever seen half-written.

This is not in storage/, because the first release's dvc.yaml names its path. Without it, DVC stops
before lipscribe can say how to upgrade.
"""

import glob
import gzip
import hashlib
import json
import re
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import uuid4

from lipscribe.errors import LipscribeError

MAX_TEXT_BYTES = 100_000_000
_TEXT_SUFFIXES = ("", ".arpa", ".csv", ".jsgf", ".json", ".lst", ".md", ".py", ".tsv", ".txt")


def read_text(path: Path, errors: str = "strict") -> str:
    opened: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opened(path, "rt", encoding="utf-8-sig", errors=errors) as file:
            text = "".join(islice(iter(lambda: file.read(MAX_TEXT_BYTES // 100), ""), 101))
    except UnicodeDecodeError:
        raise LipscribeError(f"{path}: not UTF-8 text. Save it again as UTF-8.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise LipscribeError(f"{path}: not gzip, or cut short. Copy it again.") from None
    except OSError as error:
        raise LipscribeError(f"{path}: {error.strerror}. Check the path.") from None
    if len(text) > MAX_TEXT_BYTES:
        raise LipscribeError(f"{path}: larger than the limit of 100 MB. Use a part of it.")
    return text


def content_lines(path: Path, errors: str = "strict") -> Iterator[tuple[int, str]]:
    """Numbered lines, without blank ones and `#` comments."""
    for number, line in enumerate(read_text(path, errors).splitlines(), 1):
        if (line := line.strip()) and not line.startswith("#"):
            yield number, line


def visible_entries(folder: Path) -> list[Path]:
    """A folder's entries in natural order (2 before 10), without what file managers leave."""
    strays = ("__MACOSX", "Thumbs.db", "desktop.ini")
    entries = [p for p in folder.iterdir() if not p.name.startswith(".") and p.name not in strays]
    return sorted(entries, key=lambda p: re.sub(r"\d+", lambda n: n[0].zfill(20), p.name))


def files_under(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Every visible file, through symbolic links, but not round in a circle."""
    if (real := folder.resolve()) not in above:
        for entry in visible_entries(folder):
            yield from files_under(entry, above | {real}) if entry.is_dir() else [entry]


def digest(*paths: Path) -> str:
    """A hash of the contents of files and folders, whatever their names and places."""
    total = hashlib.sha256()
    for path in paths:
        if path.is_dir():
            entries = [entry for entry in visible_entries(path) if entry.name != "__pycache__"]
            total.update(digest(*entries).encode())
        else:
            with path.open("rb") as file:
                total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()[:16]


def input_digest(path: Path) -> str:
    """Like `digest`, for what people edit and git checks out: line ends do not count, and the
    names within a folder do."""
    if path.is_dir():
        return digest_of({entry.name: input_digest(entry) for entry in visible_entries(path)})
    if path.suffix.lower() not in _TEXT_SUFFIXES:
        return digest(path)
    with path.open(encoding="utf-8-sig", errors="backslashreplace") as lines:
        total = hashlib.sha256()
        for line in lines:
            total.update(line.encode())
    return total.hexdigest()[:16]


def listing_digest(folder: Path) -> str:
    """For a folder that is too large to read: of names, sizes and dates, also behind links."""
    listing = []
    for file in files_under(folder) if folder.is_dir() else ():
        status = file.stat() if file.exists() else file.lstat()
        listing.append((file.relative_to(folder).as_posix(), status.st_size, status.st_mtime_ns))
    return digest_of(listing)


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


def _hidden(target: Path) -> Path:
    return target.with_name(f".partial-{uuid4().hex[:8]}-{target.name}")


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """A hidden path to write a file or folder to; it becomes `target` if nothing fails."""
    if target.is_symlink():
        target = target.resolve()  # The user's link stays, and leads to the new contents.
    target.parent.mkdir(parents=True, exist_ok=True)
    for leftover in target.parent.glob(f".partial-????????-{glob.escape(target.name)}/"):
        shutil.rmtree(leftover, ignore_errors=True)  # A killed stage's folder, which can be large.
    partial = _hidden(target)
    try:
        yield partial
        if partial.is_dir() and target.is_dir():
            # The old folder is deleted only once the new one stands in its place.
            old = target.replace(_hidden(target))
            try:
                partial.replace(target)
            finally:
                shutil.rmtree(old) if target.exists() else old.replace(target)
        else:
            partial.replace(target)
    finally:
        if partial.is_dir():
            shutil.rmtree(partial)
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_jsonl(path: Path, rows: Iterable[Any]) -> None:
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def read_jsonl(path: Path) -> Iterator[Any]:
    with path.open(encoding="utf-8") as file:
        yield from map(json.loads, file)
