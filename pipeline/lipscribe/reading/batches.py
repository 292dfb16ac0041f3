"""Scoring crops as they arrive, a batch at a time, with enough around them that the size of the
batch changes no result."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lipscribe.video.picture import Grey


class Scored(NamedTuple):
    number: int
    pixels: Grey
    scores: NDArray[np.float32]


class Batches:
    def __init__(self, score: Callable[[Grey], NDArray], past: int, ahead: int, size: int) -> None:
        """The network sees `past` frames back, and `ahead` frames on."""
        self._score, self._past, self._ahead, self._size = score, past, ahead, size
        self._crops: list[Grey] = []
        self._scored = self.end_frame = 0

    def push(self, number: int, pixels: Grey) -> list[Scored]:
        self._crops.append(pixels)
        self.end_frame = number + 1
        ready = len(self._crops) - self._ahead
        return self._score_until(ready) if ready - self._scored >= self._size else []

    def finish(self) -> list[Scored]:
        found = self._score_until(len(self._crops)) if self._crops else []
        self._crops, self._scored = [], 0
        return found

    def _score_until(self, end: int) -> list[Scored]:
        scores, first = self._score(np.stack(self._crops)), self.end_frame - len(self._crops)
        found = [Scored(first + n, self._crops[n], scores[n]) for n in range(self._scored, end)]
        self._scored = min(end, self._past)
        del self._crops[: end - self._scored]
        return found
