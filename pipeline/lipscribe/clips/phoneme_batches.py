"""Batches of phoneme clips. A clip is resampled to the frame count here, and nowhere before."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from lipscribe.clips.dataset import Dataset
from lipscribe.clips.utterances import CLIP, Clips
from lipscribe.clips.views import frames_at, plain_view, random_view
from lipscribe.settings import TrainSettings
from lipscribe.video.picture import FRAME_RATE

# The length of the window that slides over a video whose phoneme boundaries are not known.
SLIDING_SECONDS = 0.08
_HIDDEN_BOUNDARIES = 0.3


class ClipViewer:
    def __init__(self, data: Dataset, settings: TrainSettings) -> None:
        self._data, self._settings = data, settings
        self._places = np.array([data.crops.places[utterance.id] for utterance in data.utterances])

    def frames(self, clips: Clips) -> Tensor:
        """(clips, frames, height, width), as stored."""
        count, context = self._settings.frames, self._settings.context
        start, end = (clips[edge].astype(float)[:, None] for edge in ("start", "end"))
        times = start - context + (np.arange(count) + 0.5) / count * (end - start + 2 * context)
        first, stop = self._places[clips["video"]].T[..., None]
        positions = np.clip(first + times * FRAME_RATE - 0.5, first, stop - 1)
        return frames_at(self._data.crops.frames, positions)

    def __call__(self, clips: Clips, rng: np.random.Generator | None = None) -> Tensor:
        framing = self._data.crops.region.margin, (self._settings.height, self._settings.width)
        frames = self.frames(clips)
        return random_view(frames, *framing, rng) if rng else plain_view(frames, *framing)


def sliding_clips(video: int, frames: int) -> Clips:
    """A window around each frame of a video."""
    clips = np.zeros(frames, CLIP)
    clips["video"] = video
    clips["start"] = (np.arange(frames) + 0.5) / FRAME_RATE - SLIDING_SECONDS / 2
    clips["end"] = clips["start"] + SLIDING_SECONDS
    return clips


class PhonemeBatches:
    """One rank's share of each batch. Ranks get equally many batches and no clip twice."""

    def __init__(
        self, data: Dataset, settings: TrainSettings, training: bool, rank: int = 0, ranks: int = 1
    ) -> None:
        self._view = ClipViewer(data, settings)
        self._clips = data.clips_of("train" if training else "val", with_silence=training)
        self._settings, self._silence = settings, data.silence
        self._training, self._rank, self._ranks = training, rank, ranks
        self._epoch = 0

    def __len__(self) -> int:
        return math.ceil(len(self._clips) / max(self._settings.batch_size, 2 * self._ranks))

    def __iter__(self) -> Iterator[tuple[Tensor, Tensor]]:
        rng = np.random.default_rng([self._settings.seed, self._epoch])
        self._epoch += 1
        clips = self._shuffled(rng) if self._training else self._clips
        augment = self._training and self._settings.augment
        for batch in np.array_split(clips, len(self)):
            share = batch[self._rank :: self._ranks]
            yield self._view(share, rng if augment else None), torch.tensor(share["label"].copy())

    def _shuffled(self, rng: np.random.Generator) -> Clips:
        """Some clips become a sliding window that falls anywhere on the phoneme."""
        clips = rng.permutation(self._clips)
        hidden = rng.random(len(clips)) < _HIDDEN_BOUNDARIES * self._settings.augment
        hidden |= clips["label"] == self._silence
        middle = rng.uniform(clips["start"], clips["end"])[hidden]
        clips["start"][hidden] = middle - SLIDING_SECONDS / 2
        clips["end"][hidden] = middle + SLIDING_SECONDS / 2
        return clips
