"""Running a network of a model folder."""

from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray


class OnnxNetwork:
    """One may serve several threads."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # The network is small; other cores do better decoding.
        options.log_severity_level = 3
        onnxruntime.disable_telemetry_events()  # In case it was imported before lipscribe.
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        self._input = self._session.get_inputs()[0].name

    def __call__(self, frames: NDArray) -> NDArray[np.float32]:
        return self._session.run(None, {self._input: frames})[0]
