"""Drawing training videos, and windows of them around one word."""

import math

import numpy as np
from numpy.typing import NDArray

from lipscribe.data.dataset import Dataset
from lipscribe.recipes.reader.clips import Clip, ClipCutter
from lipscribe.recipes.reader.settings import FramewiseSettings
from lipscribe.recipes.reader.splicing import Piece, Splicer
from lipscribe.video.picture import FRAME_RATE


def clock(frames: int) -> NDArray[np.float64]:
    return (np.arange(frames) + 0.5) / FRAME_RATE


class VideoDraws:
    """A speaker with few videos is drawn more often than their share."""

    def __init__(self, data: Dataset, usable: NDArray[np.bool_], speaker_power: float) -> None:
        speakers = data.tables.videos["speaker"]
        counts = np.bincount(speakers, data.is_in("train")).clip(1)[speakers]
        self._summed = (usable * counts ** (speaker_power - 1)).cumsum()
        self.weight = self._summed[-1]

    def __call__(self, rng: np.random.Generator) -> int:
        return int(self._summed.searchsorted(rng.uniform(0, self.weight), "right"))


def random_speed(settings: FramewiseSettings, rng: np.random.Generator) -> float:
    return math.exp(rng.uniform(-1, 1) * settings.speed)


class Windows:
    """Of the `usable` videos, which must have times."""

    def __init__(
        self, data: Dataset, usable: NDArray[np.bool_], cut: ClipCutter, settings: FramewiseSettings
    ) -> None:
        self._videos, self._cut, self._settings = data.tables.videos, cut, settings
        self.draw_video = VideoDraws(data, usable, settings.speaker_power)
        self._splicer = Splicer(self._videos, data.tables.words, usable, settings)

    def __call__(self, rng: np.random.Generator, judder: float = 0) -> Clip:
        chosen, video = self._settings, self.draw_video(rng)
        row = self._videos[video]
        if row["words"] and rng.random() > chosen.unspliced:
            pieces = self._splicer.around_a_word(row["speaker"], rng)
        else:
            pieces = [Piece(-np.inf, video, rng.uniform(0, row["frames"] / FRAME_RATE))]
        times = clock(chosen.window) - rng.uniform(0.35, 0.75) * chosen.window / FRAME_RATE
        return self._cut(pieces, times * random_speed(chosen, rng), blend=rng.random() > judder)
