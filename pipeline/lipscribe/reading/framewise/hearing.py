"""What is heard of an utterance, beside what is seen of it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lipscribe.language.search import FLOOR, Scores
from lipscribe.phonetics.phonemes import UNITS
from lipscribe.reading.framewise.listener import Listener
from lipscribe.reading.framewise.synchrony import (
    MOST_OFFSET,
    OFFSETS,
    agreement,
    certainty,
    correlation,
    posteriors,
)
from lipscribe.video.spectrogram import Spectrogram

# In nats of agreement: what an offset must gain over none.
_OFFSET_COST = 2.0
# In frames: a phoneme's length, within which two offsets agree much alike.
_SAME_OFFSET = 2
# The weights of lips that read well, and of the sound beside them. Their errors are not quite
# independent, so each counts for less than it would alone.
_LIPS, _SOUND = 0.8, 0.65


class VoiceFeatures(NamedTuple):
    """What tells whether a voice comes from the face in view."""

    # The frames' agreement: its mean over those that tell, and how much less it is at other
    # offsets, which is what chance gives.
    agreement: float
    lead: float
    is_offset: float
    # Of the two streams' visemes over time. It needs no lips that are sure, or free of bias.
    correlation: float
    # The share of what is heard as speech that has no face to be checked against.
    unseen: float
    # A voice that is clear would agree more, if it were theirs.
    sound_certainty: float


# The score of every unit on a frame without a face.
UNSEEN = -np.log(len(UNITS))


def is_unseen(seen: Scores) -> NDArray[np.bool_]:
    return np.ptp(seen, axis=1) == 0


def unseen_as_silence(seen: Scores) -> Scores:
    silence = np.where(np.arange(seen.shape[1]), FLOOR, 0).astype(np.float32)
    return np.where(is_unseen(seen)[:, None], silence, seen)


class Hearing(NamedTuple):
    """A row for each frame of the picture."""

    seen: Scores
    heard: Scores
    # (frames, offsets), and which of those offsets the sound was moved back by.
    agreement: NDArray
    offset: int
    # The share of the speech that the lips alone are expected to read rightly.
    legibility: float

    @classmethod
    def of(cls, seen: Scores, heard: Scores, legibility: float) -> "Hearing":
        """`heard` has MOST_OFFSET more frames either side."""
        agreed = agreement(posteriors(seen), posteriors(heard))
        best = int((agreed.sum(1) - _OFFSET_COST * (OFFSETS != 0)).argmax())
        return cls(seen, heard[best:][: len(seen)], agreed.T, best, legibility)

    def part(self, frames: slice) -> "Hearing":
        rows = self.seen[frames], self.heard[frames], self.agreement[frames]
        return Hearing(*rows, self.offset, self.legibility)

    def fused(self) -> Scores:
        """The product of the two streams' posteriors. A reader is sure of its mistakes on a face
        that it does not know, so the lips count only as far as they are legible."""
        both = _LIPS * self.seen.clip(FLOOR) + _SOUND * self.heard.clip(FLOOR)
        product = self.legibility * both + (1 - self.legibility) * self.heard
        return product - np.logaddexp.reduce(product[:, : len(UNITS)], axis=1, keepdims=True)

    def voice_features(self) -> VoiceFeatures:
        lips, sound = posteriors(self.seen), posteriors(self.heard)
        speech = 1 - lips[:, 0] * sound[:, 0]
        telling = (np.minimum(certainty(lips), certainty(sound)) * speech).sum() + 1
        totals, unseen = self.agreement.sum(0), is_unseen(self.seen)
        elsewhere = totals[abs(OFFSETS - OFFSETS[self.offset]) > _SAME_OFFSET]
        heard_speech = 1 - sound[:, 0] + 1e-3
        return VoiceFeatures(
            agreement=float(totals[self.offset] / telling),
            lead=float((totals[self.offset] - elsewhere.max()) / telling),
            is_offset=float(abs(OFFSETS[self.offset]) >= _SAME_OFFSET),
            correlation=correlation(lips, sound, heard_speech * ~unseen + 1e-6),
            unseen=float(np.average(unseen, weights=heard_speech)),
            sound_certainty=float(np.average(certainty(sound), weights=speech + 1e-6)),
        )


class Ear(NamedTuple):
    listener: Listener
    sound: Spectrogram

    def hear(self, seen: Scores, first_frame: int, legibility: float) -> Hearing:
        first, end = first_frame - MOST_OFFSET, first_frame + len(seen) + MOST_OFFSET
        spectra = self.sound(first - self.listener.past, end + self.listener.ahead)
        heard = self.listener(spectra)[self.listener.past :][: end - first]
        return Hearing.of(seen, heard, legibility)

    def forget(self, frame: int) -> None:
        """No frame before this one will be heard again."""
        self.sound.forget(frame - MOST_OFFSET - self.listener.past)
