"""Other people's small files: fetched once and checked by hash, unless a variable names a copy."""

import os
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from lipscribe.errors import LipscribeError


class ModelFile(NamedTuple):
    url: str
    checksum: str
    variable: str
    remedy: str

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    def find(self) -> Path:
        return Path(os.environ.get(self.variable) or self._fetched())

    def _fetched(self) -> Path:
        cache = user_cache_path("lipscribe")
        if found := next(cache.glob(f"*{self.name}"), None):
            return found
        from lipscribe.storage.downloads import DownloadFailed, download

        try:
            return download(self.url, cache / self.name, self.checksum)
        except DownloadFailed as error:
            raise LipscribeError(f"{error} {self.remedy}") from None


YUNET = ModelFile(
    "https://huggingface.co/opencv/face_detection_yunet/resolve/"
    "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310/face_detection_yunet_2023mar.onnx",
    "sha256:8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
    "LIPSCRIBE_YUNET",
    "Point LIPSCRIBE_YUNET at a copy. A project may also set crop.detector to haar, which needs "
    "no file.",
)
LANDMARKER = ModelFile(
    "https://storage.googleapis.com/mediapipe-models/face_landmarker/face_landmarker/float16/1/"
    "face_landmarker.task",
    "sha256:64184e229b263107bc2b804c6625db1341ff2bb731874b0bcc2fe6544e0bc9ff",
    "LIPSCRIBE_LANDMARKER",
    "Point LIPSCRIBE_LANDMARKER at a copy of face_landmarker.task.",
)
