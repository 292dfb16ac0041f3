"""Other people's voices, made from the corpus's own, so that one speaker is enough to train on."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lipscribe.video.sound import SAMPLE_RATE

Wave = NDArray[np.float32]
# The samples of each made voice: two seconds.
LENGTH = 1 << 15

_WINDOW, _HOP, _SYLLABLE = 512, 128, SAMPLE_RATE // 5
_TAPER = np.hanning(_WINDOW + 1)[:-1]
_HERTZ = np.fft.rfftfreq(_WINDOW, 1 / SAMPLE_RATE)
# Cepstral coefficients below the period of a 400 Hz voice hold the formants and not the pitch.
_FORMANT_COEFFICIENTS = 32
# From a deep man's voice to a high woman's: the pitch in hertz, and the formants and the pace as
# multiples of the speaker's own.
_PITCH, _FORMANTS, _PACE = (85, 260), (0.92, 1.28), (0.7, 1.25)
# A tape's speed raises pitch and formants together.
_TAPE_SPEED = (0.85, 1.9)
# How far another microphone and room change the tone, in nats.
_OTHER_TONE = 0.5
_MELS = np.log1p(np.fft.rfftfreq(LENGTH, 1 / SAMPLE_RATE) / 700)
_KNOTS = np.linspace(0, _MELS[-1], 12)


def _between(limits: tuple[float, float], rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(*np.log(limits))))


def _places(speech: Wave, count: int, step: float, rng: np.random.Generator) -> NDArray:
    """Half go backwards, which still sounds like speech, but has none of the words to be learnt."""
    places = rng.integers(len(speech)) + rng.choice([-1, 1]) * step * np.arange(count)
    return places % (len(speech) - _WINDOW)


def interpolated(samples: NDArray, places: NDArray) -> NDArray:
    before, share = places.astype(int), places % 1
    return samples[before] * (1 - share) + samples[before + 1] * share


def respeeded(speech: Wave, rng: np.random.Generator) -> NDArray:
    return interpolated(speech, _places(speech, LENGTH, _between(_TAPE_SPEED, rng), rng))


def vocoded(speech: Wave, rng: np.random.Generator) -> NDArray:
    places = _places(speech, LENGTH // _HOP, _HOP * _between(_PACE, rng), rng).astype(int)
    return _resynthesised(sliding_window_view(speech, _WINDOW)[places], rng)


def in_another_voice(speech: Wave, rng: np.random.Generator) -> Wave:
    """The same words at the same times."""
    voice = _resynthesised(_windows(speech), rng)[: len(speech)]
    return (voice * speech.std() / max(voice.std(), 1e-6)).astype(np.float32)


def _resynthesised(windows: NDArray, rng: np.random.Generator) -> NDArray:
    """The windows' formants, moved, on a source with another pitch and melody."""
    formants, length = _envelopes(np.fft.rfft(windows * _TAPER)), len(windows) * _HOP
    is_low = _HERTZ < 1000
    is_voiced = formants[:, is_low].mean(1) > 2 * formants[:, ~is_low].mean(1)
    moved = (np.arange(len(_HERTZ)) / _between(_FORMANTS, rng)).clip(max=len(_HERTZ) - 1)
    breath = np.where(is_voiced[:, None], (_HERTZ / rng.uniform(3000, 8000)).clip(max=1) ** 2, 1)
    pulses, hiss = (
        np.fft.rfft(_windows(wave) * _TAPER)
        for wave in (_pulses(length, rng), rng.standard_normal(length))
    )
    source = np.sqrt(1 - breath**2) * pulses + breath * hiss
    return _overlapped(source * formants[:, moved.round().astype(int)])


def _envelopes(spectra: NDArray) -> NDArray:
    cepstra = np.fft.irfft(np.log(abs(spectra) + 1e-4))
    cepstra[:, _FORMANT_COEFFICIENTS : 1 - _FORMANT_COEFFICIENTS] = 0
    return np.exp(np.fft.rfft(cepstra).real)


def _pulses(length: int, rng: np.random.Generator) -> NDArray:
    """The harmonics of a pitch that takes a new turn at about each syllable."""
    turns = _between(_PITCH, rng) * np.exp(
        rng.normal(0, rng.uniform(0.05, 0.18), length // _SYLLABLE + 2)
    )
    pitch = np.interp(np.linspace(0, len(turns) - 1, length), range(len(turns)), turns)
    phase = np.pi * np.cumsum(pitch) / SAMPLE_RATE
    harmonics = SAMPLE_RATE // 2 // turns.max()
    pulses = np.sin((2 * harmonics + 1) * phase) / np.sin(phase) - 1
    return pulses / pulses.std()


def _windows(wave: NDArray) -> NDArray:
    return sliding_window_view(np.pad(wave, (0, _WINDOW - 1), "wrap"), _WINDOW)[::_HOP]


def _overlapped(spectra: NDArray) -> NDArray:
    hops = (np.fft.irfft(spectra) * _TAPER).reshape(len(spectra), -1, _HOP)
    return np.sum([np.roll(hops[:, n], n, axis=0) for n in range(hops.shape[1])], axis=0).ravel()


def _tone_of(spectrum: NDArray) -> NDArray:
    """Its level around each knot, as a logarithm."""
    nearest = np.round(_MELS / _KNOTS[1]).astype(int)
    return np.log(np.bincount(nearest, abs(spectrum) ** 2) / np.bincount(nearest) + 1e-6) / 2


def in_another_room(voice: NDArray, rng: np.random.Generator) -> tuple[Wave, Wave]:
    """The voice with another tone, and stationary noise that has that tone."""
    # A corpus's voices share a tone, which other people's need not have.
    own = _tone_of(np.fft.rfft(voice))
    treble_loss = rng.uniform(0, 1.5) * (_KNOTS - rng.uniform(0, 0.8)).clip(0)
    bass_loss = 4 * (rng.uniform(0, 0.5) - _KNOTS).clip(0)
    change = rng.random() ** 0.5 * (-treble_loss - bass_loss - own)
    change += rng.normal(0, _OTHER_TONE, len(_KNOTS))
    voice = _filtered(voice, change, LENGTH)
    noise = _filtered(rng.standard_normal(LENGTH), (own + change) * rng.random(), LENGTH)
    voice, noise = voice / voice.std(), noise / noise.std()
    return voice + np.float32(10 ** rng.uniform(-2, -0.4)) * noise, noise


def _filtered(sound: NDArray, gains: NDArray, size: int) -> Wave:
    """Along the last axis, by gains in nats at each knot."""
    mels = np.log1p(np.fft.rfftfreq(size, 1 / SAMPLE_RATE) / 700)
    spectrum = np.fft.rfft(sound, size) * np.exp(np.interp(mels, _KNOTS, gains)).astype("f4")
    return np.fft.irfft(spectrum)[..., : sound.shape[-1]].astype(np.float32)


def with_another_tone(frames: NDArray, rng: np.random.Generator) -> Wave:
    return _filtered(frames, rng.normal(0, _OTHER_TONE, len(_KNOTS)), frames.shape[-1])


def through_another_microphone(sound: Wave, rng: np.random.Generator) -> Wave:
    """Voices in one room share a tone, and a telephone or a codec cuts off their treble."""
    gains = rng.normal(0, 0.36, len(_KNOTS)).cumsum() - 8 * (_KNOTS - rng.uniform(1.6, 3.2)).clip(0)
    return _filtered(sound, gains, 1 << (len(sound) - 1).bit_length())
