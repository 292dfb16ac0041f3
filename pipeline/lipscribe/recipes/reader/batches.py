"""Batches for the sentence reader: spliced windows where there are times, else whole videos."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from lipscribe.data.compressed import CompressedCrops
from lipscribe.data.dataset import Dataset
from lipscribe.data.views import Jitter, frames_at, plain_view, random_view
from lipscribe.recipes.reader.clips import Clip, ClipCutter
from lipscribe.recipes.reader.labels import HIDDEN, label_table
from lipscribe.recipes.reader.network import SentenceReader
from lipscribe.recipes.reader.settings import ReaderSettings
from lipscribe.recipes.reader.splicing import Piece
from lipscribe.recipes.reader.windows import VideoDraws, Windows, clock, random_speed
from lipscribe.video.picture import FRAME_RATE

# A jump of more frames than this is a seam, and is faded across.
_SEAM = 3
# The most frames of silence that are put around a video without times.
_LEAD_IN = 24
_MOST_VALIDATION_VIDEOS = 200


class SentenceBatch(NamedTuple):
    inputs: Tensor  # (batch, time, height, width), or spectra
    labels: Tensor  # (batch, time, 3)
    phonemes: Tensor  # every clip's phonemes, end to end, for CTC
    phoneme_counts: Tensor

    @classmethod
    def of(cls, inputs: Tensor, clips: Sequence[Clip]) -> "SentenceBatch":
        said = [clip.phonemes for clip in clips]
        return cls(
            inputs,
            torch.from_numpy(np.stack([clip.labels for clip in clips])).long(),
            torch.tensor([unit for phonemes in said for unit in phonemes], dtype=torch.long),
            torch.tensor(list(map(len, said))),
        )


def cutter(data: Dataset, network: SentenceReader) -> ClipCutter:
    shape = network.shape
    return ClipCutter(data, label_table(data.tables.sounds, shape.word_units, shape.words))


def whole_clip(data: Dataset, cut: ClipCutter, video: int) -> Clip:
    return cut([Piece(-np.inf, video, 0)], clock(data.tables.videos[video]["frames"]), blend=False)


class ValidationBatches:
    """One whole video at a time, as it is, for each member."""

    def __init__(self, data: Dataset, network: SentenceReader) -> None:
        self._data, self._cut = data, cutter(data, network)
        self._size, self._members = network.size, network.shape.members
        videos = data.numbers("val")
        self._videos = videos[:: math.ceil(len(videos) / _MOST_VALIDATION_VIDEOS)]

    def __len__(self) -> int:
        return len(self._videos)

    def __getitem__(self, epoch_and_step: tuple[int, int]) -> list[SentenceBatch]:
        video, crops = self._videos[epoch_and_step[1]], self._data.crops
        clip = whole_clip(self._data, self._cut, video)
        frames = frames_at(crops.frames, clip.positions[None])
        batch = SentenceBatch.of(plain_view(frames, crops.region.margin, self._size), [clip])
        return [batch] * self._members


class TrainingBatches:
    """A batch for each member. A resumed training gets those that it would have got."""

    def __init__(
        self,
        data: Dataset,
        network: SentenceReader,
        settings: ReaderSettings,
        steps: int,
        rank: int,
    ) -> None:
        settings = settings.for_speakers(data.speakers("train"), data.speakers("val"))
        if data.has_lip_times and data.split.by == "take":
            # Its phrases are all that will be said, and its times are too rough to cut them by.
            settings = settings.model_copy(update={"splice": 0, "reorder": 0})
        self._data, self._settings, self._steps, self._rank = data, settings, steps, rank
        self._size, self._members = network.size, network.shape.members
        self._cut, self._compressed = cutter(data, network), CompressedCrops(data)
        self._videos, training = data.tables.videos, data.is_in("train")
        timed = training & self._videos["is_timed"]
        self._window = Windows(data, timed, self._cut, settings)
        self._draw_untimed = VideoDraws(data, training & ~timed, settings.speaker_power)

    def __len__(self) -> int:
        return self._steps

    def __getitem__(self, epoch_and_step: tuple[int, int]) -> list[SentenceBatch]:
        rng = np.random.default_rng([self._settings.seed, *epoch_and_step, self._rank])
        return [self._draw(rng) for _ in range(self._members)]

    def _draw(self, rng: np.random.Generator) -> SentenceBatch:
        chosen = self._settings
        if rng.uniform(-self._window.draw_video.weight, self._draw_untimed.weight) < 0:
            clips = [self._window(rng, chosen.judder) for _ in range(chosen.batch_size)]
        else:
            clips = self._whole_videos(rng)
        clips = [clip.paused(rng) if rng.random() < chosen.paused else clip for clip in clips]
        clips = [clip.still(rng) if rng.random() < chosen.still else clip for clip in clips]
        video = torch.stack([self._frames(clip, rng) for clip in clips])
        for frames, clip in zip(video, clips, strict=True):
            if rng.random() < chosen.occluded:
                _occlude(frames, clip.labels, rng)
        jitter = Jitter(chosen.shift, chosen.zoom, chosen.tilt, chosen.variety or 0)
        margin = self._data.crops.region.margin
        return SentenceBatch.of(random_view(video, margin, self._size, jitter, rng), clips)

    def _frames(self, clip: Clip, rng: np.random.Generator) -> Tensor:
        source = self._data.crops.frames
        if rng.random() < self._settings.compressed:
            source = self._compressed.with_videos(np.unique(clip.videos))
        frames = frames_at(source, clip.positions)
        for seam in np.flatnonzero(abs(np.diff(clip.positions)) > _SEAM):
            either_side = frames[seam : seam + 2]
            either_side.lerp_(either_side.flip(0), 1 / 3)
        return frames

    def _whole_videos(self, rng: np.random.Generator) -> list[Clip]:
        """As many videos as fill the same number of frames as a batch of windows."""
        chosen, drawn, longest = self._settings, list[tuple[int, float]](), 0
        while len(drawn) * longest < chosen.batch_size * chosen.window:
            video, speed = self._draw_untimed(rng), random_speed(chosen, rng)
            drawn.append((video, speed))
            longest = max(longest, math.ceil(self._videos[video]["frames"] / speed))
        clips, times = [], clock(longest + _LEAD_IN)
        for video, speed in drawn:
            spare = (len(times) * speed - self._videos[video]["frames"]) / FRAME_RATE
            pieces = [Piece(-np.inf, video, -rng.random() * spare)]
            clips.append(self._cut(pieces, times * speed, blend=rng.random() > chosen.judder))
        return clips


def _occlude(frames: Tensor, labels: NDArray[np.int16], rng: np.random.Generator) -> None:
    """Something passes before the mouth. What is said behind it cannot be known."""
    count, height, width = frames.shape
    first = rng.integers(count - 2)
    hidden = slice(first, first + rng.integers(2, 16))
    top, bottom, left, right = rng.uniform(-0.15, 0.25, 4).clip(0)
    rows = slice(round(top * height), round((1 - bottom) * height))
    columns = slice(round(left / 2 * width), round((1 - right / 2) * width))
    shades = frames.mean().item() + rng.normal(0, 25) + rng.normal(0, rng.uniform(0, 15), (4, 4))
    cover = torch.nn.functional.interpolate(
        torch.from_numpy(shades)[None, None], (height, width), mode="bilinear"
    )
    frames[hidden, rows, columns] = cover[0, 0, rows, columns].float()
    labels[hidden] = HIDDEN
