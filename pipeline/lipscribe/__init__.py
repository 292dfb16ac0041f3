"""Lip reading: from talking-face video to a trained model, and from silent video to text."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from lipscribe.errors import LipscribeError

if TYPE_CHECKING:
    from lipscribe.layout import Project
    from lipscribe.reading.reader import Reader
    from lipscribe.scoring import evaluate
    from lipscribe.teaching import teach

__version__ = "0.4.0"
__all__ = ["LipscribeError", "Project", "Reader", "__version__", "evaluate", "teach"]

# These libraries report usage unless told otherwise before they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
for _switch in ("MLFLOW_DISABLE_TELEMETRY", "DVC_NO_ANALYTICS", "HF_HUB_DISABLE_TELEMETRY"):
    os.environ.setdefault(_switch, "true")

# Imported on first use, so that `lipscribe --help` loads no decoder.
_HOMES = {
    "Project": "layout",
    "Reader": "reading.reader",
    "evaluate": "scoring",
    "teach": "teaching",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"lipscribe.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'lipscribe' has no attribute {name!r}")
