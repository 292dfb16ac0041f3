"""From crops to scores as they arrive, and on to the endpointer."""

from collections.abc import Callable

import numpy as np

from lipscribe.language.search import Scores
from lipscribe.phonetics.phonemes import UNITS
from lipscribe.reading.endpointer import Endpointer
from lipscribe.reading.framewise.fit import is_speech
from lipscribe.reading.framewise.hearing import Ear
from lipscribe.reading.framewise.recogniser import SentenceRecogniser
from lipscribe.reading.stream import Stream
from lipscribe.reading.transcript import Segment
from lipscribe.video.crop import Crop
from lipscribe.video.picture import FRAME_RATE, Grey

# How long the sound may carry an utterance on after the face has gone.
_LONGEST_UNSEEN = 2 * FRAME_RATE


class ScoreStream(Stream):
    """Scores `batch` frames at a time, with enough around them that `batch` changes no result."""

    def __init__(
        self,
        score: Callable[[Grey], Scores],
        past: int,
        ahead: int,
        recogniser: SentenceRecogniser,
        batch: int,
        ear: Ear | None = None,
    ) -> None:
        self._score, self._past, self._ahead, self._batch = score, past, ahead, batch
        self._recogniser, self._endpointer, self._ear = recogniser, Endpointer(recogniser), ear
        self._crops: list[Grey] = []
        self._scored = self._end_frame = 0

    def push(self, crop: Crop) -> list[Segment]:
        if crop.pixels is None:
            return self._push_unseen(crop.number)
        self._crops.append(crop.pixels)
        self._end_frame = crop.number + 1
        ready = len(self._crops) - self._ahead
        return self._score_until(ready) if ready - self._scored >= self._batch else []

    def push_scores(self, scores: Scores, first_frame: int) -> list[Segment]:
        """For frames that have been scored already."""
        found = []
        for number, row in enumerate(scores, first_frame):
            found += self._endpointer.push(row, number, bool(is_speech(row)))
        if self._ear:
            self._ear.forget(self._endpointer.first)
        return found

    def finish(self) -> list[Segment]:
        return self._score_the_rest() + self._endpointer.finish()

    def so_far(self) -> str:
        if not self.is_busy:
            return ""
        return self._recogniser.so_far(self._endpointer.frames, self._endpointer.first)

    @property
    def is_busy(self) -> bool:
        return self._endpointer.is_busy

    def _push_unseen(self, number: int) -> list[Segment]:
        found = self._score_the_rest()
        if self._ear and self.is_busy and number < self._end_frame + _LONGEST_UNSEEN:
            doubt = np.full_like(self._endpointer.frames[-1], -np.log(len(UNITS)))
            return found + self.push_scores(doubt[None], number)
        return found + self._endpointer.finish()

    def _score_the_rest(self) -> list[Segment]:
        found = self._score_until(len(self._crops)) if self._crops else []
        self._crops, self._scored = [], 0
        return found

    def _score_until(self, end: int) -> list[Segment]:
        scores = self._score(np.stack(self._crops))[self._scored : end]
        found = self.push_scores(scores, self._end_frame - len(self._crops) + self._scored)
        self._scored = min(end, self._past)
        del self._crops[: end - self._scored]
        return found
