"""A training clip: which stored frames it shows, and what is said at each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lipscribe.data.dataset import Dataset
from lipscribe.data.tables import TICKS_PER_FRAME
from lipscribe.phonetics.phonemes import UNITS
from lipscribe.recipes.reader.labels import UNLABELLED
from lipscribe.recipes.reader.splicing import Piece, follow
from lipscribe.video.picture import FRAME_RATE

# In frames: how far a video without times rocks beyond its ends, and the shortest pause.
_ROCK, _SHORTEST_PAUSE = 3, 8


class Clip(NamedTuple):
    videos: NDArray[np.int64]
    positions: NDArray[np.float64]  # in the crop store
    labels: NDArray[np.int16]  # (time, 3)
    # What is said, where the labels do not tell.
    transcript: list[int] | None = None

    @property
    def phonemes(self) -> list[int]:
        if self.transcript is not None:
            return self.transcript
        begins = np.diff(self.labels, axis=0, prepend=-1).any(axis=1) & (self.labels[:, 0] > 0)
        return self.labels[begins, 0].tolist()

    def still(self, rng: np.random.Generator) -> "Clip":
        """A face that does not move says nothing, even with its mouth open."""
        shown = np.full(len(self.positions), rng.integers(len(self.positions)))
        return Clip(self.videos[shown], self.positions[shown], np.zeros_like(self.labels))

    def paused(self, rng: np.random.Generator) -> "Clip":
        """The lips stop between two words, in whatever shape they have, and then go on."""
        count, word_edges = len(self.positions), np.diff(self.labels[:, 2]).nonzero()[0]
        if self.transcript is not None or not len(word_edges):
            return self
        stop = rng.choice(word_edges) + rng.integers(2)
        length = rng.integers(_SHORTEST_PAUSE, count + 1)
        shown = np.r_[:stop, [stop] * length, stop:count]
        labels = self.labels[shown]
        labels[stop + 1 : stop + length] = 0
        kept = slice(first := rng.integers(length + 1), first + count)
        return Clip(self.videos[shown][kept], self.positions[shown][kept], labels[kept])


class ClipCutter:
    def __init__(self, data: Dataset, label_table: NDArray[np.int16]) -> None:
        self._data, self._label_table = data, label_table

    def __call__(self, pieces: Sequence[Piece], times: NDArray[np.float64], blend: bool) -> Clip:
        """What the pieces show at these times. Without `blend`, each frame is a stored one."""
        videos, times = follow(pieces, times)
        rows = self._data.tables.videos[videos]
        wanted = times * FRAME_RATE - 0.5
        frames = np.clip(wanted, 0, rows["frames"] - 1)
        if rows["is_timed"][0]:
            frames = frames if blend else frames.round()
            ticks = rows["first_tick"] + ((frames + 0.5) * TICKS_PER_FRAME).astype(int)
            labels = self._label_table[self._data.tables.ticks[ticks]]
            labels[abs(wanted - frames) > 1] = 0  # Beyond its ends the video stands still.
            return Clip(videos, self._data.first_frames[videos] + frames, labels)
        return self._untimed(videos, frames, wanted - frames, blend)

    def _untimed(self, videos: NDArray, frames: NDArray, beyond: NDArray, blend: bool) -> Clip:
        """Beyond its ends the video rocks over its outer frames, in silence. Otherwise CTC learns
        to put phonemes at a video's edges, which a live stream does not have."""
        utterance = self._data.tables.utterances[videos[0]]
        rocking = abs((beyond + _ROCK) % (2 * _ROCK) - _ROCK)
        frames = np.clip(frames - np.sign(beyond) * rocking, 0, utterance.frames - 1)
        labels = np.zeros((len(frames), 3), np.int16)
        labels[beyond == 0] = UNLABELLED
        positions = self._data.first_frames[videos] + (frames if blend else frames.round())
        return Clip(videos, positions, labels, list(map(UNITS.index, utterance.phonemes)))
