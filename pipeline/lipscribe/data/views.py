"""From stored crops to what a network sees: picked in time, framed, resized and standardised."""

import math
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from lipscribe.data.other_faces import restyled, warp
from lipscribe.video.picture import Grey


class Jitter(NamedTuple):
    """How far a view may move (in half-widths), scale (as a logarithm) and tilt (in radians)."""

    shift: float
    zoom: float
    tilt: float
    # How far the face's shape, skin and light may change, from 0 to 1.
    variety: float = 0


def frames_at(frames: Grey, positions: NDArray[np.floating]) -> Tensor:
    """Frames at fractional positions, each blended from the two around it."""
    blended = np.empty((positions.size, *frames.shape[1:]), np.uint8)
    for out, position in zip(blended, positions.ravel().tolist(), strict=True):
        before, after, share = frames[int(position)], frames[math.ceil(position)], position % 1
        cv2.addWeighted(before, 1 - share, after, share, 0, out)
    return torch.from_numpy(blended).float().view(*positions.shape, *frames.shape[1:])


def _standardised(video: Tensor, size: tuple[int, int]) -> Tensor:
    """Each frame by itself, so that neither the light nor the other frames matter."""
    return functional.layer_norm(video, size, eps=1.0)


def plain_view(video: Tensor, margin: int, size: tuple[int, int]) -> Tensor:
    """(batch, time, height, width) to (batch, time, *size)."""
    if margin:
        video = video[..., margin:-margin, margin:-margin]
    return _standardised(functional.interpolate(video, size, mode="bilinear"), size)


def random_view(
    video: Tensor, margin: int, size: tuple[int, int], jitter: Jitter, rng: np.random.Generator
) -> Tensor:
    """The plain view, moved, scaled, tilted and perhaps mirrored, alike for a clip's frames."""
    count, _, height, width = video.shape

    def within(limit: float) -> NDArray[np.float64]:
        return rng.uniform(-limit, limit, count)

    zoom = np.exp(within(jitter.zoom))
    tilt = within(jitter.tilt)
    mirror = rng.choice([-1, 1], count)
    across = zoom * (1 - 2 * margin / width) * mirror
    down = zoom * (1 - 2 * margin / height) * np.exp(within(jitter.zoom * (1 + jitter.variety) / 2))
    rows = [across, tilt * down, within(jitter.shift), -tilt * across, down, within(jitter.shift)]
    affine = torch.from_numpy(np.stack(rows, axis=1)).float().view(count, 2, 3)
    grid = functional.affine_grid(affine, [count, 1, *size], align_corners=False)
    if jitter.variety:
        grid += warp(count, size, jitter.variety, rng)
    sampled = functional.grid_sample(video, grid, padding_mode="border", align_corners=False)
    if jitter.variety:
        sampled = restyled(sampled, jitter.variety, rng)
    return _standardised(sampled, size)
