"""The training crops again, worn by heavy compression, as users' videos often are."""

from tempfile import TemporaryFile

import numpy as np

from lipscribe import layout
from lipscribe.clips.dataset import Dataset
from lipscribe.video.compression import compressed
from lipscribe.video.picture import Grey

_LIGHTEST, _HEAVIEST = 27, 36


def worn_frames(data: Dataset, seed: int) -> Grey:
    """Laid out like the crop store, in a temporary file. Other videos' places are empty."""
    rng, frames = np.random.default_rng(seed), data.crops.frames
    layout.CACHE.mkdir(parents=True, exist_ok=True)
    with TemporaryFile(dir=layout.CACHE) as file:
        for name in data.split.train:
            file.seek(data.crops.places[name][0] * frames[0].nbytes)
            crf = int(rng.integers(_LIGHTEST, _HEAVIEST, endpoint=True))
            file.write(compressed(data.crops[name], crf).tobytes())
        file.truncate(frames.nbytes)
        return np.asarray(np.memmap(file, np.uint8, "r", shape=frames.shape))
