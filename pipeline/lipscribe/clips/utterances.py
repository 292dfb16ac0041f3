"""The usable videos with their times, and the phoneme clips in them."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lipscribe.files import atomic, read_json, read_jsonl, write_json, write_jsonl
from lipscribe.phonetics.phonemes import SILENCE, in_viseme_order
from lipscribe.phonetics.spans import Span, with_spans

CLIP = np.dtype([("video", "i4"), ("start", "f4"), ("end", "f4"), ("label", "i8")])
Clips = NDArray[np.void]
_SHORTEST_PAUSE, _LONGEST_PAUSE_CLIP = 0.08, 0.4


class Utterance(NamedTuple):
    id: str
    speaker: str
    phrase: str
    words: list[str]
    seconds: float
    word_times: list[Span]
    phoneme_times: list[Span]
    # The dictionary's phonemes for the words: the label when there are no times.
    phonemes: list[str]


def _pauses(utterance: Utterance) -> Iterator[Span]:
    spans = utterance.phoneme_times
    starts, ends = [0, *(s.end for s in spans)], [*(s.start for s in spans), utterance.seconds]
    for start, end in zip(starts, ends, strict=True):
        if spans and end - start >= _SHORTEST_PAUSE:
            parts = math.ceil((end - start) / _LONGEST_PAUSE_CLIP)
            step = (end - start) / parts
            yield from (
                Span(SILENCE, start + n * step, start + (n + 1) * step) for n in range(parts)
            )


def extract_clips(utterances: Sequence[Utterance]) -> tuple[Clips, list[str]]:
    """A clip for each phoneme and each stretch of silence, and the classes, with silence last."""
    said = {span.label for utterance in utterances for span in utterance.phoneme_times}
    classes = in_viseme_order(said | {SILENCE})
    rows = (
        (video, span.start, span.end, classes.index(span.label))
        for video, utterance in enumerate(utterances)
        for span in (*utterance.phoneme_times, *_pauses(utterance))
        if span.middle < utterance.seconds
    )
    return np.fromiter(rows, CLIP), classes


def write_clips(folder: Path, utterances: Sequence[Utterance]) -> None:
    clips, classes = extract_clips(utterances)
    with atomic(folder) as partial:
        write_jsonl(partial / "utterances.jsonl", (u._asdict() for u in utterances))
        write_json(partial / "classes.json", classes)
        np.save(partial / "clips.npy", clips)


def utterance_from(row: dict[str, Any]) -> Utterance:
    return Utterance(**with_spans(row))


def read_utterances(folder: Path) -> list[Utterance]:
    return [utterance_from(row) for row in read_jsonl(folder / "utterances.jsonl")]


def read_clips(folder: Path) -> tuple[Clips, list[str]]:
    return np.load(folder / "clips.npy", mmap_mode="r"), read_json(folder / "classes.json")
