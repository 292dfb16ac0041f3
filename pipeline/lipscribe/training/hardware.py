"""What `hardware: auto` means on this machine."""

import ctypes
import platform
import sys
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Literal

import torch

from lipscribe.errors import LipscribeError
from lipscribe.settings import HardwareSettings
from lipscribe.threads import allowed_cores
from lipscribe.training.cluster import local_rank

_OTHER_BUILD = "To train on it, install a build for that card from pytorch.org."


@cache
def _cuda_runs() -> bool:
    """torch calls a GPU available though this build has no kernels for it, so one is tried."""
    if not torch.cuda.is_available():
        return False
    try:
        torch.ones(1, device=f"cuda:{local_rank()}").add(1).item()
    except RuntimeError as error:
        cause = str(error).partition("\n")[0]
        print(f"This build of torch cannot use the GPU ({cause}). {_OTHER_BUILD}", file=sys.stderr)
        return False
    return True


def accelerator_for(hardware: HardwareSettings) -> str:
    """Apple's GPU is used only when asked for: torch lacks some of what we need on it."""
    if hardware.accelerator == "cpu" or (hardware.accelerator == "auto" and not _cuda_runs()):
        return "cpu"
    if torch.cuda.is_available():
        gpus = torch.cuda.device_count() if _cuda_runs() else 0
    else:
        gpus = torch.accelerator.device_count() if torch.accelerator.is_available() else 0
    if hardware.devices > gpus:
        raise LipscribeError(
            f"params.yaml: hardware: there are {gpus} usable GPUs. Ask for fewer, or for cpu."
        )
    return "cuda" if torch.cuda.is_available() else "gpu"


def precision_for(hardware: HardwareSettings) -> Literal["bf16-mixed", "32-true"]:
    if hardware.precision != "auto":
        return hardware.precision
    if accelerator_for(hardware) == "cpu":
        is_fast = torch.cpu.get_capabilities().get("avx512_bf16", False)
    else:
        is_fast = torch.cuda.is_available() and torch.cuda.is_bf16_supported(False)
    return "bf16-mixed" if is_fast else "32-true"


def keep_freed_memory() -> None:
    """glibc hands large blocks back after each step; faulting them in again is slow."""
    if platform.libc_ver()[0] == "glibc":
        for trim_or_mmap_threshold in (-1, -3):
            ctypes.CDLL(None).mallopt(trim_or_mmap_threshold, 1 << 30)


def keep_to_allowed_cores() -> None:
    torch.set_num_threads(min(torch.get_num_threads(), allowed_cores()))


@contextmanager
def side_by_side(hardware: HardwareSettings, networks: int) -> Iterator[Executor | None]:
    """Threads for small networks on a CPU, which gain more from a core each than from sharing."""
    keep_to_allowed_cores()
    cores = torch.get_num_threads()
    threads = min(cores, networks)
    if threads == 1 or hardware.ranks > 1 or accelerator_for(hardware) != "cpu":
        yield None
        return
    torch.set_num_threads(cores // threads)
    try:
        with ThreadPoolExecutor(threads) as pool:
            yield pool
    finally:
        torch.set_num_threads(cores)
