"""A model folder as an MLflow pyfunc, from videos to text."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, Schema

from lipscribe.errors import LipscribeError
from lipscribe.reading.reader import Reader

ABOUT = (
    "Reads silent video. Each row of the input has a `video`, which is a path, or `content`, which "
    "is a video file's bytes. `text` has the words that were read, and `caption` also marks "
    "what was unreadable."
)
EXAMPLE = 'print(model.predict({"video": ["talk.mp4"]}))'


def signature(folder: Path) -> ModelSignature:
    inputs = [ColSpec("string", "video", False), ColSpec("binary", "content", False)]
    outputs = [ColSpec("string", "text"), ColSpec("string", "caption")]
    return ModelSignature(Schema(list(inputs)), Schema(list(outputs)))


class _Model:
    def __init__(self, folder: str) -> None:
        self._reader = Reader.load(folder)

    def predict(self, rows: pd.DataFrame | dict, params: Any = None) -> pd.DataFrame:
        rows = pd.DataFrame(rows)
        # With optional columns, MLflow makes one row of a dictionary of lists.
        rows = rows.explode(list(rows.columns))
        try:
            return pd.DataFrame(
                map(self._read, rows.to_dict("records")), columns=["text", "caption"]
            )
        except LipscribeError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None

    def _read(self, row: dict) -> tuple[str, str]:
        with TemporaryDirectory() as scratch:
            video = row.get("video")
            if isinstance(row.get("content"), bytes | bytearray):
                (video := Path(scratch, "content")).write_bytes(row["content"])
            elif not isinstance(video, str):
                raise LipscribeError("A row has neither `video` nor `content`. Give one.")
            transcript = self._reader.transcribe(video)
        return transcript.text, str(transcript)


_load_pyfunc = _Model
