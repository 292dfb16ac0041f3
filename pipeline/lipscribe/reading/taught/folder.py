"""A taught model's folder: its own copy of each network, and a file of numbers for each take."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
import numpy as np
from filelock import FileLock
from safetensors import SafetensorError
from safetensors.numpy import load, save

from lipscribe.errors import LipscribeError
from lipscribe.files import atomic, digest, visible_entries, write_text
from lipscribe.phonetics.typed import phrase_key, plain_text
from lipscribe.provenance import TRAINED_ON, write_trained_on
from lipscribe.reading import model_folder
from lipscribe.reading.confidence import Confidence
from lipscribe.reading.model_folder import (
    CARD,
    DESCRIPTION,
    DETECTOR,
    EMBEDDER,
    NETWORK,
    WEIGHTS,
    Damaged,
    damaged,
    decoding,
)
from lipscribe.reading.taught.features import MatchFeatures
from lipscribe.reading.taught.format_3 import is_reordered
from lipscribe.reading.taught.movement import Movement
from lipscribe.reading.taught.phrases import Phrase, Phrases
from lipscribe.reading.taught.review import Review
from lipscribe.reading.taught.space import Space
from lipscribe.storage.backups import Backup, home_of
from lipscribe.storage.privacy import private_folder
from lipscribe.video.mesh import landmarker_weights
from lipscribe.video.model_files import YUNET

LANDMARKER, _TAKES = "landmarker.tflite", "takes"
# A take's numbers only mean something beside the networks that made them, so these never change.
_NETWORKS = (DETECTOR, LANDMARKER, EMBEDDER, WEIGHTS)
CONFIDENCE = Path(__file__).with_name("confidence.json")
_CARD = """# Taught phrases

Reads one person's phrases from silent video: `lipscribe transcribe VIDEO --model THIS_FOLDER`.
`model.json` lists them. It holds measures of how the lips moved, and no picture.

It marks other speech as unreadable, but it can still show a phrase that looks like the one that was
said. Do not rely on it where a wrong word does harm.

It holds copies of lipscribe's base network, trained on GRID (Cooke, Barker, Cunningham and Shao
2006; CC BY 4.0), of YuNet (OpenCV Zoo) and of MediaPipe's face landmarker (Google; Apache 2.0).
"""


def usual_confidence() -> Confidence:
    """What `benchmarks/fit_taught.py` fitted."""
    return msgspec.json.decode(CONFIDENCE.read_bytes(), type=Confidence)


class Contents(NamedTuple):
    phrases: list[Phrase]
    # The number of each take's phrase, by the take's identity.
    takes: dict[str, int]
    confidence: Confidence

    @classmethod
    def of(cls, labels: Mapping[str, str]) -> "Contents":
        """From each take's phrase as it is written. The last spelling of a phrase counts."""
        written = {phrase_key(name): name for name in labels.values()}
        numbers = {key: number for number, key in enumerate(written)}
        takes = {take: numbers[phrase_key(name)] for take, name in labels.items()}
        phrases = [Phrase(plain_text(name), name) for name in written.values()]
        return cls(phrases, takes, usual_confidence())

    @property
    def labels(self) -> dict[str, str]:
        return {take: self.phrases[number].written for take, number in self.takes.items()}


class _StoredPhrase(msgspec.Struct):
    written: Annotated[str, msgspec.Meta(pattern=r"\S")]
    # Each take's checksum, by its identity. Format 3 lists the takes apart from the phrases.
    takes: dict[Annotated[str, msgspec.Meta(pattern=r"^[\w@.-]+$")], str] = {}


class _Described(NamedTuple):
    contents: Contents
    checksums: dict[str, str]
    limits_of_format_3: list[float]


def _described(folder: Path) -> _Described:
    header, fields = model_folder.read_description(folder)
    with decoding(folder / DESCRIPTION):
        stored = msgspec.convert(fields["phrases"], list[_StoredPhrase])
        if header.version == 3:
            takes, confidence = msgspec.convert(fields["takes"], dict[str, int]), usual_confidence()
            limits = msgspec.convert([own["limit"] for own in fields["phrases"]], list[float])
        else:
            takes = {take: number for number, own in enumerate(stored) for take in own.takes}
            confidence, limits = msgspec.convert(fields["confidence"], Confidence), []
    has_known_features = confidence.features <= set(MatchFeatures._fields)
    if set(takes.values()) != set(range(len(stored))) or not has_known_features:
        raise damaged(folder / DESCRIPTION)
    checksums = {_name_of(take): own.takes[take] for own in stored for take in own.takes}
    phrases = [Phrase(plain_text(own.written), own.written) for own in stored]
    return _Described(Contents(phrases, takes, confidence), header.checksums | checksums, limits)


def listed_contents(folder: Path) -> Contents:
    """What model.json says, which is quick to read. Nothing is checked against it."""
    return _described(folder).contents


def read_contents(folder: Path) -> Contents:
    contents, checksums, limits = _described(folder)
    model_folder.verify(folder, checksums, _NETWORKS)
    if limits and is_reordered(limits, *_labelled_takes(folder, contents)):
        raise damaged(folder / DESCRIPTION)
    return contents


def _labelled_takes(folder: Path, contents: Contents) -> tuple[list[int], list[Movement]]:
    return list(contents.takes.values()), [read_take(folder, take) for take in contents.takes]


def review_of(folder: Path, contents: Contents) -> Review:
    labels, takes = _labelled_takes(folder, contents)
    return Review(list(map(Space(takes), takes)), np.array(labels))


def phrases_of(folder: Path, contents: Contents) -> Phrases:
    return Phrases(contents.phrases, *_labelled_takes(folder, contents), contents.confidence)


def prepare(folder: Path) -> Path | None:
    """Make it ready for takes. A taught model stays as it is, and anything else is refused.
    A damaged one is started afresh; this gives where it is then kept."""
    if not _holds_taught(folder):
        if folder.exists() and not (folder.is_dir() and not visible_entries(folder)):
            raise LipscribeError(
                f"{folder}: holds something else. Give a new folder, or a taught model."
            )
        return _start(folder)
    with locked(private_folder(folder)):
        with suppress(Damaged):
            if (folder / DESCRIPTION).exists():
                read_contents(folder)
                return None
        return _start(folder, Backup(home_of(folder)))


def locked(folder: Path) -> FileLock:
    """Held while takes come and go, when the folder would look damaged."""
    return FileLock(folder / ".lock")


def _holds_taught(folder: Path) -> bool:
    """Also if its description is damaged, or was never written."""
    has_landmarker = (folder / LANDMARKER).exists()
    if not (folder / DESCRIPTION).exists():
        ours = {*_NETWORKS, NETWORK, _TAKES, CARD, TRAINED_ON}
        return has_landmarker and {entry.name for entry in visible_entries(folder)} <= ours
    try:
        return model_folder.is_taught(folder)
    except Damaged:
        return has_landmarker


def _start(folder: Path, backup: Backup | None = None) -> Path | None:
    landmarker, detector, kept = landmarker_weights(), YUNET.find(), None
    if backup:
        kept = backup.copy(folder)
        backup.tell(f"{folder} was damaged, and is taught afresh. What it held")
    with atomic(private_folder(folder) / LANDMARKER) as partial_file:
        partial_file.write_bytes(landmarker)
    shutil.copyfile(detector, folder / DETECTOR)
    for name in (EMBEDDER, NETWORK, WEIGHTS):
        shutil.copyfile(model_folder.BASE / name, folder / name)
    write_text(folder / CARD, _CARD)
    write_contents(folder, Contents.of({}))
    for measures in (folder / _TAKES).glob("*.safetensors"):
        measures.unlink()
    return kept


def _name_of(identity: str) -> str:
    return f"{_TAKES}/{identity}.safetensors"


def take_file(folder: Path, identity: str) -> Path:
    return folder / _name_of(identity)


def write_take(folder: Path, identity: str, take: Movement) -> None:
    with atomic(take_file(folder, identity)) as file:
        file.write_bytes(save({k: v.astype(np.float16) for k, v in take._asdict().items()}))


def read_take(folder: Path, identity: str) -> Movement:
    path = take_file(folder, identity)
    try:
        return Movement(**{k: v.astype(np.float32) for k, v in load(path.read_bytes()).items()})
    except (OSError, SafetensorError, TypeError):
        raise damaged(path) from None


def write_contents(folder: Path, contents: Contents) -> None:
    """Until the description is replaced, the folder reads as it did."""
    stored = [_StoredPhrase(phrase.written) for phrase in contents.phrases]
    for identity, number in contents.takes.items():
        stored[number].takes[identity] = digest(take_file(folder, identity))
    write_trained_on(folder, contents.takes)
    fields = {"kind": model_folder.TAUGHT, "phrases": stored, "confidence": contents.confidence}
    networks = [name for name in (*_NETWORKS, NETWORK) if (folder / name).exists()]
    model_folder.write_description(folder, msgspec.to_builtins(fields), networks)
