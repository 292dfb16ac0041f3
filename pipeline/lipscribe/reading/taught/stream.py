"""Finding taught phrases among crops as they arrive, in constant memory."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from lipscribe.reading.stream import Stream
from lipscribe.reading.taught.movement import PAUSE, REACH, TWITCH, Movement, speeds
from lipscribe.reading.taught.phrases import Match, Phrases, Reading
from lipscribe.reading.transcript import N_BEST, Alternative, Segment, spread
from lipscribe.video.crop import Crop
from lipscribe.video.picture import FRAME_RATE

# In frames: the rest that is kept before speech, how long the opening of a phrase waits for its
# end, and where speech without a pause is cut.
_LEAD, _LONGEST_PAUSE, LONGEST = PAUSE + REACH, 2 * FRAME_RATE, 20 * FRAME_RATE


class Measure(Protocol):
    def __call__(self, crops: Sequence[Crop]) -> Movement: ...

    def has_speech(self, crops: Sequence[Crop]) -> bool: ...


class PhraseStream(Stream):
    def __init__(self, measure: Measure, phrases: Phrases, best_guess: bool) -> None:
        self._measure, self._phrases, self._best_guess = measure, phrases, best_guess
        self._crops: list[Crop] = []
        # How many frames ago the lips moved, or None if nothing waits to be read.
        self._quiet: int | None = None
        # An opening that waits for its end: how many of the crops it has, and how it reads alone.
        self._opening: tuple[int, list[Segment]] | None = None

    def push(self, crop: Crop) -> list[Segment]:
        if crop.pixels is None:
            return self.finish()
        self._crops.append(crop)
        if len(self._crops) <= REACH:
            return []
        recent = np.array([crop.marks for crop in self._crops[-2 * REACH - 1 :]])
        if self._phrases.space.pace.is_moving(speeds(recent))[-REACH - 1]:
            self._quiet = 0
        elif self._quiet is None:
            del self._crops[:-_LEAD]
        else:
            self._quiet += 1
        if self._quiet == _LONGEST_PAUSE or len(self._crops) >= LONGEST:
            return self.finish()
        return self._settle(may_wait=True) if self._quiet == PAUSE else []

    def finish(self) -> list[Segment]:
        found = self._settle(may_wait=False) if self._quiet is not None else []
        self._crops = []
        return found

    def so_far(self) -> str:
        return ""  # A phrase is shown whole or not at all.

    @property
    def is_busy(self) -> bool:
        return self._quiet is not None

    def _settle(self, may_wait: bool) -> list[Segment]:
        movement = self._measure(self._crops)
        reading = self._phrases.read(movement)
        moving = self._phrases.space.pace.is_moving(movement.speed)
        is_slight = moving.sum() < TWITCH and not reading.is_sure
        is_twitch = is_slight or not self._measure.has_speech(self._crops)
        found = [] if is_twitch else self._segments(reading)
        opening, self._opening = self._opening, None
        if may_wait and reading.may_go_on and not is_twitch:
            self._opening = len(self._crops), self._apart(opening, reading) or found
            return []
        if opening and not reading.is_sure:
            # What came after the pause is not its end, so each is read by itself.
            length, found = opening
            del self._crops[: length - _LEAD]
            if moving[length - REACH :].any():
                return found + self._settle(may_wait)
        del self._crops[:-_LEAD]
        self._quiet = None
        return found

    def _apart(self, opening: tuple[int, list[Segment]] | None, joined: Reading) -> list[Segment]:
        """Should the end never come, a phrase that was whole before a pause is not lost."""
        if opening is None or joined.is_sure or not any(s.readable for s in opening[1]):
            return []
        end = self._crops[-_LEAD].number / FRAME_RATE
        return [*opening[1], Segment(self._crops[opening[0] - 1].number / FRAME_RATE, end)]

    def _segments(self, reading: Reading) -> list[Segment]:
        found = [self._segment(match, reading.is_sure) for match in reading.matches]
        if self._best_guess or reading.is_sure:
            return found
        return [Segment(found[0].start, found[-1].end)]

    def _segment(self, match: Match, is_sure: bool) -> Segment:
        first, last = (self._crops[0].number + match.said.numbers[[0, -1]]).tolist()
        start, end, (phrase, _) = first / FRAME_RATE, (last + 1) / FRAME_RATE, match.ranked[0]
        return Segment(
            start,
            end,
            phrase.text,
            confidence := round(match.confidence, 3),
            is_sure,
            spread(phrase.text, start, end, confidence),
            [Alternative(p.text, round(float(chance), 3)) for p, chance in match.ranked[:N_BEST]],
            written=phrase.written,
        )
