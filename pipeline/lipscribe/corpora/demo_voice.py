"""A synthetic voice for the demo: each phoneme is a buzz or a hiss through three resonances."""

import av
import numpy as np
from av.container import OutputContainer
from numpy.typing import NDArray

from lipscribe.phonetics.spans import Span
from lipscribe.video.sound import SAMPLE_RATE

_VOICELESS = frozenset("P T K F TH S SH CH HH".split())
_LEVEL, _HISS, _BANDWIDTH = 4000, 30, 90
# The default coder of FFmpeg 9.1 can loop for ever on quiet sound at 16 kHz.
AAC_OPTIONS = {"aac_coder": "twoloop"}


def _said(phoneme: str, samples: int, pitch: float, rng: np.random.Generator) -> NDArray:
    own = np.random.default_rng(list(phoneme.encode()))
    resonances = own.uniform([250, 1000, 2400], [900, 2300, 5000]) * rng.normal(1, 0.03, 3)
    source = rng.normal(0, 1, samples)
    if phoneme not in _VOICELESS:
        source = np.arange(samples) * pitch / SAMPLE_RATE % 1 + 0.05 * source - 0.5
    distances = np.fft.rfftfreq(samples, 1 / SAMPLE_RATE)[:, None] - resonances
    sound = np.fft.irfft(
        np.fft.rfft(source) * (1 / (1 + (distances / _BANDWIDTH) ** 2)).sum(1), samples
    )
    return _LEVEL * sound / sound.std() * np.hanning(samples) ** 0.3


def add_voice(media: OutputContainer, phonemes: list[Span], end: float, pitch: float) -> None:
    rng = np.random.default_rng(round(end * SAMPLE_RATE))
    samples = rng.normal(0, _HISS, round(end * SAMPLE_RATE))
    for label, *times in phonemes:
        first, last = (round(time * SAMPLE_RATE) for time in times)
        samples[first:last] += _said(label, last - first, pitch, rng)
    stream = media.add_stream("aac", SAMPLE_RATE, AAC_OPTIONS, layout="mono")
    frame = av.AudioFrame.from_ndarray(samples.astype(np.int16)[None], "s16", "mono")
    frame.sample_rate, frame.pts = SAMPLE_RATE, 0
    media.mux([*stream.encode(frame), *stream.encode()])
