"""The usable recordings, each with its words and times."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lipscribe.files import read_jsonl
from lipscribe.phonetics.spans import Span, with_spans
from lipscribe.video.picture import FRAME_RATE, Seconds


class Utterance(NamedTuple):
    """`frames` of the recording's crops, from `first_frame` on. Times count from there too."""

    id: str
    speaker: str
    phrase: str
    words: list[str]
    frames: int
    word_times: list[Span]
    phoneme_times: list[Span]
    # The dictionary's phonemes for the words: the label when there are no times.
    phonemes: list[str]
    first_frame: int = 0
    # As in `Recording`.
    digest: str = ""
    part: str | None = None
    passage: str | None = None
    text: str = ""

    @property
    def seconds(self) -> Seconds:
        return self.frames / FRAME_RATE


def utterance_from(row: dict[str, Any]) -> Utterance:
    return Utterance(**with_spans(row))


class Utterances:
    """Read from their file when asked for, so that a large corpus takes no memory."""

    def __init__(self, path: Path, line_starts: Any) -> None:
        self._path, self._line_starts = path, line_starts

    def __len__(self) -> int:
        return len(self._line_starts)

    def __getitem__(self, number: int) -> Utterance:
        with self._path.open("rb") as file:
            file.seek(self._line_starts[number])
            return utterance_from(json.loads(file.readline()))

    def __iter__(self) -> Iterator[Utterance]:
        return map(utterance_from, read_jsonl(self._path))
