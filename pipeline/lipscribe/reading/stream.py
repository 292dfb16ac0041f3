"""From crops to segments as they arrive, in constant memory. Files and cameras both use this."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from lipscribe.reading.transcript import Segment
from lipscribe.video.crop import Crop
from lipscribe.video.picture import Grey

if TYPE_CHECKING:
    from lipscribe.language.search import Scores
    from lipscribe.reading.fusion import Fuser
    from lipscribe.reading.segmenter import Segmenter


class Stream(ABC):
    @abstractmethod
    def push(self, crop: Crop) -> list[Segment]:
        """The segments that this crop completes."""

    @abstractmethod
    def finish(self) -> list[Segment]:
        """End the utterance here, as when the face leaves or the video stops."""

    @abstractmethod
    def so_far(self) -> str:
        """The words of the utterance under way, as far as they may be shown."""

    @property
    @abstractmethod
    def is_busy(self) -> bool:
        """Whether an utterance is under way."""

    def read(self, crops: Iterable[Crop]) -> Iterator[Segment]:
        for crop in crops:
            yield from self.push(crop)
        yield from self.finish()


class ScoreStream(Stream):
    """Scores `batch` frames at a time, with enough around them that `batch` changes no result."""

    def __init__(
        self,
        score: "Callable[[Grey], Scores]",
        past: int,
        ahead: int,
        segmenter: "Segmenter | Fuser",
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
