"""A taught model's folder: its own copy of each network, and a file of numbers for each take."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from lipscribe.errors import LipscribeError
from lipscribe.provenance import TRAINED_ON, write_trained_on
from lipscribe.reading import model_folder
from lipscribe.reading.model_folder import CARD, DESCRIPTION, DETECTOR, EMBEDDER, WEIGHTS, damaged
from lipscribe.reading.taught.movement import Movement
from lipscribe.reading.taught.phrases import Phrase
from lipscribe.storage.files import atomic, visible_entries, write_text
from lipscribe.video.landmarks import landmarker_weights
from lipscribe.video.model_files import YUNET

LANDMARKER, _TAKES = "landmarker.tflite", "takes"
# A take's numbers only mean something beside the networks that made them, so these never change.
_NETWORKS = (DETECTOR, LANDMARKER, EMBEDDER, WEIGHTS)
_CARD = """# Taught phrases

Reads one person's phrases from silent video: `lipscribe transcribe VIDEO --model THIS_FOLDER`.
`model.json` lists them. It holds measures of how the lips moved, and no picture.

It marks other speech as unreadable, but it can still show a phrase that looks like the one that was
said. Do not rely on it where a wrong word does harm.

It holds copies of lipscribe's base network, trained on GRID (Cooke, Barker, Cunningham and Shao
2006; CC BY 4.0), of YuNet (OpenCV Zoo) and of MediaPipe's face landmarker (Google; Apache 2.0).
"""


class Contents(NamedTuple):
    phrases: list[Phrase]
    # The number of each take's phrase, by the take's identity.
    takes: dict[str, int]


def read_contents(folder: Path) -> Contents:
    fields = model_folder.read_description(folder)
    try:
        contents = Contents([Phrase(**phrase) for phrase in fields["phrases"]], fields["takes"])
        if set(contents.takes.values()) != set(range(max(1, len(contents.phrases)))):
            raise damaged(folder / DESCRIPTION)
    except (KeyError, TypeError, AttributeError):
        raise damaged(folder / DESCRIPTION) from None
    return contents


def prepare(folder: Path) -> None:
    """Make it ready for takes. A taught model stays as it is, and anything else is refused."""
    if (folder / DESCRIPTION).exists() and model_folder.is_taught(folder):
        return
    ours = {*_NETWORKS, _TAKES, CARD, TRAINED_ON} if (folder / LANDMARKER).exists() else set()
    if folder.exists() and not (
        folder.is_dir() and {p.name for p in visible_entries(folder)} <= ours
    ):
        raise LipscribeError(
            f"{folder}: holds something else. Give a new folder, or a taught model."
        )
    landmarker, detector = landmarker_weights(), YUNET.find()
    with atomic(folder / LANDMARKER) as partial:
        partial.write_bytes(landmarker)
    shutil.copyfile(detector, folder / DETECTOR)
    for name in (EMBEDDER, WEIGHTS):
        shutil.copyfile(model_folder.BASE / name, folder / name)
    write_text(folder / CARD, _CARD)


def take_file(folder: Path, identity: str) -> Path:
    return folder / _TAKES / f"{identity}.safetensors"


def write_take(folder: Path, identity: str, take: Movement) -> None:
    with atomic(take_file(folder, identity)) as partial:
        partial.write_bytes(save({k: v.astype(np.float16) for k, v in take._asdict().items()}))


def read_take(folder: Path, identity: str) -> Movement:
    path = take_file(folder, identity)
    try:
        return Movement(**{k: v.astype(np.float32) for k, v in load(path.read_bytes()).items()})
    except (OSError, SafetensorError, TypeError):
        raise LipscribeError(f"{path}: missing or damaged. Delete it, and teach again.") from None


def write_contents(folder: Path, contents: Contents) -> None:
    """Until the description is replaced, the folder reads as it did."""
    write_trained_on(folder, contents.takes)
    fields = {"phrases": [phrase._asdict() for phrase in contents.phrases], "takes": contents.takes}
    model_folder.write_description(folder, {"kind": model_folder.TAUGHT} | fields, _NETWORKS)
    _keep_only(folder, list(contents.takes))


def _keep_only(folder: Path, identities: Sequence[str]) -> None:
    wanted = {take_file(folder, identity) for identity in identities}
    for file in set((folder / _TAKES).glob("*.safetensors")) - wanted:
        file.unlink()
