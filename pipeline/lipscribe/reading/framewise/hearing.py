"""Joining what is seen and what is heard, a stretch of speech at a time.

The lips lead: sound counts only where it agrees with them well enough to be this person's.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from lipscribe.language.search import Scores
from lipscribe.phonetics.phonemes import UNITS
from lipscribe.reading.framewise.listener import Listener
from lipscribe.reading.framewise.segmenter import Segmenter
from lipscribe.reading.framewise.stream import ScoreStream
from lipscribe.reading.framewise.synchrony import (
    MOST_OFFSET,
    OFFSETS,
    agreement,
    certainty,
    chances,
)
from lipscribe.reading.transcript import Segment
from lipscribe.video.crop import Crop
from lipscribe.video.picture import FRAME_RATE, Grey
from lipscribe.video.spectrogram import Spectrogram

# In frames: the pause that ends a stretch, and the longest one; and how long the sound may carry
# on after the face has gone.
_PAUSE, _LONGEST, _LONGEST_AWAY = 8, 8 * FRAME_RATE, 2 * FRAME_RATE
# In nats of agreement: what an offset must gain over none, and what shows the voice to be theirs.
_OFFSET_COST, _LEAST_AGREEMENT = 1.0, 3.0
# The mean agreement, of the frames on which both streams have something to say, at which the sound
# begins to count and counts fully. Another sentence in clear sound seldom reaches the first.
_LEAST_MEAN, _FULL_MEAN = 0.7, 1.4
# How much of the earlier stretches' agreement is remembered after each.
_MEMORY = 0.5
# Over this many frames, lips and sound that agree no better than this are saying different words.
_WORD, _CONFLICT = 7, -5.0
# How sure the listener must be to count at all and to count fully; how much of their weight the
# lips then give up; and the least score, so that neither stream can veto the other.
_IN_DOUBT, _SURE, _YIELDED, _FLOOR = 0.1, 0.5, 0.2, -8.0


def _around(values: NDArray, frames: int) -> NDArray:
    return np.convolve(np.pad(values, frames // 2, "edge"), np.ones(frames), "valid")


def _total(scores: Scores) -> NDArray:
    return np.logaddexp.reduce(scores[:, : len(UNITS)], axis=1, keepdims=True)


def fused(seen: Scores, heard: Scores, trust: NDArray) -> Scores:
    """The product of the two, as far as the sound is trusted at each frame; with none, `seen`."""
    trust = trust[:, None]
    joined = seen + trust * (heard.clip(_FLOOR) + (1 - _YIELDED) * seen.clip(_FLOOR) - seen)
    return (joined - _total(joined) + (1 - trust) * _total(seen)).astype(np.float32)


class Fuser:
    """Stands before a Segmenter, and holds the lips' scores back until they pause."""

    def __init__(self, segmenter: Segmenter, listener: Listener, sound: Spectrogram) -> None:
        self._segmenter, self._listener, self._sound = segmenter, listener, sound
        self._rows: list[Scores] = []
        self._first_frame = 0
        # For how many frames the lips have been silent, or None if they have not spoken yet.
        self._quiet: int | None = None
        self._earlier = np.zeros(len(OFFSETS))

    @property
    def is_busy(self) -> bool:
        return self._quiet is not None or self._segmenter.is_busy

    def push(self, scores: Scores, first_frame: int) -> list[Segment]:
        if not self._rows:
            self._first_frame = first_frame
        found = []
        for row, is_silent in zip(scores, chances(scores)[:, 0] > 0.5, strict=True):
            self._rows.append(row)
            if not is_silent:
                self._quiet = 0
            elif self._quiet is not None:
                self._quiet += 1
            if self._quiet == _PAUSE or len(self._rows) >= _LONGEST:
                found += self._settle()
            elif self._quiet is None and len(self._rows) > _PAUSE:
                found += self._pass_on(np.array(self._rows[:1]))
        return found

    def finish(self) -> list[Segment]:
        return (self._settle() if self._rows else []) + self._segmenter.finish()

    def so_far(self) -> str:
        return self._segmenter.so_far()

    def _pass_on(self, scores: Scores) -> list[Segment]:
        found = self._segmenter.push(scores, self._first_frame)
        del self._rows[: len(scores)]
        self._first_frame += len(scores)
        self._sound.forget(self._first_frame - MOST_OFFSET - self._listener.past)
        return found

    def _settle(self) -> list[Segment]:
        seen, has_spoken, self._quiet = np.array(self._rows), self._quiet is not None, None
        if not has_spoken:
            return self._pass_on(seen)
        heard, trust = self._heard(seen)
        scores = fused(seen, heard, trust)
        # Without a face, what cannot be heard is not even speech.
        is_lost = (np.ptp(seen, axis=1) == 0) & (trust < 0.5)
        scores[is_lost] = np.where(np.arange(seen.shape[1]), _FLOOR, 0)
        return self._pass_on(scores)

    def _heard(self, seen: Scores) -> tuple[Scores, NDArray]:
        """The listener's scores on the picture's clock, and how far to trust them."""
        past, ahead = self._listener.past, self._listener.ahead
        first, end = self._first_frame - MOST_OFFSET, self._first_frame + len(seen) + MOST_OFFSET
        heard = self._listener(self._sound(first - past, end + ahead))[past:][: end - first]
        lips, ear = chances(seen), chances(heard)
        by_frame = agreement(lips, ear)
        totals = by_frame.sum(1) + self._earlier
        best = int((totals - _OFFSET_COST * (OFFSETS != 0)).argmax())
        self._earlier = _MEMORY * totals.clip(0)
        heard, ear, agreed = heard[best:][: len(seen)], ear[best:][: len(seen)], by_frame[best]
        telling = np.minimum(certainty(lips), certainty(ear)) * (1 - lips[:, 0] * ear[:, 0])
        mean = agreed.sum() / max(telling.sum(), 1) if totals[best] >= _LEAST_AGREEMENT else 0
        is_theirs = np.interp(mean, [_LEAST_MEAN, _FULL_MEAN], [0, 1])
        sureness = np.interp(_around(certainty(ear), 3) / 3, [_IN_DOUBT, _SURE], [0, 1])
        concord = np.interp(_around(agreed, _WORD), [_CONFLICT, 0], [0, 1])
        return heard, is_theirs * sureness * concord


class SoundStream(ScoreStream):
    """When the face goes in the middle of speech, its frames are frames of doubt for a while."""

    def __init__(
        self,
        score: Callable[[Grey], Scores],
        past: int,
        ahead: int,
        fuser: Fuser,
        batch: int,
        units: int,
    ) -> None:
        super().__init__(score, past, ahead, fuser, batch)
        self._doubt, self._away = np.full((1, units), -np.log(len(UNITS)), np.float32), 0

    def push(self, crop: Crop) -> list[Segment]:
        if crop.pixels is not None:
            self._away = 0
            return super().push(crop)
        found, self._away = self._score_the_rest(), self._away + 1
        if self._away <= _LONGEST_AWAY and self._segmenter.is_busy:
            return found + self._segmenter.push(self._doubt, crop.number)
        return found + self._segmenter.finish()
