"""Which videos a model was trained on, by their contents, so that they never score it."""

from collections.abc import Collection, Iterable
from pathlib import Path

from lipscribe.storage.files import digest_of, read_text, write_text

TRAINED_ON = "trained_on.txt"


def write_trained_on(folder: Path, digests: Iterable[str]) -> None:
    write_text(folder / TRAINED_ON, "".join(f"{digest}\n" for digest in sorted(set(digests))))


def read_trained_on(folder: Path) -> set[str]:
    """Nothing is known of a model of format 1."""
    return set(read_text(folder / TRAINED_ON).split()) if (folder / TRAINED_ON).exists() else set()


def was_seen(name: str, digest: str, trained_on: Collection[str]) -> bool:
    """`base` also lists hashes of its videos' names, which every copy of GRID shares."""
    return digest in trained_on or digest_of(name) in trained_on
