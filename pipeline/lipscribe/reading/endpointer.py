"""Finding where utterances begin and end, among frames as they arrive. Every reader uses this.

Speech begins an utterance, and it is read at each pause. The reading says how much longer a rest
may last before the utterance is over.
"""

from collections import deque
from collections.abc import Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

from lipscribe.reading.transcript import Segment
from lipscribe.video.picture import FRAME_RATE

Frame = TypeVar("Frame")
Frame_contra = TypeVar("Frame_contra", contravariant=True)

# In frames. Speech without a pause gives up its finished sentences after the first, and is cut
# anywhere after the second, so that neither the delay nor memory grows.
LONG, LONGEST = 8 * FRAME_RATE, 20 * FRAME_RATE


class Reading(NamedTuple):
    segments: list[Segment]
    # Whether its last sentence or phrase is shown whole.
    is_sure: bool
    # Whether it reads as the opening of something longer.
    is_an_opening: bool = False
    # The frames of rest for which it waits for more speech.
    patience: int = 0


class Recogniser(Protocol[Frame_contra]):
    """`first` is the number of the first of `frames`."""

    # The frames of rest that make a pause. As many are kept before speech.
    pause: int

    def read(self, frames: Sequence[Frame_contra], first: int) -> Reading: ...

    def finished(self, frames: Sequence[Frame_contra], first: int) -> int:
        """How many of the frames hold sentences that no later frame can change."""


class Endpointer(Generic[Frame]):
    def __init__(self, recogniser: Recogniser[Frame]) -> None:
        self._recogniser, self._pause = recogniser, recogniser.pause
        self.frames: list[Frame] = []
        self.first = 0
        # For how many frames the lips have rested, or None if no utterance is under way.
        self._rest: int | None = None
        self._patience = 0
        # The last frames at which speech went on after a pause: an utterance may have one itself.
        self._resumed: deque[int] = deque(maxlen=2)

    @property
    def is_busy(self) -> bool:
        return self._rest is not None

    def push(self, frame: Frame, number: int, is_speech: bool) -> list[Segment]:
        self.frames.append(frame)
        self.first = number + 1 - len(self.frames)
        if is_speech:
            if self._rest is not None and self._rest >= self._pause:
                self._resumed.append(number)
            self._rest = 0
        elif self._rest is None:
            self._keep_from(len(self.frames) - self._pause)
            return []
        else:
            self._rest += 1
        if len(self.frames) >= LONGEST:
            return self.finish()
        if self._rest == self._pause:
            return self._read(may_wait=True)
        if self._rest > self._pause and self._rest >= self._patience:
            return self._read(may_wait=False)
        if len(self.frames) >= LONG and len(self.frames) % FRAME_RATE == 0:
            return self._give_up(self._recogniser.finished(self.frames, self.first))
        return []

    def finish(self) -> list[Segment]:
        """End the utterance here, as when the face leaves or the video stops."""
        found = self._read(may_wait=False) if self.is_busy else []
        self._keep_from(len(self.frames))
        return found

    def _read(self, may_wait: bool) -> list[Segment]:
        earlier, reading = list[Segment](), self._recogniser.read(self.frames, self.first)
        patience = reading.patience
        is_promising = reading.is_sure or (may_wait and reading.is_an_opening)
        # What came after a pause may be an utterance of its own, and not this one's end.
        for start in () if is_promising else self._starts_after_pauses():
            later = self._recogniser.read(self.frames[start:], self.first + start)
            if later.is_sure:
                earlier, reading = self._give_up(start, rest=self._pause), later
                patience = later.patience
                break
            patience = max(patience, later.patience)
        if may_wait and patience > self._pause:
            self._patience = patience
            return earlier
        self._keep_from(len(self.frames) - self._pause)
        self._rest = None
        return earlier + reading.segments

    def _starts_after_pauses(self) -> list[int]:
        starts = (number - self._pause - self.first for number in self._resumed)
        return [start for start in starts if start > 0]

    def _give_up(self, count: int, rest: int = 0) -> list[Segment]:
        """Read the first frames by themselves, with so many of the rest that follows them."""
        if not count:
            return []
        reading = self._recogniser.read(self.frames[: count + rest], self.first)
        self._keep_from(count)
        return reading.segments

    def _keep_from(self, place: int) -> None:
        place = max(0, place)
        del self.frames[:place]
        self.first += place
