"""Noise from the corpus's own voices, each made into another person's in another room."""

import numpy as np
from numpy.typing import NDArray

from lipscribe.data.dataset import Dataset, Part
from lipscribe.data.sounds import SoundStore
from lipscribe.video.sound import LOUDNESS_STEP, SAMPLE_RATE, loudness

Wave = NDArray[np.float32]
BABBLE = 6
_STRETCH, _STRETCHES, _MOST_VOICES = 1 << 15, 400, 8
# How much faster, and so higher, another voice is; and how far its tone changes, in nats.
_SLOWEST, _FASTEST, _OTHER_TONE = 0.85, 1.9, 0.5
_MELS = np.log1p(np.fft.rfftfreq(_STRETCH, 1 / SAMPLE_RATE) / 700)
_KNOTS = np.linspace(0, _MELS[-1], 12)


def heard_in(data: Dataset, sounds: SoundStore, part: Part) -> NDArray[np.bool_]:
    return data.is_in(part) & np.array([name in sounds.videos for name in data.tables.ids])


def samples_of(data: Dataset, sounds: SoundStore, video: int) -> NDArray[np.int16]:
    return sounds.frames(data.first_frames[video], data.tables.videos["frames"][video])


def spoken(samples: NDArray) -> Wave:
    """Without the silence at its ends."""
    levels = loudness(samples)
    loud = np.flatnonzero(levels >= levels.max() / 6) * LOUDNESS_STEP
    return samples[loud[0] : loud[-1] + LOUDNESS_STEP].astype(np.float32)


def _tone_of(spectrum: NDArray) -> NDArray:
    """Its level around each knot, as a logarithm."""
    nearest = np.round(_MELS / _KNOTS[1]).astype(int)
    return np.log(np.bincount(nearest, abs(spectrum) ** 2) / np.bincount(nearest) + 1e-6) / 2


def _other_voice(speech: Wave, rng: np.random.Generator) -> tuple[Wave, Wave]:
    """The voice, and a steady rush with its tone."""
    # Backwards, it still sounds like speech, but has none of the words to be learnt.
    speed = np.exp(rng.uniform(np.log(_SLOWEST), np.log(_FASTEST))) * rng.choice([-1, 1])
    places = (rng.integers(len(speech)) + speed * np.arange(_STRETCH)) % (len(speech) - 1)
    before, share = places.astype(int), places % 1
    spectrum = np.fft.rfft(speech[before] * (1 - share) + speech[before + 1] * share)
    # A corpus's voices share a tone, which other people's need not have.
    own = _tone_of(spectrum)
    usual = -rng.uniform(0, 1.5) * (_KNOTS - rng.uniform(0, 0.8)).clip(0) - 4 * (
        rng.uniform(0, 0.5) - _KNOTS
    ).clip(0)
    change = rng.random() ** 0.5 * (usual - own) + rng.normal(0, _OTHER_TONE, len(_KNOTS))
    voice = np.fft.irfft(spectrum * np.exp(np.interp(_MELS, _KNOTS, change)))
    white = np.fft.rfft(rng.standard_normal(_STRETCH))
    rush = np.fft.irfft(white * np.exp(np.interp(_MELS, _KNOTS, (own + change) * rng.random())))
    voice, rush = voice / voice.std(), rush / rush.std()
    return (voice + 10 ** rng.uniform(-2, -0.4) * rush).astype("f4"), rush.astype("f4")


class Noise:
    def __init__(self, data: Dataset, sounds: SoundStore, part: Part) -> None:
        videos, rng = heard_in(data, sounds, part).nonzero()[0], np.random.default_rng(0)
        chosen = videos[:: len(videos) // _STRETCHES + 1]
        pieces = [spoken(samples_of(data, sounds, video))[: 2 * _STRETCH] for video in chosen]
        speech = np.concatenate([piece / piece.std() for piece in pieces])
        made = [_other_voice(speech, rng) for _ in range(min(_STRETCHES, 4 * len(chosen) + 20))]
        self._voices, self._rushes = map(np.concatenate, zip(*made, strict=True))

    def voices(self, count: int, length: int, rng: np.random.Generator) -> Wave:
        return np.sum([_stretch(self._voices, length, rng) for _ in range(count)], axis=0)

    def any_kind(self, length: int, rng: np.random.Generator) -> Wave:
        """A steady rush, one rival, or babble."""
        if (kind := rng.random()) < 0.15:
            return _stretch(self._rushes, length, rng)
        return self.voices(
            1 if kind < 0.55 else int(rng.integers(2, _MOST_VOICES + 1)), length, rng
        )


def _stretch(bank: Wave, length: int, rng: np.random.Generator) -> Wave:
    first = rng.integers(max(1, len(bank) - length))
    return bank[first : first + length] if length <= len(bank) else np.resize(bank, length)


def under(noise: Wave, level: float, snr: float) -> Wave:
    """The noise, so many decibels below speech of this level."""
    return noise * np.float32(level / noise.std() / 10 ** (snr / 20))


def in_babble(samples: NDArray, noise: Noise, snr: float, seed: int) -> Wave:
    """One whole video's sound, the same each time."""
    babble = noise.voices(BABBLE, len(samples), np.random.default_rng(seed))
    return samples + under(babble, spoken(samples).std(), snr)
