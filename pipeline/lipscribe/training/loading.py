"""Feeding batches to the trainer, from worker processes where there are cores to spare."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Protocol

import cv2
import numpy as np
import torch
from lightning_utilities import apply_to_collection
from torch.utils.data import DataLoader

from lipscribe.settings import HardwareSettings
from lipscribe.threads import allowed_cores
from lipscribe.training.hardware import accelerator_for

_MOST_WORKERS = 12
_SHARED_MEMORY = Path("/dev/shm")
# For each worker: two batches wait and one is being made, and others may be far larger than the
# first, which is the one that is measured.
_BATCHES_OF_ROOM = 12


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
    cores = allowed_cores() // hardware.devices
    return min(_MOST_WORKERS, cores // 8 if accelerator_for(hardware) == "cpu" else cores - 1)


def _start_worker(_: int) -> None:
    cv2.setNumThreads(0)


def _as_it_is(batch: Any) -> Any:
    return batch


def _as_arrays(batch: Any) -> Any:
    """Arrays come through a worker's pipe, where tensors would take shared memory."""
    return apply_to_collection(batch, torch.Tensor, torch.Tensor.numpy)


def as_tensors(batch: Any) -> Any:
    return apply_to_collection(batch, np.ndarray, torch.from_numpy)


def _fit_in_shared_memory(batches: Batches, workers: int) -> bool:
    """Docker gives a container 64 MB of it."""
    if not (workers and _SHARED_MEMORY.is_dir()):
        return True
    sizes = list[int]()
    apply_to_collection(batches[0, 0], torch.Tensor, lambda tensor: sizes.append(tensor.nbytes))
    return sum(sizes) * workers * _BATCHES_OF_ROOM < shutil.disk_usage(_SHARED_MEMORY).free


def loader(batches: Batches, hardware: HardwareSettings, epoch: Callable[[], int]) -> DataLoader:
    workers = max(0, worker_count(hardware))
    has_room = _fit_in_shared_memory(batches, workers * hardware.devices)
    return DataLoader(
        batches,  # type: ignore[arg-type]
        batch_size=None,
        sampler=_Steps(len(batches), epoch),
        collate_fn=_as_it_is if has_room else _as_arrays,
        num_workers=workers,
        persistent_workers=workers > 0,
        worker_init_fn=_start_worker,
        pin_memory=accelerator_for(hardware) != "cpu" and torch.cuda.is_available(),
        generator=torch.Generator(),  # Or starting an epoch would draw from dropout's numbers.
    )
