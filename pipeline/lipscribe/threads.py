"""Sharing the cores out by video, where libraries would each take them all for small arrays."""

import cv2
from threadpoolctl import threadpool_limits


def use_one_thread_per_task() -> None:
    cv2.setNumThreads(1)
    threadpool_limits(1, "blas")
