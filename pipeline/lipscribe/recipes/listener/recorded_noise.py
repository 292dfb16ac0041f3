"""Noise from a folder of the user's, such as MUSAN."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from lipscribe.errors import LipscribeError
from lipscribe.files import files_under
from lipscribe.recipes.listener.voices import LENGTH, Wave
from lipscribe.sampling import spread_over
from lipscribe.video.decode import VIDEO_SUFFIXES
from lipscribe.video.sound import sound_pieces

_SUFFIXES = VIDEO_SUFFIXES | {".flac", ".m4a", ".mp3", ".ogg", ".opus", ".wav"}
# About an hour in all, from the first minute of each file, however large the folder is.
_MOST_STRETCHES, _MOST_FILES, _MOST_PIECES = 1600, 400, 1500


def _stretches(file: Path) -> Iterator[Wave]:
    """Each at the same level. Pauses are left out, as they would be raised to it."""
    samples = np.concatenate([np.zeros(0, np.int16), *islice(sound_pieces(file), _MOST_PIECES)])
    if len(samples) and samples.std():
        count = max(1, len(samples) // LENGTH)
        for stretch in np.resize(samples, (count, LENGTH)).astype(np.float32):
            if stretch.std() > samples.std() / 4:
                yield stretch / stretch.std()


def recorded_noise(folder: Path) -> Wave:
    files = [file for file in files_under(folder) if file.suffix.lower() in _SUFFIXES]
    files = spread_over(files, _MOST_FILES)
    found = [s for file in files for s in islice(_stretches(file), _MOST_STRETCHES // len(files))]
    if not found:
        raise LipscribeError(
            f"{folder}: has no sound in it. Set listener.noise to a folder of recordings, such "
            "as WAV or FLAC files, or to null."
        )
    return np.concatenate(found)
