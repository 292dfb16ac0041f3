"""The noise that the listener is trained and validated under."""

from itertools import cycle, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lipscribe.data.dataset import Dataset, Part
from lipscribe.data.sounds import SoundStore
from lipscribe.recipes.listener.recorded_noise import recorded_noise
from lipscribe.recipes.listener.voices import LENGTH, Wave, in_another_room, respeeded, vocoded
from lipscribe.sampling import spread_over
from lipscribe.video.sound import LOUDNESS_STEP, loudness

BABBLE = 6
_MADE_VOICES, _MOST_VOICES = 400, 8


def heard_in(data: Dataset, sounds: SoundStore, part: Part) -> NDArray[np.bool_]:
    return data.is_in(part) & np.array([name in sounds.videos for name in data.tables.ids])


def samples_of(data: Dataset, sounds: SoundStore, video: int) -> NDArray[np.int16]:
    return sounds.frames(data.first_frames[video], data.tables.videos["frames"][video])


def spoken(samples: NDArray) -> Wave:
    """Without the silence at its ends."""
    levels = loudness(samples)
    loud = np.flatnonzero(levels >= levels.max() / 6) * LOUDNESS_STEP
    return samples[loud[0] : loud[-1] + LOUDNESS_STEP].astype(np.float32)


class Noise:
    """Made from the voices of one part of the corpus, and taken from a `folder` if there is one."""

    def __init__(
        self, data: Dataset, sounds: SoundStore, part: Part, folder: Path | None = None
    ) -> None:
        videos, rng = heard_in(data, sounds, part).nonzero()[0], np.random.default_rng(0)
        chosen = spread_over(videos, _MADE_VOICES).tolist()
        pieces = [spoken(samples_of(data, sounds, video))[: 2 * LENGTH] for video in chosen]
        speech = np.concatenate([piece / piece.std() for piece in pieces])
        count = min(_MADE_VOICES, 4 * len(chosen) + 20)
        makers = islice(cycle([vocoded, respeeded]), count)
        made = [in_another_room(make(speech, rng), rng) for make in makers]
        voices, self._stationary = map(np.concatenate, zip(*made, strict=True))
        self._banks = [voices, recorded_noise(folder)] if folder else [voices]

    def voices(self, count: int, length: int, rng: np.random.Generator) -> Wave:
        bank = self._banks[rng.integers(len(self._banks))]
        return np.sum([_stretch(bank, length, rng) for _ in range(count)], axis=0)

    def any_kind(self, length: int, rng: np.random.Generator) -> Wave:
        """Stationary noise, one rival, or babble."""
        if (kind := rng.random()) < 0.15:
            return _stretch(self._stationary, length, rng)
        return self.voices(
            1 if kind < 0.55 else int(rng.integers(2, _MOST_VOICES + 1)), length, rng
        )


def _stretch(bank: Wave, length: int, rng: np.random.Generator) -> Wave:
    first = rng.integers(max(1, len(bank) - length))
    return bank[first : first + length] if length <= len(bank) else np.resize(bank, length)


def under(noise: Wave, level: float, snr: float) -> Wave:
    """The noise, so many decibels below speech of this level."""
    return noise * np.float32(level / max(noise.std(), 1e-3) / 10 ** (snr / 20))


def in_babble(samples: NDArray, noise: Noise, snr: float, seed: int) -> Wave:
    """One whole video's sound, the same each time."""
    babble = noise.voices(BABBLE, len(samples), np.random.default_rng(seed))
    return samples + under(babble, spoken(samples).std(), snr)
