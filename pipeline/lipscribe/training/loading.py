"""Feeding batches to the trainer, from worker processes where there are cores to spare."""

import os
from collections.abc import Callable, Iterator
from typing import Any, Protocol

import cv2
import torch
from torch.utils.data import DataLoader

from lipscribe.settings import HardwareSettings
from lipscribe.training.hardware import accelerator_for

_MOST_WORKERS = 12


class Batches(Protocol):
    """A batch depends on its epoch and step alone, whichever process makes it."""

    def __len__(self) -> int:
        """The steps in an epoch."""

    def __getitem__(self, epoch_and_step: tuple[int, int]) -> Any: ...


class _Steps:
    def __init__(self, steps: int, epoch: Callable[[], int]) -> None:
        self._steps, self._epoch = steps, epoch

    def __len__(self) -> int:
        return self._steps

    def __iter__(self) -> Iterator[tuple[int, int]]:
        epoch = self._epoch()
        return ((epoch, step) for step in range(self._steps))


def worker_count(hardware: HardwareSettings) -> int:
    """On a CPU, the network itself has better use for all but a few of many cores."""
    if hardware.workers is not None:
        return hardware.workers
    cores = (os.cpu_count() or 1) // hardware.devices
    return min(_MOST_WORKERS, cores // 8 if accelerator_for(hardware) == "cpu" else cores - 1)


def _start_worker(_: int) -> None:
    cv2.setNumThreads(0)


def _as_it_is(batch: Any) -> Any:
    return batch


def loader(batches: Batches, hardware: HardwareSettings, epoch: Callable[[], int]) -> DataLoader:
    workers = max(0, worker_count(hardware))
    return DataLoader(
        batches,  # type: ignore[arg-type]
        batch_size=None,
        sampler=_Steps(len(batches), epoch),
        collate_fn=_as_it_is,
        num_workers=workers,
        persistent_workers=workers > 0,
        worker_init_fn=_start_worker,
        pin_memory=accelerator_for(hardware) != "cpu" and torch.cuda.is_available(),
        generator=torch.Generator(),  # Or starting an epoch would draw from dropout's numbers.
    )
