"""From crops to scores as they arrive, and on to the endpointer."""

from collections.abc import Callable, Iterable

import numpy as np

from lipscribe.language.search import Scores
from lipscribe.reading.batches import Batches, Scored
from lipscribe.reading.endpointer import Endpointer
from lipscribe.reading.framewise.hearing import UNSEEN, Ear
from lipscribe.reading.framewise.recogniser import SentenceRecogniser
from lipscribe.reading.speech import is_speech
from lipscribe.reading.stream import Stream
from lipscribe.reading.transcript import Segment
from lipscribe.video.crop import Crop
from lipscribe.video.picture import FRAME_RATE, Grey

# How long the sound may carry an utterance on after the face has gone.
_LONGEST_UNSEEN = 2 * FRAME_RATE


class ScoreStream(Stream):
    def __init__(
        self,
        score: Callable[[Grey], Scores],
        past: int,
        ahead: int,
        recogniser: SentenceRecogniser,
        batch: int,
        ear: Ear | None = None,
    ) -> None:
        self._batches = Batches(score, past, ahead, batch)
        self._recogniser, self._endpointer, self._ear = recogniser, Endpointer(recogniser), ear

    def push(self, crop: Crop) -> list[Segment]:
        if crop.pixels is None:
            return self._push_unseen(crop.number)
        return self._follow(self._batches.push(crop.number, crop.pixels))

    def push_scores(self, scores: Iterable[Scores], first_frame: int) -> list[Segment]:
        """For frames that have been scored already."""
        found = []
        for number, row in enumerate(scores, first_frame):
            found += self._endpointer.push(row, number, bool(is_speech(row)))
        if self._ear:
            self._ear.forget(self._endpointer.first)
        return found

    def finish(self) -> list[Segment]:
        return self._follow(self._batches.finish()) + self._endpointer.finish()

    def so_far(self) -> str:
        if not self.is_busy:
            return ""
        return self._recogniser.so_far(self._endpointer.frames, self._endpointer.first)

    @property
    def is_busy(self) -> bool:
        return self._endpointer.is_busy

    def _push_unseen(self, number: int) -> list[Segment]:
        found = self._follow(self._batches.finish())
        if self._ear and self.is_busy and number < self._batches.end_frame + _LONGEST_UNSEEN:
            doubt = np.full_like(self._endpointer.frames[-1], UNSEEN)
            return found + self.push_scores(doubt[None], number)
        return found + self._endpointer.finish()

    def _follow(self, frames: list[Scored]) -> list[Segment]:
        return self.push_scores([f.scores for f in frames], frames[0].number) if frames else []
