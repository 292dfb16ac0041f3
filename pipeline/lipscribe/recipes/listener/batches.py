"""Batches for the listener: the reader's spliced windows, heard under noise."""

import math

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lipscribe.data.dataset import Dataset
from lipscribe.data.sounds import SoundStore
from lipscribe.recipes.listener.noise import Noise, heard_in, in_babble, samples_of, spoken, under
from lipscribe.recipes.listener.settings import ListenerSettings
from lipscribe.recipes.listener.voices import (
    Wave,
    in_another_voice,
    interpolated,
    through_another_microphone,
    with_another_tone,
)
from lipscribe.recipes.reader.batches import SentenceBatch, cutter, whole_clip
from lipscribe.recipes.reader.clips import Clip
from lipscribe.recipes.reader.labels import HIDDEN
from lipscribe.recipes.reader.network import SentenceReader
from lipscribe.recipes.reader.windows import Windows
from lipscribe.video.spectrogram import BANDS, FRAME_SAMPLES, MARGIN, Spectrogram, log_mel

_MOST_VALIDATION_VIDEOS, _SPAN = 40, FRAME_SAMPLES + 2 * MARGIN
# How far another microphone changes the tone, in nats, and the level, as a logarithm.
_TONE, _GAIN = 0.15, (-3.0, 0.5)
_OTHER_PITCH = (0.85, 1.35)
_TILTS = np.cos(np.outer(np.arange(1, 4), np.linspace(0, np.pi, BANDS))).astype(np.float32)


class ValidationBatches:
    """Whole videos, in babble as loud as the speech."""

    def __init__(self, data: Dataset, sounds: SoundStore, network: SentenceReader) -> None:
        self._data, self._sounds, self._members = data, sounds, network.shape.members
        self._cut, self._noise = cutter(data, network), Noise(data, sounds, "val")
        videos = heard_in(data, sounds, "val").nonzero()[0]
        self._videos = videos[:: math.ceil(len(videos) / _MOST_VALIDATION_VIDEOS)]

    def __len__(self) -> int:
        return len(self._videos)

    def __getitem__(self, epoch_and_step: tuple[int, int]) -> list[SentenceBatch]:
        video = self._videos[epoch_and_step[1]]
        clip = whole_clip(self._data, self._cut, video)
        heard = in_babble(samples_of(self._data, self._sounds, video), self._noise, 0, video)
        spectra = torch.from_numpy(Spectrogram([heard])(0, len(clip.labels)))
        return [SentenceBatch.of(spectra[None], [clip])] * self._members


class TrainingBatches:
    def __init__(
        self,
        data: Dataset,
        sounds: SoundStore,
        network: SentenceReader,
        settings: ListenerSettings,
        steps: int,
        rank: int,
    ) -> None:
        self._sounds, self._settings, self._steps, self._rank = sounds, settings, steps, rank
        self._data, self._levels = data, dict[int, float]()
        self._members = network.shape.members
        self._noise = Noise(data, sounds, "train", settings.recordings(data.project))
        self._window = Windows(
            data, heard_in(data, sounds, "train"), cutter(data, network), settings
        )

    def __len__(self) -> int:
        return self._steps

    def __getitem__(self, epoch_and_step: tuple[int, int]) -> list[SentenceBatch]:
        """The members share a batch, which takes as long to make as to learn from."""
        rng = np.random.default_rng([self._settings.seed, *epoch_and_step, self._rank])
        clips = [self._window(rng) for _ in range(self._settings.batch_size)]
        spectra = log_mel(np.array([self._heard(clip, rng) for clip in clips]))[:, :, 0]
        spectra += rng.normal(0, _TONE, (len(clips), 1, 1, len(_TILTS))).astype("f4") @ _TILTS
        return [SentenceBatch.of(torch.from_numpy(spectra), clips)] * self._members

    def _level(self, video: int) -> float:
        if video not in self._levels:
            self._levels[video] = float(spoken(samples_of(self._data, self._sounds, video)).std())
        return self._levels[video]

    def _heard(self, clip: Clip, rng: np.random.Generator) -> NDArray[np.float32]:
        """(frames, samples). Each frame has its own margins, so another speed leaves no seam."""
        chosen, frames = self._settings, len(clip.labels)
        spans = sliding_window_view(self._sounds.samples, _SPAN)
        firsts = (clip.positions * FRAME_SAMPLES - MARGIN).clip(0, len(spans) - 1).astype(int)
        heard = spans[firsts].astype(np.float32)
        if rng.random() < chosen.other_voice:
            heard = self._in_a_strangers_voice(firsts, rng)
        elif rng.random() > chosen.clean:
            noise = self._noise.any_kind(frames * FRAME_SAMPLES + 2 * MARGIN, rng)
            noise = through_another_microphone(noise, rng)
            snr = rng.uniform(chosen.least_snr, chosen.most_snr)
            noise = under(noise, self._level(clip.videos[frames // 2]), snr)
            heard += sliding_window_view(noise, _SPAN)[::FRAME_SAMPLES]
        if rng.random() < chosen.dropped:
            first = max(0, int(rng.integers(-frames // 2, frames - 2)))
            lost = slice(first, first + rng.integers(2, 2 * frames))
            heard[lost], clip.labels[lost] = 0, HIDDEN
        return heard * np.float32(np.exp(rng.uniform(*_GAIN)))

    def _in_a_strangers_voice(self, firsts: NDArray, rng: np.random.Generator) -> Wave:
        """A voice that is alone is to be understood, whoever's it is. Half are vocoded, and in the
        others each frame is played faster or slower, which moves the pitch and the formants."""
        samples, offsets = self._sounds.samples, np.arange(_SPAN)
        if rng.random() < 0.5:
            speech = samples[firsts[:, None] + offsets[MARGIN:-MARGIN]].ravel().astype(np.float32)
            voice = np.pad(in_another_voice(speech, rng), MARGIN)
            return with_another_tone(sliding_window_view(voice, _SPAN)[::FRAME_SAMPLES], rng)
        steps = (offsets - _SPAN / 2) * np.exp(rng.uniform(*np.log(_OTHER_PITCH)))
        places = (firsts[:, None] + _SPAN / 2 + steps).clip(0, len(samples) - 2)
        return with_another_tone(interpolated(samples, places), rng)
