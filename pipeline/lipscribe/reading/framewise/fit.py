"""How well a path fits the scores, frame by frame, and the sentences that it holds."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lipscribe.language.search import FLOOR, Decoded, Part, Scores
from lipscribe.language.search_graph import FILLER, NEXT_SENTENCE
from lipscribe.reading.framewise.hearing import Hearing
from lipscribe.reading.speech import is_speech

# In frames: longer than the closure of a stop, or any other rest inside a word.
PAUSE = 6
# A pause is speech that fits no word if its frames of speech have this NLL in all: a short word's
# worth, of two or three frames that are silence with a chance of 5%.
_MOST_NLL_IN_A_PAUSE = 7.0


class Fit:
    """With a `hearing`, the scores are those of the lips and the sound together."""

    def __init__(self, scores: Scores, decoded: Decoded, hearing: Hearing | None = None) -> None:
        self.scores, self.decoded, self.hearing = scores, decoded, hearing
        self.is_speech = is_speech(scores)
        # The negative log-likelihood of what the path puts at each frame.
        self.nll = np.where(decoded.units < 0, 0, self._nll_of(scores, np.arange(len(scores))))

    def _nll_of(self, scores: Scores, frames: NDArray[np.int64]) -> NDArray:
        return -np.fmax(scores[frames, self.decoded.units[frames]], FLOOR)

    def sentences(self) -> Iterator[list[Part]]:
        """Each sentence's parts. Speech that fits no word stands alone if a pause parts it from
        the sentence; a pause that does not look like one counts as such speech."""
        sentence: list[Part] = []
        for part in self._parts():
            is_apart = sentence and part.first_frame - sentence[-1].end_frame >= PAUSE
            if part.kind == NEXT_SENTENCE or (is_apart and all(p.kind == FILLER for p in sentence)):
                yield from _without_a_late_filler(sentence)
                sentence = []
            sentence += [part] if part.kind != NEXT_SENTENCE else []
        yield from _without_a_late_filler(sentence)

    def _parts(self) -> Iterator[Part]:
        edges = [Part(0, "", frame, frame) for frame in (0, len(self.nll))]
        for before, part in pairwise([edges[0], *self.decoded.parts, edges[1]]):
            pause = slice(before.end_frame, part.first_frame)
            speech = np.flatnonzero(self.is_speech[pause])
            if self.nll[pause][speech].sum() > _MOST_NLL_IN_A_PAUSE:
                yield Part(FILLER, "", pause.start + speech[0], pause.start + speech[-1] + 1)
            if part is not edges[1]:
                yield part

    def speech_frames(self, parts: Sequence[Part]) -> int:
        return sum(int(self.is_speech[part.first_frame : part.end_frame].sum()) for part in parts)

    def frames_of(self, words: Sequence[Part]) -> NDArray[np.int64]:
        """Without CTC's blanks in silence, which fit any word."""
        frames = np.concatenate([np.arange(w.first_frame, w.end_frame) for w in words])
        return frames[(self.is_speech | (self.decoded.units > 0))[frames]]

    def mean_nll(self, words: Sequence[Part], stream: Scores | None = None) -> float:
        """By the path's own scores, or by those of one stream."""
        frames = self.frames_of(words)
        return float((self.nll[frames] if stream is None else self._nll_of(stream, frames)).mean())

    def regret(self, stream: Scores, words: Sequence[Part]) -> float:
        """How far the words' frames lie below the stream's own best, on average."""
        return self.mean_nll(words, stream) + float(stream[self.frames_of(words)].max(1).mean())


def _without_a_late_filler(sentence: list[Part]) -> Iterator[list[Part]]:
    for place in range(1, len(sentence)):
        is_apart = sentence[place].first_frame - sentence[place - 1].end_frame >= PAUSE
        if is_apart and all(part.kind == FILLER for part in sentence[place:]):
            yield from (sentence[:place], sentence[place:])
            return
    if sentence:
        yield sentence
