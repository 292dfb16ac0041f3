"""Batches of phoneme clips. A clip is resampled to the frame count here, and nowhere before."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from lipscribe.data.dataset import Dataset
from lipscribe.data.tables import CLIP, Table
from lipscribe.data.views import Jitter, frames_at, plain_view, random_view
from lipscribe.recipes.own_network import Network
from lipscribe.recipes.stcnn.settings import StcnnSettings
from lipscribe.video.picture import FRAME_RATE

# The length of the window that slides over a video whose phoneme boundaries are not known.
SLIDING_SECONDS = 0.08


class ClipViewer(NamedTuple):
    """Spreads `length` frames over a clip, and over `past` and `ahead` frames either side of it."""

    data: Dataset
    length: int
    size: tuple[int, int]
    past: float = 0
    ahead: float = 0

    @classmethod
    def of(cls, network: Network, data: Dataset, settings: StcnnSettings) -> "ClipViewer":
        return cls(data, settings.frames, network.size, network.past, network.ahead)

    def frames(self, clips: Table) -> Tensor:
        """(clips, frames, height, width), as stored."""
        start = clips["start"].astype(float)[:, None] * FRAME_RATE - self.past
        end = clips["end"].astype(float)[:, None] * FRAME_RATE + self.ahead
        moments = start + (np.arange(self.length) + 0.5) / self.length * (end - start)
        last = self.data.tables.videos["frames"][clips["video"], None] - 1
        first = self.data.first_frames[clips["video"], None]
        return frames_at(self.data.crops.frames, first + np.clip(moments - 0.5, 0, last))

    def __call__(self, clips: Table) -> Tensor:
        return plain_view(self.frames(clips), self.data.crops.region.margin, self.size)


def sliding_clips(video: int, frames: int) -> Table:
    """A window around each frame of a video."""
    clips = np.zeros(frames, CLIP)
    clips["video"] = video
    clips["start"] = (np.arange(frames) + 0.5) / FRAME_RATE - SLIDING_SECONDS / 2
    clips["end"] = clips["start"] + SLIDING_SECONDS
    return clips


class PhonemeBatches:
    """One rank's share of each batch. Ranks get equally many batches and no clip twice."""

    def __init__(
        self, view: ClipViewer, settings: StcnnSettings, training: bool, rank: int, ranks: int
    ) -> None:
        self._view, self._settings = view, settings
        self._clips = view.data.clips_of("train" if training else "val", with_silence=training)
        self._training, self._rank, self._ranks = training, rank, ranks
        self._epoch, self._order = -1, np.arange(len(self._clips))

    def __len__(self) -> int:
        return math.ceil(len(self._clips) / max(self._settings.batch_size, 2 * self._ranks))

    def __getitem__(self, epoch_and_step: tuple[int, int]) -> tuple[Tensor, Tensor]:
        (epoch, step), chosen = epoch_and_step, self._settings
        if self._training and epoch != self._epoch:
            shuffle = np.random.default_rng([chosen.seed, epoch]).permutation
            self._epoch, self._order = epoch, shuffle(len(self._clips))
        clips = self._clips[self._order[step :: len(self)][self._rank :: self._ranks]]
        labels = torch.tensor(clips["label"].copy())
        rng = np.random.default_rng([chosen.seed, epoch, step, self._rank])
        if self._training:
            self._slide_some(clips, rng)
        if not (self._training and chosen.augment):
            return self._view(clips), labels
        jitter = Jitter(chosen.shift, chosen.zoom, chosen.tilt)
        framing = self._view.data.crops.region.margin, self._view.size
        return random_view(self._view.frames(clips), *framing, jitter, rng), labels

    def _slide_some(self, clips: Table, rng: np.random.Generator) -> None:
        """Some clips, and all of silence, become a window that falls anywhere on them."""
        sliding = rng.random(len(clips)) < self._settings.sliding * self._settings.augment
        sliding |= clips["label"] == self._view.data.silence
        middle = rng.uniform(clips["start"], clips["end"])[sliding]
        clips["start"][sliding] = middle - SLIDING_SECONDS / 2
        clips["end"][sliding] = middle + SLIDING_SECONDS / 2
