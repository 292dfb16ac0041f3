"""Sound as the listener hears it: four log-mel spectra for each frame of the picture."""

from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lipscribe.video.picture import FRAME_RATE
from lipscribe.video.sound import SAMPLE_RATE, Samples

# (frames, SPECTRA, BANDS)
Spectra = NDArray[np.float32]
SPECTRA, BANDS = 4, 40
# The power of a band in which there is no sound at all.
_LEAST_POWER = 100.0
FRAME_SAMPLES = SAMPLE_RATE // FRAME_RATE
_HOP, _WINDOW, _FFT = FRAME_SAMPLES // SPECTRA, 400, 512
MARGIN = (_WINDOW - _HOP) // 2
# More than the longest utterance.
_MOST_HELD = 24 * SAMPLE_RATE
_TAPER = np.hanning(_WINDOW).astype(np.float32)
_MELS, _MEL_STEP = np.linspace(np.log1p(60 / 700), np.log1p(7600 / 700), BANDS + 2, retstep=True)
_HERTZ = np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE)
# (frequencies, bands)
_FILTERS = (1 - abs(np.log1p(_HERTZ / 700)[:, None] - _MELS[1:-1]) / _MEL_STEP).clip(0).astype("f4")


def log_mel(samples: NDArray[np.float32]) -> Spectra:
    """Of whole frames along the last axis, with MARGIN more samples before and after them."""
    windows = sliding_window_view(samples, _WINDOW, axis=-1)[..., ::_HOP, :] * _TAPER
    spectra = np.fft.rfft(windows, _FFT)
    power = (spectra.real**2 + spectra.imag**2).reshape(-1, len(_HERTZ)) @ _FILTERS
    return np.log(power + _LEAST_POWER).reshape(*samples.shape[:-1], -1, SPECTRA, BANDS)


class Spectrogram:
    """Of sound as it arrives. What has not come, or has been forgotten, is silence."""

    def __init__(self, pieces: Iterable[NDArray] = ()) -> None:
        """`pieces` are drawn when they are needed; sound may also be added as it is heard."""
        self._pieces, self._samples, self._first = iter(pieces), np.zeros(0, np.int16), 0

    @property
    def end(self) -> int:
        """In samples."""
        return self._first + len(self._samples)

    def add(self, samples: Samples) -> None:
        """No more is kept than any reading can still want."""
        self._samples = np.concatenate([self._samples, samples])
        if (extra := len(self._samples) - _MOST_HELD) > 0:
            self._samples, self._first = self._samples[extra:], self._first + extra

    def skip(self, count: int) -> None:
        """So many samples were lost."""
        self._first += max(0, count - _MOST_HELD)
        self.add(np.zeros(min(count, _MOST_HELD), np.int16))

    def forget(self, frame: int) -> None:
        """All before this frame."""
        start = frame * FRAME_SAMPLES - _WINDOW
        while self.end < start and (piece := next(self._pieces, None)) is not None:
            self._first, self._samples = self.end, piece
        count = min(max(0, start - self._first), len(self._samples))
        self._samples, self._first = self._samples[count:], self._first + count

    def __call__(self, first: int, end: int) -> Spectra:
        start = first * FRAME_SAMPLES - MARGIN
        wanted = np.zeros((end - first) * FRAME_SAMPLES + 2 * MARGIN, np.float32)
        pieces, count = [self._samples], self.end
        while count < start + len(wanted) and (piece := next(self._pieces, None)) is not None:
            pieces.append(piece)
            count += len(piece)
        self._samples = np.concatenate(pieces)
        late = max(0, self._first - start)
        known = self._samples[max(0, start - self._first) :][: max(0, len(wanted) - late)]
        wanted[late : late + len(known)] = known
        return log_mel(wanted)
