"""Cutting crops into utterances where the lips pause. Only those reach the large network."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lipscribe.reading.batches import Batches, Scored
from lipscribe.reading.endpointer import Endpointer, Reading
from lipscribe.reading.speech import SpeechDetector, holds_speech
from lipscribe.reading.stream import Stream
from lipscribe.reading.transcript import Segment
from lipscribe.video.crop import Crop
from lipscribe.video.picture import FRAME_RATE, Grey
from lipscribe.video.regions import REGIONS
from lipscribe.video.research_crops import as_region

# In frames. The published models were trained on utterances of up to this length.
LONGEST = 16 * FRAME_RATE
# The rest that ends an utterance. A clip that is short enough to be one is cut only at a much
# longer rest, so that it is read whole, as the authors read it.
PAUSE, PAUSE_IN_A_CLIP = 15, 40
# Base doubts some strangers' speech, so a frame counts from these log-odds. Of 70 real and swapped
# faces held still, one frame in 1,000 reaches them.
_MAY_BE_SPEECH = -2.0
# Reading goes on beside cropping, and may fall behind by this many utterances.
_MOST_WAITING = 2


class Utterance(NamedTuple):
    crops: Grey
    is_speech: NDArray[np.bool_]
    first_frame: int


Read = Callable[[Utterance], list[Segment]]


def speech_odds(detector: SpeechDetector, crops: Grey) -> NDArray[np.float32]:
    return detector(as_region(crops, REGIONS["mouth"].window))


class SentenceStream(Stream):
    """Each utterance is read in another thread: a camera's frames would be lost while they waited
    for the network."""

    def __init__(self, read: Read, detector: SpeechDetector, batch: int, pause: int) -> None:
        self._read = read
        self._batches = Batches(
            lambda crops: speech_odds(detector, crops), detector.past, detector.ahead, batch
        )
        self._endpointer = Endpointer[Scored](_Utterances(self._hand_over, pause))
        self._thread, self._waiting = ThreadPoolExecutor(1), deque[Future[list[Segment]]]()

    def push(self, crop: Crop) -> list[Segment]:
        if crop.pixels is None:
            self._end_the_utterance()
        else:
            self._follow(self._batches.push(crop.number, crop.pixels))
        return self._read_so_far(_MOST_WAITING)

    def finish(self) -> list[Segment]:
        self._end_the_utterance()
        return self._read_so_far(0)

    def so_far(self) -> str:
        return ""  # The decoder needs the whole utterance.

    @property
    def is_busy(self) -> bool:
        return self._endpointer.is_busy or bool(self._waiting)

    def _follow(self, frames: list[Scored]) -> None:
        for frame in frames:
            self._endpointer.push(frame, frame.number, bool(frame.scores > _MAY_BE_SPEECH))

    def _end_the_utterance(self) -> None:
        self._follow(self._batches.finish())
        self._endpointer.finish()

    def _hand_over(self, utterance: Utterance) -> None:
        self._waiting.append(self._thread.submit(self._read, utterance))

    def _read_so_far(self, most_waiting: int) -> list[Segment]:
        found = []
        while self._waiting and (self._waiting[0].done() or len(self._waiting) > most_waiting):
            found += self._waiting.popleft().result()
        return found


class _Utterances:
    def __init__(self, take: Callable[[Utterance], None], pause: int) -> None:
        self._take, self.pause = take, pause

    def read(self, frames: Sequence[Scored], first: int) -> Reading:
        odds = np.array([frame.scores for frame in frames])
        if holds_speech(odds):
            self._take(
                Utterance(
                    np.stack([frame.pixels for frame in frames]), odds > _MAY_BE_SPEECH, first
                )
            )
        return Reading([], is_sure=True)

    def finished(self, frames: Sequence[Scored], first: int) -> int:
        """Speech without a pause is cut where the lips come nearest to one."""
        if len(frames) < LONGEST:
            return 0
        earliest = LONGEST // 3
        odds = np.array([frame.scores for frame in frames[earliest:]])
        return earliest + int(np.convolve(odds, np.ones(PAUSE // 2), "valid").argmin()) + PAUSE // 4
