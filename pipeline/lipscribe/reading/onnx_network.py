"""Running a network of a model folder."""

from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from lipscribe.threads import allowed_cores

_CPU, _GPU = "CPUExecutionProvider", "CUDAExecutionProvider"


def _options(threads: int) -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 3
    onnxruntime.disable_telemetry_events()  # In case it was imported before lipscribe.
    return options


class OnnxNetwork:
    """A small one, so it leaves the other cores to decoding. One may serve several threads."""

    def __init__(self, path: Path) -> None:
        self._session = onnxruntime.InferenceSession(path, _options(1), [_CPU])
        self._input = self._session.get_inputs()[0].name

    def __call__(self, frames: NDArray) -> NDArray[np.float32]:
        return self._session.run(None, {self._input: frames})[0]


class LargeNetwork:
    """It runs on a GPU if ONNX Runtime has one, and else on all cores."""

    def __init__(self, path: Path, runs_often: bool = True) -> None:
        options = _options(allowed_cores(physical=True))
        # Laying the weights out anew takes as long as it saves in a dozen runs.
        options.add_session_config_entry("session.disable_prepacking", "0" if runs_often else "1")
        # Or its threads would go on spinning while the next network needs the cores.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.enable_mem_pattern = False  # No two runs have the same shapes.
        # TF32, which CUDA would use, keeps ten bits of each number, and may change a hypothesis.
        gpu = [(_GPU, {"use_tf32": "0"})] if _GPU in onnxruntime.get_available_providers() else []
        self._session = onnxruntime.InferenceSession(path, options, [*gpu, _CPU])
        self._inputs = [value.name for value in self._session.get_inputs()]

    def __call__(self, *inputs: NDArray) -> list[NDArray[np.float32]]:
        """Inputs beyond those that it uses are left out."""
        return self._session.run(None, dict(zip(self._inputs, inputs, strict=False)))
