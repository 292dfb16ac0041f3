"""New sentences from old words.

A corpus has few sentences, and a network would learn their list. So a training window is built
around one word, and its neighbours are often taken from other videos of the same speaker. Some are
out of their place, or the network would see a word wherever the corpus always has one.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lipscribe.data.tables import Table
from lipscribe.recipes.reader.settings import FramewiseSettings

_WORDS_EACH_WAY = 5
# A seam falls up to this many seconds from the word's edge, so that it does not give the edge away.
_SEAM_JITTER = 0.04


class Piece(NamedTuple):
    """From `start` on the spliced clock, show `video` with its own clock `offset` ahead."""

    start: float
    video: int
    offset: float


class _EvenDraws:
    """Draws a row with a given key, so that each word with that key is equally likely."""

    def __init__(self, rows: NDArray, keys: NDArray, words: NDArray) -> None:
        order = np.lexsort((words, keys))
        self._rows, keys, words = rows[order], keys[order], words[order]
        is_first = (np.diff(keys, prepend=-1) != 0) | (np.diff(words, prepend=-1) != 0)
        self._keys, self._firsts = keys[is_first], np.append(is_first.nonzero()[0], len(rows))

    def __call__(self, key: int, rng: np.random.Generator) -> int:
        word = rng.integers(*self._keys.searchsorted([key, key + 1]))
        return self._rows[rng.integers(self._firsts[word], self._firsts[word + 1])]


class Splicer:
    """Every word is drawn equally often, however rare: the rare ones are the hard ones."""

    def __init__(
        self,
        videos: Table,
        words: Table,
        usable: NDArray[np.bool_],
        settings: FramewiseSettings,
        jitter: float = _SEAM_JITTER,
    ) -> None:
        """`videos` and `words` are the corpus's tables; only `usable` videos are drawn from."""
        self._videos, self._words, self._settings, self._jitter = videos, words, settings, jitter
        rows = usable[words["video"]].nonzero()[0]
        speakers, said = videos["speaker"][words["video"][rows]], words["word"][rows]
        self._places = int(videos["words"].max())
        self._anywhere = _EvenDraws(rows, speakers, said)
        self._in_place = _EvenDraws(rows, speakers * self._places + words["place"][rows], said)

    def around_a_word(self, speaker: int, rng: np.random.Generator) -> list[Piece]:
        """Pieces in order, on a clock whose zero is the middle of a word."""
        centre = self._anywhere(speaker, rng)
        video, _, _, start, end = self._words[centre].tolist()
        pieces = [Piece(-np.inf, video, (start + end) / 2)]
        for before, after in self._seams(centre, speaker, +1, rng):
            seam = before["end"] - pieces[-1].offset
            pieces.append(Piece(seam, after["video"], after["start"] - seam))
        for after, before in self._seams(centre, speaker, -1, rng):
            seam = after["start"] - pieces[0].offset
            earlier = Piece(-np.inf, before["video"], before["end"] - seam)
            pieces[:1] = [earlier, pieces[0]._replace(start=seam)]
        return [p._replace(start=p.start + rng.uniform(-1, 1) * self._jitter) for p in pieces]

    def _seams(
        self, row: int, speaker: int, way: int, rng: np.random.Generator
    ) -> Iterator[tuple[np.void, np.void]]:
        """Walking away from a word: each word that is left for another video's, and that one."""
        for _ in range(_WORDS_EACH_WAY):
            word = self._words[row]
            place = word["place"] + way
            if rng.random() < self._settings.reorder:
                row = self._anywhere(speaker, rng)
            elif not 0 <= place < self._videos[word["video"]]["words"]:
                return
            elif rng.random() < self._settings.splice:
                row = self._in_place(speaker * self._places + place, rng)
            else:
                row += way
                continue
            yield word, self._words[row]


def follow(pieces: Sequence[Piece], times: NDArray[np.float64]) -> tuple[NDArray, NDArray]:
    """For each time on the spliced clock, the video and the time in it."""
    starts, videos, offsets = map(np.array, zip(*pieces, strict=True))
    shown = np.searchsorted(np.maximum.accumulate(starts), times, "right") - 1
    return videos[shown], times + offsets[shown]
