"""New sentences from old words.

A corpus has few sentences, and a network would learn their list. So a training window is built
around one word, and its neighbours are often taken from other videos of the same speaker.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lipscribe.clips.utterances import Utterance

_WORDS_EACH_WAY = 6
# A seam falls up to this many seconds from the word's edge, so that it does not give the edge away.
_SEAM_JITTER = 0.04


class Piece(NamedTuple):
    """From `start` on the spliced clock, show `video` with its own clock `offset` ahead."""

    start: float
    video: int
    offset: float


class Splicer:
    """Every word is drawn equally often, however rare: the rare ones are the hard ones."""

    def __init__(
        self, utterances: Sequence[Utterance], chance: float, jitter: float = _SEAM_JITTER
    ) -> None:
        self._utterances, self._chance, self._jitter = utterances, chance, jitter
        # Where each word is said, by speaker and place in the sentence; place None is anywhere.
        said: dict[tuple[str, int | None], dict[str, list[tuple[int, int]]]] = defaultdict(dict)
        for video, utterance in enumerate(utterances):
            for place, word in enumerate(utterance.word_times):
                for key in (place, None):
                    said[utterance.speaker, key].setdefault(word.label, []).append((video, place))
        self._said = {key: list(words.values()) for key, words in said.items()}

    def _draw(self, speaker: str, place: int | None, rng: np.random.Generator) -> tuple[int, int]:
        words = self._said[speaker, place]
        examples = words[rng.integers(len(words))]
        return examples[rng.integers(len(examples))]

    def around_a_word(self, speaker: str, rng: np.random.Generator) -> list[Piece]:
        """Pieces in order, on a clock whose zero is the middle of a word."""
        video, centre = self._draw(speaker, None, rng)
        anchor = Piece(-np.inf, video, self._utterances[video].word_times[centre].middle)
        pieces = [anchor]
        for place in range(centre + 1, centre + _WORDS_EACH_WAY):
            words = self._utterances[pieces[-1].video].word_times
            if place >= len(words):
                break
            if rng.random() < self._chance:
                seam = words[place - 1].end - pieces[-1].offset
                other = self._draw(speaker, place, rng)[0]
                pieces.append(
                    Piece(seam, other, self._utterances[other].word_times[place].start - seam)
                )
        for place in range(centre - 1, max(-1, centre - _WORDS_EACH_WAY), -1):
            if rng.random() < self._chance:
                seam = (
                    self._utterances[pieces[0].video].word_times[place + 1].start - pieces[0].offset
                )
                other = self._draw(speaker, place, rng)[0]
                earlier = Piece(
                    -np.inf, other, self._utterances[other].word_times[place].end - seam
                )
                pieces[:1] = [earlier, pieces[0]._replace(start=seam)]
        return [p._replace(start=p.start + rng.uniform(-1, 1) * self._jitter) for p in pieces]


def follow(pieces: Sequence[Piece], times: NDArray[np.float64]) -> tuple[NDArray, NDArray]:
    """For each time on the spliced clock, the video and the time in it."""
    starts, videos, offsets = map(np.array, zip(*pieces, strict=True))
    shown = np.searchsorted(np.maximum.accumulate(starts), times, "right") - 1
    return videos[shown], times + offsets[shown]
