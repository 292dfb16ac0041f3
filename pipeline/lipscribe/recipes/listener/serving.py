"""The listener alone as an MLflow pyfunc, from log-mel spectra to each phoneme's probability."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, Schema, TensorSpec

from lipscribe.phonetics.phonemes import UNITS
from lipscribe.reading.framewise.listener import Listener
from lipscribe.reading.framewise.synchrony import posteriors
from lipscribe.video.spectrogram import BANDS, SPECTRA

ABOUT = (
    "Names the phoneme in each 40 ms frame of one recording, given its four log-mel spectra. To "
    "read words with it, use the reader's model folder, which holds it, and `--sound`."
)
EXAMPLE = """import numpy as np

print(model.predict(np.zeros((25, 4, 40), np.float32)).idxmax(axis=1))"""


def signature(folder: Path) -> ModelSignature:
    spectra = TensorSpec(np.dtype(np.float32), [-1, SPECTRA, BANDS])
    return ModelSignature(Schema([spectra]), Schema([ColSpec("float", unit) for unit in UNITS]))


class _Model:
    def __init__(self, folder: str) -> None:
        self._listener = Listener(Path(folder))

    def predict(self, spectra: np.ndarray, params: Any = None) -> pd.DataFrame:
        return pd.DataFrame(posteriors(self._listener(spectra)), columns=UNITS)


_load_pyfunc = _Model
