"""What training either network has in common."""

import ctypes
import logging
import math
import platform
import warnings
from collections.abc import Callable

import pytorch_lightning as pl
import torch
from tqdm import tqdm

from lipscribe.errors import LipscribeError
from lipscribe.settings import HardwareSettings

Figures = dict[str, float]
# Told each epoch's figures. It may raise, to stop the training.
OnEpoch = Callable[[int, Figures], None]


class Diverged(LipscribeError):
    pass


class Learner(pl.LightningModule):
    """Keeps each epoch's figures. They are saved in checkpoints, so a resumed run has them all."""

    def __init__(self) -> None:
        super().__init__()
        self.history: list[Figures] = []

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


def has_fast_bfloat16(accelerator: str) -> bool:
    if accelerator != "cpu" and torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu._is_avx512_bf16_supported())


def keep_freed_memory() -> None:
    """glibc hands large blocks back after each step; faulting them in again is slow."""
    if platform.libc_ver()[0] == "glibc":
        for trim_or_mmap_threshold in (-1, -3):
            ctypes.CDLL(None).mallopt(trim_or_mmap_threshold, 1 << 30)


def make_trainer(
    hardware: HardwareSettings,
    epochs: int,
    on_epoch: OnEpoch | None = None,
    progress: str | None = None,
    checkpoints: pl.Callback | None = None,
) -> pl.Trainer:
    # Lightning's banners and tips would bury the progress bar.
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", module="pytorch_lightning")
    gpus = torch.accelerator.device_count() if torch.accelerator.is_available() else 0
    if hardware.accelerator == "gpu" and hardware.devices > gpus:
        raise LipscribeError(
            f"params.yaml: hardware: there are {gpus} GPUs. Ask for fewer, or for cpu."
        )
    keep_freed_memory()
    precision = hardware.precision
    if precision == "auto":
        precision = "bf16-mixed" if has_fast_bfloat16(hardware.accelerator) else "32-true"
    return pl.Trainer(
        accelerator=hardware.accelerator,
        devices=hardware.devices,
        strategy="ddp" if hardware.devices > 1 else "auto",
        precision=precision,
        max_epochs=epochs,
        callbacks=[_Report(on_epoch, progress), *filter(None, [checkpoints])],
        enable_checkpointing=False,
        logger=False,
        enable_progress_bar=False,
        enable_model_summary=False,
        num_sanity_val_steps=0,
        use_distributed_sampler=False,
    )
