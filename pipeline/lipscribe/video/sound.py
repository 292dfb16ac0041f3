"""A recording's sound: mono, 16 kHz, on the pictures' clock, and in constant memory."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from lipscribe.video.media import MAX_SECONDS, Clock, check_training_length, frames_in, opened
from lipscribe.video.picture import Seconds

Samples = NDArray[np.int16]
SAMPLE_RATE = 16000
# A timestamp that is further off than this marks a gap or an overlap, and not rounding.
_SLACK: Seconds = 0.03
LOUDNESS_STEP = SAMPLE_RATE // 50


class _Mixer:
    """The channels' mean, unless that cancels them out, as when one is wired backwards."""

    def __init__(self) -> None:
        self._energy: NDArray | float = 0.0

    def __call__(self, channels: NDArray) -> Samples:
        options = np.vstack([channels.mean(0), channels])
        self._energy = energy = self._energy + (options**2).sum(1)
        chosen = options[0 if energy[0] >= energy.max() / 10 else energy.argmax()]
        return (chosen * 32768).clip(-32768, 32767).astype(np.int16)


def _timed_pieces(path: Path) -> Iterator[tuple[Samples, Seconds]]:
    """Each piece, and how far the file's clock then lies ahead of the count of samples."""
    with opened(path) as media:
        stream = media.streams.best("audio")
        if stream is None or stream.codec_context is None:
            return
        clock, end, counted = Clock(media), 0.0, 0.0
        frames = frames_in(media, stream)
        for (layout, *_), alike in groupby(
            frames, lambda f: (f.layout.name, f.sample_rate, f.format.name)
        ):
            resampler = av.AudioResampler("fltp", layout, SAMPLE_RATE, SAMPLE_RATE // 25)
            mix = _Mixer()
            for frame in alike:
                start, length = clock(frame, end), frame.samples / frame.sample_rate
                lead, end, counted = start - counted, start + length, counted + length
                frame.pts = None
                yield from ((mix(out.to_ndarray()), lead) for out in resampler.resample(frame))
            yield from ((mix(out.to_ndarray()), lead) for out in resampler.resample(None))


def has_sound_track(path: Path) -> bool:
    if path.is_dir():
        return False
    with opened(path) as media:
        return bool(media.streams.audio)


def sound_pieces(path: Path) -> Iterator[Samples]:
    """Of the default track. What is missing is silence, and what overlaps is dropped."""
    added, slack = 0, 0.0
    for samples, lead in _timed_pieces(path) if not path.is_dir() else ():
        owed = round(min(lead, MAX_SECONDS) * SAMPLE_RATE) - added
        if abs(owed) > slack * SAMPLE_RATE:
            for done in range(0, owed, SAMPLE_RATE):
                yield np.zeros(min(SAMPLE_RATE, owed - done), np.int16)
            added += max(owed, -len(samples))
            samples = samples[max(0, -owed) :]
        slack = _SLACK
        yield samples


def sound(path: Path) -> Samples | None:
    """All of a short recording's, or None where nobody speaks."""
    pieces, count = [np.zeros(0, np.int16)], 0
    for piece in sound_pieces(path):
        pieces.append(piece)
        check_training_length(path, (count := count + len(piece)) / SAMPLE_RATE)
    samples = np.concatenate(pieces)
    return samples if has_speech(samples) else None


def sound_windows(path: Path, spans: Iterable[tuple[Seconds, Seconds]]) -> Iterator[Samples]:
    """The sound of each span, which must be in the order of their starts."""
    pieces, held, first = sound_pieces(path), np.zeros(0, np.int16), 0
    for start, end in ((round(a * SAMPLE_RATE), round(b * SAMPLE_RATE)) for a, b in spans):
        parts, count = [held], len(held)
        while first + count < end and (piece := next(pieces, None)) is not None:
            if first + count <= start:
                parts, first, count = [], first + count, 0
            parts.append(piece)
            count += len(piece)
        held = np.concatenate(parts)
        passed = min(max(0, start - first), len(held))
        held, first = held[passed:], first + passed
        yield held[: end - first]


def loudness(samples: Samples) -> NDArray[np.float64]:
    whole = len(samples) // LOUDNESS_STEP * LOUDNESS_STEP
    return samples[:whole].reshape(-1, LOUDNESS_STEP).std(axis=1)


def has_speech(samples: Samples) -> bool:
    """Speech swells and fades. Hum does not, and words aligned to it would get false times."""
    levels = loudness(samples)
    quiet, loud = np.percentile(levels, [25, 97]) if len(levels) else (0, 0)
    return bool(loud > max(20, 2.5 * quiet))
