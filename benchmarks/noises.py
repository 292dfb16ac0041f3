"""Noise that training never heard, mixed into a recording's waveform."""

import numpy as np

from lipscribe.video.sound import SAMPLE_RATE, loudness, sound


class Noises:
    def __init__(self, voices, seed=0):
        """`voices` is a folder of other people's videos."""
        heard = map(sound, sorted(voices.glob("*/*.mp4"))[::3])
        self._voices = [_speech(samples) for samples in heard if samples is not None]
        self._rng = np.random.default_rng(seed)

    def rival(self, length):
        chosen = self._rng.choice(len(self._voices), 4)
        return np.resize(np.concatenate([self._voices[n] for n in chosen]), length)

    def babble(self, length):
        return sum(np.roll(self.rival(length), self._rng.integers(length)) for _ in range(6))

    def fan(self, length):
        """Pink noise, and a motor's hum."""
        hertz = np.fft.rfftfreq(length, 1 / SAMPLE_RATE)
        rush = np.fft.irfft(
            np.fft.rfft(self._rng.normal(size=length)) / np.sqrt(hertz + 50), length
        )
        return rush / rush.std() + 0.5 * np.sin(2 * np.pi * 120 * np.arange(length) / SAMPLE_RATE)

    def music(self, length):
        """Plucked chords, four a second."""
        times, notes = np.arange(SAMPLE_RATE // 4) / SAMPLE_RATE, []
        for _ in range(length // len(times) + 1):
            pitches = 110 * 2 ** (self._rng.integers(36, size=(3, 1, 1)) / 12)
            overtones = np.arange(1, 8)[:, None]
            chord = (np.sin(2 * np.pi * pitches * overtones * times) / overtones).sum((0, 1))
            notes.append(chord * np.exp(-5 * times))
        return np.concatenate(notes)[:length]


def _speech(samples):
    loud = np.flatnonzero(loudness(samples) > loudness(samples).max() / 6) * (SAMPLE_RATE // 50)
    return samples[loud[0] : loud[-1]] / samples[loud[0] : loud[-1]].std()


def mixed(samples, noise, snr, span):
    """`snr` is over `span`, the seconds in which the words are said."""
    speech = samples[max(0, round(span[0] * SAMPLE_RATE)) : round(span[1] * SAMPLE_RATE)].std()
    total = samples + noise * speech / noise.std() / 10 ** (snr / 20)
    return (total * min(1, 32000 / abs(total).max())).astype(np.int16)


def delayed(samples, seconds):
    count = round(seconds * SAMPLE_RATE)
    return np.pad(samples, (max(0, count), 0))[max(0, -count) :]
