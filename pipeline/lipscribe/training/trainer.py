"""What training any network has in common."""

import logging
import math
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import pytorch_lightning as pl
from lightning_fabric.plugins.environments import LightningEnvironment
from pytorch_lightning.utilities.exceptions import SIGTERMException
from torch.utils.data import DataLoader
from tqdm import tqdm

from lipscribe.errors import LipscribeError, Terminated
from lipscribe.files import atomic
from lipscribe.settings import HardwareSettings
from lipscribe.training.hardware import (
    accelerator_for,
    keep_freed_memory,
    keep_to_allowed_cores,
    precision_for,
)
from lipscribe.training.loading import Batches, as_tensors, loader

Figures = dict[str, float]
# Told each epoch's figures. It may raise, to stop the training.
OnEpoch = Callable[[int, Figures], None]


class Trained(NamedTuple):
    network: Any
    history: list[Figures]


class Diverged(LipscribeError):
    pass


class Learner(pl.LightningModule):
    """Keeps each epoch's figures. They are saved in checkpoints, so a resumed run has them all."""

    def __init__(self, hardware: HardwareSettings) -> None:
        super().__init__()
        self.hardware = hardware
        self.history: list[Figures] = []

    def loader(self, batches: Batches) -> DataLoader:
        return loader(batches, self.hardware, lambda: len(self.history))

    def on_before_batch_transfer(self, batch: Any, dataloader_idx: int) -> Any:
        return as_tensors(batch)

    def on_save_checkpoint(self, checkpoint: dict) -> None:
        checkpoint["history"] = self.history

    def on_load_checkpoint(self, checkpoint: dict) -> None:
        self.history = checkpoint["history"]

    def record(self, figures: Figures) -> None:
        if not all(map(math.isfinite, figures.values())):
            raise Diverged(
                f"training diverged in epoch {self.current_epoch + 1}. Lower learning_rate."
            )
        self.history.append({"epoch": self.current_epoch + 1} | figures)


class _Report(pl.Callback):
    def __init__(self, on_epoch: OnEpoch | None, progress: str | None) -> None:
        self._on_epoch, self._progress = on_epoch, progress
        self._told = 0

    def on_train_start(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        quiet = not (self._progress and trainer.is_global_zero)
        self._bar = tqdm(None, self._progress, trainer.max_epochs, unit="epoch", disable=quiet)
        self.on_validation_end(trainer, module)

    def on_validation_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        assert isinstance(module, Learner)
        for epoch in module.history[self._told :]:
            self._told += 1
            figures = {name: value for name, value in epoch.items() if name != "epoch"}
            self._bar.set_postfix({"val/loss": figures["val/loss"]}, refresh=False)
            self._bar.update()
            if self._on_epoch and trainer.is_global_zero:
                self._on_epoch(self._told, figures)

    def on_train_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        self._bar.close()


class _Checkpoints(pl.Callback):
    def __init__(self, path: Path) -> None:
        self._path = path

    def on_train_epoch_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        if trainer.is_global_zero:
            with atomic(self._path) as partial:
                trainer.save_checkpoint(partial)
        else:
            trainer.save_checkpoint(self._path)  # Every rank must call it; only the first writes.


def fit(
    module: Learner,
    epochs: int,
    on_epoch: OnEpoch | None = None,
    progress: str | None = None,
    checkpoint: Path | None = None,
) -> None:
    """Train. With a `checkpoint`, save it after each epoch, and go on from it if it is there."""
    # Lightning's banners and tips would bury the progress bar.
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
        warnings.filterwarnings("ignore", category=UserWarning, module=name)
    warnings.filterwarnings("ignore", ".*LeafSpec", module="pytorch_lightning")
    keep_freed_memory()
    keep_to_allowed_cores()
    hardware = module.hardware
    trainer = pl.Trainer(
        accelerator=accelerator_for(hardware),
        devices=hardware.devices,
        num_nodes=hardware.nodes,
        strategy="ddp" if hardware.ranks > 1 else "auto",
        plugins=[LightningEnvironment()],  # See cluster.py.
        precision=precision_for(hardware),
        max_epochs=epochs,
        callbacks=[
            _Report(on_epoch, progress),
            *([_Checkpoints(checkpoint)] if checkpoint else []),
        ],
        enable_checkpointing=False,
        logger=False,
        enable_progress_bar=False,
        enable_model_summary=False,
        num_sanity_val_steps=0,
        use_distributed_sampler=False,
    )
    saved = checkpoint if checkpoint and checkpoint.exists() else None
    if saved:
        print("Resuming an interrupted training.")
    try:
        trainer.fit(module, ckpt_path=saved, weights_only=True)
    except SIGTERMException:
        raise Terminated from None  # Lightning's own would end the program as if all were well.
