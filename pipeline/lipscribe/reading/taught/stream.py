"""Finding taught phrases among crops as they arrive, in constant memory."""

from collections import deque
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from lipscribe.reading.endpointer import Endpointer, Reading
from lipscribe.reading.stream import Stream
from lipscribe.reading.taught.movement import PAUSE, REACH, TWITCH, Movement, speeds
from lipscribe.reading.taught.phrases import Match, Phrases
from lipscribe.reading.transcript import N_BEST, Alternative, Segment, spread
from lipscribe.video.crop import Crop
from lipscribe.video.picture import FRAME_RATE

# How long the opening of a phrase waits for its end. A phrase that is also the opening of another
# is spoken this much later, so it is shorter than a trained reader's wait.
_OPENING_WAITS = 2 * FRAME_RATE


class Measure(Protocol):
    def __call__(self, crops: Sequence[Crop]) -> Movement: ...

    def has_speech(self, crops: Sequence[Crop]) -> bool: ...


class PhraseRecogniser:
    pause = PAUSE + REACH

    def __init__(self, measure: Measure, phrases: Phrases, best_guess: bool) -> None:
        self._measure, self._phrases, self._best_guess = measure, phrases, best_guess

    def read(self, frames: Sequence[Crop], first: int) -> Reading:
        movement = self._measure(frames)
        matches, is_sure, may_go_on = self._phrases.read(movement)
        is_slight = self._phrases.space.pace.is_moving(movement.speed).sum() < TWITCH
        if (is_slight and not is_sure) or not self._measure.has_speech(frames):
            return Reading([], is_sure=False)
        found = [_segment(match, first, is_sure) for match in matches]
        if not (is_sure or self._best_guess):
            found = [Segment(found[0].start, found[-1].end)]
        return Reading(found, is_sure, may_go_on, _OPENING_WAITS if may_go_on else 0)

    def finished(self, frames: Sequence[Crop], first: int) -> int:
        return 0  # Phrases without a pause between them stand or fall together.


class PhraseStream(Stream):
    def __init__(self, measure: Measure, phrases: Phrases, best_guess: bool) -> None:
        self._endpointer = Endpointer(PhraseRecogniser(measure, phrases, best_guess))
        self._pace = phrases.space.pace
        self._recent: deque[Crop] = deque(maxlen=2 * REACH + 1)

    def push(self, crop: Crop) -> list[Segment]:
        if crop.pixels is None:
            return self.finish()
        self._recent.append(crop)
        speed = speeds(np.array([recent.marks for recent in self._recent]))
        return self._endpointer.push(
            crop, crop.number, self._pace.is_moving(speed)[len(speed) // 2]
        )

    def finish(self) -> list[Segment]:
        self._recent.clear()
        return self._endpointer.finish()

    def so_far(self) -> str:
        return ""  # A phrase is shown whole or not at all.

    @property
    def is_busy(self) -> bool:
        return self._endpointer.is_busy


def _segment(match: Match, first_frame: int, is_sure: bool) -> Segment:
    first, last = (first_frame + match.said.numbers[[0, -1]]).tolist()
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
