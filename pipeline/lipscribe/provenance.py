"""Which videos a model was trained on, by their contents, so that they never score it."""

from collections.abc import Collection, Iterable
from pathlib import Path

from lipscribe.files import digest_of, read_text, write_text

TRAINED_ON = "trained_on.txt"


def _mark(identity: str) -> str:
    """A cue is remembered by the second in which it starts, so retiming does not make it new."""
    digest, _, times = identity.partition("@")
    return f"{digest}@{float(times.partition('_')[0]):.0f}" if times else digest


def write_trained_on(folder: Path, identities: Iterable[str]) -> None:
    marks = sorted(set(map(_mark, identities)))
    write_text(folder / TRAINED_ON, "".join(f"{mark}\n" for mark in marks))


def read_trained_on(folder: Path) -> set[str]:
    """Nothing is known of a model of format 1."""
    return set(read_text(folder / TRAINED_ON).split()) if (folder / TRAINED_ON).exists() else set()


def was_seen(name: str, identity: str, trained_on: Collection[str]) -> bool:
    """`base` also lists hashes of its videos' names, which every copy of GRID shares."""
    return _mark(identity) in trained_on or digest_of(name) in trained_on
