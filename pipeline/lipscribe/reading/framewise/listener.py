"""The listener in a model folder: sound in, scores for the reader's units out."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lipscribe.files import read_json
from lipscribe.reading.model_folder import damaged
from lipscribe.reading.onnx_network import OnnxNetwork
from lipscribe.video.spectrogram import Spectra

NETWORK, DESCRIPTION = "listener.onnx", "listener.json"


class Listener:
    def __init__(self, folder: Path, units: Sequence[str] | None = None) -> None:
        """A phoneme of a word that it has no unit for is heard as the plain phoneme."""
        try:
            about = read_json(folder / DESCRIPTION)
            self.past, self.ahead = int(about["past"]), int(about["ahead"])
            own = {name: column for column, name in enumerate(about["units"])}
            self.units = list(units or own)
            self._columns = [own.get(name, own[name.rpartition("/")[2]]) for name in self.units]
        except (OSError, ValueError, KeyError, TypeError):
            raise damaged(folder / DESCRIPTION) from None
        self._network = OnnxNetwork(folder / NETWORK)

    def __call__(self, spectra: Spectra) -> NDArray[np.float32]:
        return self._network(spectra)[:, self._columns]
