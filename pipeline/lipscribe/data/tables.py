"""The utterances' times as memory-mapped tables, from which batches are drawn."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lipscribe.data.utterances import Utterance, Utterances
from lipscribe.files import atomic, digest, read_json, write_json, write_jsonl
from lipscribe.phonetics.phonemes import SILENCE, UNKNOWN, fold, in_viseme_order
from lipscribe.phonetics.spans import Span
from lipscribe.video.picture import FRAME_RATE

VERSION = 2
TICKS_PER_FRAME = 4
TICKS_PER_SECOND = TICKS_PER_FRAME * FRAME_RATE
VIDEO = np.dtype(
    [(name, "i8") for name in ("speaker", "first_frame", "frames", "first_tick", "line_start")]
    + [("first_word", "i8"), ("words", "i8"), ("is_timed", "?"), ("has_words", "?")]
)
WORD = np.dtype([("video", "i4"), ("place", "i4"), ("word", "i4"), ("start", "f8"), ("end", "f8")])
CLIP = np.dtype([("video", "i4"), ("start", "f4"), ("end", "f4"), ("label", "i8")])
Table = NDArray[np.void]
_SHORTEST_PAUSE, _LONGEST_PAUSE_CLIP = 0.08, 0.4
_UTTERANCES, _INDEX = "utterances.jsonl", "index.json"


class Sound(NamedTuple):
    """A phoneme at its place in a word. `word` is empty where it is not known."""

    word: str
    place: int
    phoneme: str


def _sounds(utterance: Utterance) -> Iterator[tuple[Span, Sound]]:
    places: Counter[Span] = Counter()
    for span in utterance.phoneme_times:
        word = next((w for w in utterance.word_times if w.start <= span.middle < w.end), None)
        yield span, Sound(word.label if word else "", places[word] if word else 0, fold(span.label))
        places.update([word] if word else [])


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


def _clips(utterances: Sequence[Utterance]) -> tuple[Table, list[str]]:
    """A clip for each phoneme and each stretch of silence, and the classes, with silence last."""
    said = {span.label for utterance in utterances for span in utterance.phoneme_times}
    classes = in_viseme_order(said - {UNKNOWN} | {SILENCE})
    rows = (
        (video, span.start, span.end, classes.index(span.label))
        for video, utterance in enumerate(utterances)
        for span in (*utterance.phoneme_times, *_pauses(utterance))
        if span.middle < utterance.seconds and span.label != UNKNOWN
    )
    return np.fromiter(rows, CLIP), classes


def _ticks(utterances: Sequence[Utterance]) -> tuple[NDArray[np.int32], list[Sound]]:
    """The number of the sound at each tick of each video, end to end. Silence is 0."""
    numbers, videos = {Sound("", 0, SILENCE): 0}, [np.zeros(0, np.int32)]
    for utterance in utterances:
        videos.append(ticks := np.zeros(utterance.frames * TICKS_PER_FRAME, np.int32))
        for span, sound in _sounds(utterance):
            first, end = (max(0, round(time * TICKS_PER_SECOND)) for time in span[1:])
            ticks[first:end] = numbers.setdefault(sound, len(numbers))
    return np.concatenate(videos), list(numbers)


def _words(utterances: Sequence[Utterance]) -> tuple[Table, list[str]]:
    numbers: dict[str, int] = {}
    rows = (
        (video, place, numbers.setdefault(word, len(numbers)), start, end)
        for video, utterance in enumerate(utterances)
        for place, (word, start, end) in enumerate(utterance.word_times)
    )
    return np.fromiter(rows, WORD), list(numbers)


def _videos(utterances: Sequence[Utterance], speakers: list[str], lines: Path) -> Table:
    def starts(lengths: Any) -> NDArray[np.int64]:
        return np.cumsum([0, *lengths])[:-1]

    videos, numbers = np.zeros(len(utterances), VIDEO), {s: n for n, s in enumerate(speakers)}
    videos["speaker"] = [numbers[utterance.speaker] for utterance in utterances]
    videos["first_frame"] = [utterance.first_frame for utterance in utterances]
    videos["frames"] = [utterance.frames for utterance in utterances]
    videos["words"] = [len(utterance.word_times) for utterance in utterances]
    videos["is_timed"] = [bool(utterance.phoneme_times) for utterance in utterances]
    videos["has_words"] = [bool(utterance.words) for utterance in utterances]
    videos["first_tick"] = starts(videos["frames"] * TICKS_PER_FRAME)
    videos["first_word"] = starts(videos["words"])
    with lines.open("rb") as file:
        videos["line_start"] = starts(map(len, file))
    return videos


def write_tables(folder: Path, utterances: Sequence[Utterance]) -> None:
    with atomic(folder) as partial:
        write_jsonl(partial / _UTTERANCES, (u._asdict() for u in utterances))
        index: dict[str, Any] = {"version": VERSION, "digest": digest(partial / _UTTERANCES)}
        index["ids"] = [utterance.id for utterance in utterances]
        index["speakers"] = sorted({utterance.speaker for utterance in utterances})
        tables = {"videos": _videos(utterances, index["speakers"], partial / _UTTERANCES)}
        tables["clips"], classes = _clips(utterances)
        tables["words"], index["vocabulary"] = _words(utterances)
        ticks, index["sounds"] = _ticks(utterances)
        for name, table in (*tables.items(), ("ticks", ticks)):
            np.save(partial / f"{name}.npy", table)
        write_json(partial / "classes.json", classes)
        (partial / _INDEX).write_text(json.dumps(index), "utf-8")


def are_current(folder: Path) -> bool:
    return (folder / _INDEX).exists()


class Tables:
    """A video's number is its row in `videos`, and its place in `ids` and in `utterances`."""

    def __init__(self, folder: Path) -> None:
        self._folder, index = folder, read_json(folder / _INDEX)
        self.digest: str = index["digest"]
        self.ids: list[str] = index["ids"]
        self.speakers: list[str] = index["speakers"]
        self.vocabulary: list[str] = index["vocabulary"]
        self.sounds = [Sound(*sound) for sound in index["sounds"]]
        self.classes: list[str] = read_json(folder / "classes.json")
        self.videos, self.words, self.clips, self.ticks = (
            np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
            for name in ("videos", "words", "clips", "ticks")
        )
        self.utterances = Utterances(folder / _UTTERANCES, self.videos["line_start"])

    def __reduce__(self) -> tuple:
        return Tables, (self._folder,)  # A worker process maps the files again.
