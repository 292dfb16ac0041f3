"""Training the sentence reader: from scratch or from a model, and on from an interruption."""

import hashlib
import math
import shutil
from pathlib import Path
from typing import NamedTuple

import pytorch_lightning as pl
import torch

from lipscribe import layout
from lipscribe.clips.dataset import Dataset
from lipscribe.clips.frame_labels import frequent_words
from lipscribe.clips.worn import worn_frames
from lipscribe.errors import LipscribeError
from lipscribe.files import atomic, digest
from lipscribe.networks.sentence_reader import ReaderShape, SentenceReader
from lipscribe.networks.weights import WEIGHTS, load_weights
from lipscribe.reading.model_folder import read_info
from lipscribe.settings import ReaderSettings, Settings
from lipscribe.training.reader_module import ReaderModule
from lipscribe.training.trainer import Figures, OnEpoch, make_trainer

_MOST_EPOCHS, _SHORTEST_EPOCH = 20, 25
# Adapting takes smaller steps, to keep what the model knows.
_ADAPTING_RATE = 0.2


class TrainedReader(NamedTuple):
    network: SentenceReader
    history: list[Figures]


def new_reader(data: Dataset, settings: Settings) -> SentenceReader:
    """The network that training starts from."""
    chosen = settings.reader
    if chosen.start_from == layout.SCRATCH:
        size = chosen.channels, chosen.hidden, chosen.members
        shape = ReaderShape(*size, *frequent_words(data.videos("train")))
        return SentenceReader(shape, chosen.dropout)
    if chosen.start_from.resolve().is_relative_to(layout.READER.resolve()):
        raise LipscribeError(
            f"{chosen.start_from}: training writes its result here. Start from a copy of it."
        )
    info = read_info(chosen.start_from)
    if (info.region, info.detector) != (data.crops.region, data.crops.detector.name):
        raise LipscribeError(
            f"{chosen.start_from}: was trained on other crops. Set crop.region to the one it "
            f"used, and crop.detector to {info.detector}."
        )
    network = SentenceReader(ReaderShape(**info.shape), chosen.dropout)
    return load_weights(network, chosen.start_from / WEIGHTS).train()


def total_steps(data: Dataset, settings: ReaderSettings) -> int:
    if settings.steps:
        return settings.steps
    if data.corpus.synthetic:
        return 200
    minutes = sum(utterance.seconds for utterance in data.videos("train")) / 60
    if settings.start_from != layout.SCRATCH:
        return round(100 + 90 * minutes**0.75)
    return round(400 + 90 * minutes**0.75)


class _Checkpoints(pl.Callback):
    def __init__(self, path: Path) -> None:
        self._path = path

    def on_train_epoch_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        if trainer.is_global_zero:
            with atomic(self._path) as partial:
                trainer.save_checkpoint(partial)
        else:
            trainer.save_checkpoint(self._path)  # Every rank must call it; only the first writes.


def _checkpoint_path(data: Dataset, settings: Settings) -> Path:
    """Only the same data, settings and code may go on from a checkpoint."""
    code = [layout.PACKAGE / part for part in ("clips", "networks", "training")]
    contents = digest(*code, *settings.reader.start_from.glob(WEIGHTS))
    identity = repr((data.digest, settings.reader, settings.hardware, contents))
    return (
        layout.CACHE / "checkpoints" / f"{hashlib.sha256(identity.encode()).hexdigest()[:16]}.ckpt"
    )


def train_reader(
    data: Dataset, settings: Settings, on_epoch: OnEpoch | None = None, as_stage: bool = False
) -> TrainedReader:
    """As a stage, it shows progress and can be resumed."""
    pl.seed_everything(settings.reader.seed, verbose=False)
    network = new_reader(data, settings).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    steps = total_steps(data, settings.reader)
    epochs = min(_MOST_EPOCHS, math.ceil(steps / _SHORTEST_EPOCH))
    chosen = settings.reader
    if chosen.start_from != layout.SCRATCH:
        chosen = chosen.model_copy(update={"learning_rate": chosen.learning_rate * _ADAPTING_RATE})
    worn = worn_frames(data, settings.reader.seed)
    module = ReaderModule(network, data, worn, chosen, math.ceil(steps / epochs))
    if as_stage:
        saved = _checkpoint_path(data, settings)
        trainer = make_trainer(settings.hardware, epochs, on_epoch, "reader", _Checkpoints(saved))
        if saved.exists():
            print("Resuming the reader's interrupted training.")
        trainer.fit(module, ckpt_path=saved if saved.exists() else None, weights_only=True)
    else:
        make_trainer(settings.hardware, epochs, on_epoch).fit(module)
    return TrainedReader(network.cpu().eval(), module.history)


def forget_checkpoints() -> None:
    shutil.rmtree(layout.CACHE / "checkpoints", ignore_errors=True)
