"""From crops to scores as they arrive, for a segmenter to read."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from lipscribe.language.search import Scores
from lipscribe.reading.stream import Stream
from lipscribe.reading.transcript import Segment
from lipscribe.video.crop import Crop
from lipscribe.video.picture import Grey


class ScoreReader(Protocol):
    """Like a `Stream`, for scores."""

    def push(self, scores: Scores, first_frame: int) -> list[Segment]: ...

    def finish(self) -> list[Segment]: ...

    def so_far(self) -> str: ...

    @property
    def is_busy(self) -> bool: ...


class ScoreStream(Stream):
    """Scores `batch` frames at a time, with enough around them that `batch` changes no result."""

    def __init__(
        self,
        score: Callable[[Grey], Scores],
        past: int,
        ahead: int,
        segmenter: ScoreReader,
        batch: int,
    ) -> None:
        self._score, self._past, self._ahead, self._batch = score, past, ahead, batch
        self._segmenter = segmenter
        self._crops: list[Grey] = []
        self._scored = 0
        self._end_frame = 0

    def push(self, crop: Crop) -> list[Segment]:
        if crop.pixels is None:
            return self.finish()
        self._crops.append(crop.pixels)
        self._end_frame = crop.number + 1
        ready = len(self._crops) - self._ahead
        return self._score_until(ready) if ready - self._scored >= self._batch else []

    def finish(self) -> list[Segment]:
        return self._score_the_rest() + self._segmenter.finish()

    def _score_the_rest(self) -> list[Segment]:
        found = self._score_until(len(self._crops)) if self._crops else []
        self._crops, self._scored = [], 0
        return found

    def so_far(self) -> str:
        return self._segmenter.so_far()

    @property
    def is_busy(self) -> bool:
        return self._segmenter.is_busy

    def _score_until(self, end: int) -> list[Segment]:
        scores = self._score(np.stack(self._crops))[self._scored : end]
        found = self._segmenter.push(scores, self._end_frame - len(self._crops) + self._scored)
        self._scored = min(end, self._past)
        del self._crops[: end - self._scored]
        return found
