"""Batches for the sentence reader: spliced windows where there are times, else whole videos."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from lipscribe.clips.dataset import Dataset
from lipscribe.clips.frame_labels import TICKS_PER_SECOND, Labeller
from lipscribe.clips.splicing import Piece, Splicer, follow
from lipscribe.clips.utterances import Utterance
from lipscribe.clips.views import frames_at, plain_view, random_view
from lipscribe.phonetics.phonemes import UNITS
from lipscribe.settings import ReaderSettings
from lipscribe.video.picture import FRAME_RATE, Grey

WINDOW = 32
UNLABELLED = -100
_SPEED_CHANGE = 0.15
# A jump of more frames than this is a seam, and is faded across.
_SEAM = 3
# In frames: how far a video without times rocks, and the most silence put before it.
_ROCK, _LEAD_IN = 3, 24
# The shares of clips that are left unspliced, frozen, not blended in time, and worn.
_UNSPLICED, _STILL, _JUDDER, _WORN = 0.12, 0.03, 0.25, 0.2


class SentenceBatch(NamedTuple):
    video: Tensor  # (batch, time, height, width)
    labels: Tensor  # (batch, time, 3), or UNLABELLED inside a video without times
    phonemes: Tensor  # every clip's phonemes, end to end, for CTC
    phoneme_counts: Tensor


class _Clip(NamedTuple):
    positions: NDArray[np.float64]  # in the crop store
    labels: NDArray[np.int16]
    phonemes: list[int]


class _Videos:
    """Turns moments in videos into positions in the store, and labels."""

    def __init__(self, data: Dataset, utterances: Sequence[Utterance], labeller: Labeller) -> None:
        self.utterances, self._margin = utterances, data.crops.region.margin
        self._places = np.array([data.crops.places[u.id] for u in utterances]).reshape(-1, 2)
        ticks = [labeller(utterance) for utterance in utterances]
        self._first_tick = np.cumsum([0, *map(len, ticks)])
        self._ticks = np.concatenate([np.zeros((0, 3), np.int16), *ticks])

    def clip(
        self, pieces: Sequence[Piece], times: NDArray[np.float64], judder: bool = False
    ) -> _Clip:
        videos, times = follow(pieces, times)
        first, stop = self._places[videos].T
        wanted, last = times * FRAME_RATE - 0.5, stop - first - 1
        frames = np.clip(wanted, 0, last)
        frames = frames.round() if judder else frames
        ticks = ((frames + 0.5) * TICKS_PER_SECOND / FRAME_RATE).astype(int)
        labels = self._ticks[self._first_tick[videos] + ticks]
        utterance = self.utterances[videos[0]]
        if not utterance.phoneme_times:
            said = [UNITS.index(phoneme) for phoneme in utterance.phonemes]
            # Beyond its ends the video rocks over its outer frames, in silence. Otherwise CTC
            # learns to put phonemes at a video's edges, which a live stream does not have.
            rocking = abs((wanted - frames + _ROCK) % (2 * _ROCK) - _ROCK)
            frames = np.clip(frames + np.sign(frames - wanted) * rocking, 0, last)
            labels[(wanted >= 0) & (wanted <= last)] = UNLABELLED
            return _Clip(first + frames, labels, said)
        changes = np.diff(labels, axis=0, prepend=-1).any(axis=1) & (labels[:, 0] > 0)
        return _Clip(first + frames, labels, labels[changes, 0].tolist())

    def batch(
        self,
        clips: Sequence[_Clip],
        sources: Sequence[Grey],
        size: tuple[int, int],
        rng: np.random.Generator | None = None,
    ) -> SentenceBatch:
        positions = np.stack([clip.positions for clip in clips])
        video = torch.stack(list(map(frames_at, sources, positions)))
        for clip, frame in np.argwhere(abs(np.diff(positions)) > _SEAM):
            either_side = video[clip, frame : frame + 2]
            either_side.lerp_(either_side.flip(0), 1 / 3)
        framing = self._margin, size
        return SentenceBatch(
            random_view(video, *framing, rng) if rng else plain_view(video, *framing),
            torch.from_numpy(np.stack([clip.labels for clip in clips])).long(),
            torch.tensor([unit for clip in clips for unit in clip.phonemes], dtype=torch.long),
            torch.tensor([len(clip.phonemes) for clip in clips]),
        )


def _clock(frames: int) -> NDArray[np.float64]:
    return (np.arange(frames) + 0.5) / FRAME_RATE


def whole_videos(
    data: Dataset, labeller: Labeller, size: tuple[int, int]
) -> Iterator[SentenceBatch]:
    """The validation videos, as they are."""
    videos = _Videos(data, data.videos("val"), labeller)
    for video, utterance in enumerate(videos.utterances):
        clock = _clock(round(utterance.seconds * FRAME_RATE))
        clip = videos.clip([Piece(-np.inf, video, 0)], clock, judder=True)
        yield videos.batch([clip], [data.crops.frames], size)


class TrainingBatches:
    """The same seed gives the same batches, so that a resumed training goes on as it would have."""

    def __init__(
        self,
        data: Dataset,
        worn: Grey,
        settings: ReaderSettings,
        labeller: Labeller,
        size: tuple[int, int],
    ) -> None:
        training = data.videos("train")
        self._timed = _Videos(data, [u for u in training if u.phoneme_times], labeller)
        self._untimed = _Videos(data, [u for u in training if not u.phoneme_times], labeller)
        self._splicer = Splicer(self._timed.utterances, settings.splice)
        self._timed_share = len(self._timed.utterances) / len(training)
        self._clean, self._worn = data.crops.frames, worn
        self._count, self._size = settings.batch_size, size

    def draw(self, rng: np.random.Generator) -> SentenceBatch:
        if rng.random() < self._timed_share:
            videos, clips = self._timed, [self._window(rng) for _ in range(self._count)]
        else:
            videos, clips = self._untimed, self._whole(rng)
        clips = [self._perhaps_still(clip, rng) for clip in clips]
        sources = [self._worn if rng.random() < _WORN else self._clean for _ in clips]
        return videos.batch(clips, sources, self._size, rng)

    def _window(self, rng: np.random.Generator) -> _Clip:
        video = int(rng.integers(len(self._timed.utterances)))
        utterance = self._timed.utterances[video]
        if utterance.word_times and rng.random() > _UNSPLICED:
            pieces = self._splicer.around_a_word(utterance.speaker, rng)
        else:
            pieces = [Piece(-np.inf, video, rng.uniform(0, utterance.seconds))]
        times = _clock(WINDOW) - rng.uniform(0.35, 0.75) * WINDOW / FRAME_RATE
        return self._timed.clip(pieces, times * _speed(rng), rng.random() < _JUDDER)

    def _whole(self, rng: np.random.Generator) -> list[_Clip]:
        """As many videos as fill the same number of frames as a batch of windows."""
        chosen: list[tuple[int, float]] = []
        frames = 0
        while len(chosen) * frames < self._count * WINDOW:
            video, speed = int(rng.integers(len(self._untimed.utterances))), _speed(rng)
            chosen.append((video, speed))
            seconds = self._untimed.utterances[video].seconds
            frames = max(frames, math.ceil(seconds / speed * FRAME_RATE))
        clips, frames = [], frames + _LEAD_IN
        for video, speed in chosen:
            spare = frames / FRAME_RATE * speed - self._untimed.utterances[video].seconds
            pieces = [Piece(-np.inf, video, -rng.random() * spare)]
            clips.append(self._untimed.clip(pieces, _clock(frames) * speed, rng.random() < _JUDDER))
        return clips

    @staticmethod
    def _perhaps_still(clip: _Clip, rng: np.random.Generator) -> _Clip:
        """A face that does not move says nothing, even with its mouth open."""
        if rng.random() > _STILL:
            return clip
        frozen = np.full_like(clip.positions, rng.choice(clip.positions))
        return _Clip(frozen, np.minimum(clip.labels, 0), [])


def _speed(rng: np.random.Generator) -> float:
    return math.exp(rng.uniform(-_SPEED_CHANGE, _SPEED_CHANGE))
