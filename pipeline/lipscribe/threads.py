"""Sharing the cores out by video, where libraries would each take them all for small arrays."""

import cv2
from threadpoolctl import threadpool_limits


def allowed_cores(physical: bool = False) -> int:
    """A container or a cluster's job may have far fewer than its host."""
    from joblib import cpu_count  # Slow to import, and one video needs no pool.

    return cpu_count(only_physical_cores=physical)


def use_one_thread_per_task() -> None:
    cv2.setNumThreads(1)
    threadpool_limits(1, "blas")
