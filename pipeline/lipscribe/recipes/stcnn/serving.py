"""The phoneme classifier as an MLflow pyfunc, from clips to each phoneme's probability."""

from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import pandas as pd
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, Schema, TensorSpec

from lipscribe.files import read_json

NETWORK, DESCRIPTION = "stcnn.onnx", "stcnn.json"
ABOUT = (
    "Names the phoneme in each clip of grey crops, shaped as the signature says. The result has a "
    "column of probabilities for each phoneme, and SIL for silence."
)
EXAMPLE = """import numpy as np

clips = np.zeros((1, *model.metadata.get_input_schema().inputs[0].shape[1:]), np.float32)
print(model.predict(clips).idxmax(axis=1))"""


def signature(folder: Path) -> ModelSignature:
    about = read_json(folder / DESCRIPTION)
    clips = TensorSpec(np.dtype(np.float32), [-1, *about["shape"]])
    return ModelSignature(Schema([clips]), Schema([ColSpec("float", c) for c in about["classes"]]))


class _Model:
    def __init__(self, folder: str) -> None:
        self._classes = read_json(Path(folder, DESCRIPTION))["classes"]
        self._session = onnxruntime.InferenceSession(Path(folder, NETWORK).read_bytes())

    def predict(self, clips: np.ndarray, params: Any = None) -> pd.DataFrame:
        return pd.DataFrame(self._session.run(None, {"clips": clips})[0], columns=self._classes)


_load_pyfunc = _Model
