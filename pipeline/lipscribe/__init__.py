"""Lip reading: from talking-face video to a trained model, and from silent video to text."""

import os
from typing import TYPE_CHECKING, Any

from lipscribe.errors import LipscribeError

if TYPE_CHECKING:
    from lipscribe.reading.reader import Reader

__all__ = ["LipscribeError", "Reader"]

# These libraries report usage unless told otherwise before they are imported.
for _switch in ("MLFLOW_DISABLE_TELEMETRY", "DVC_NO_ANALYTICS", "HF_HUB_DISABLE_TELEMETRY"):
    os.environ.setdefault(_switch, "true")


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `lipscribe --help` loads no decoder.
    if name == "Reader":
        from lipscribe.reading.reader import Reader

        return Reader
    raise AttributeError(f"module 'lipscribe' has no attribute {name!r}")
