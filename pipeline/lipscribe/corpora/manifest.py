"""The manifest that every corpus yields: one recording a line."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from lipscribe.files import read_jsonl, write_jsonl
from lipscribe.phonetics.spans import Span, with_spans


@dataclass(frozen=True)
class Recording:
    """Paths are relative to the corpus's root, so that the corpus can move."""

    id: str
    speaker: str
    video: str
    words: list[str]
    # Recordings with the same phrase stay on one side of a split by phrase.
    phrase: str
    sound: str | None = None
    # True times, where the corpus has them. Word times alone only check the aligner.
    word_times: list[Span] = field(default_factory=list)
    phoneme_times: list[Span] = field(default_factory=list)
    model_labelled: bool = False
    # "train", "val" or "test", where the corpus has an official split.
    part: str | None = None
    # Of the video's contents.
    digest: str = ""

    @property
    def is_labelled(self) -> bool:
        return bool(self.words or self.phoneme_times)


def write_manifest(path: Path, recordings: Iterable[Recording]) -> None:
    write_jsonl(path, map(asdict, recordings))


def read_manifest(path: Path) -> list[Recording]:
    return [Recording(**with_spans(row)) for row in read_jsonl(path)]
