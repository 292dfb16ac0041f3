"""From stored crops to what a network sees: picked in time, framed, resized and standardised."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from lipscribe.video.picture import Grey

SHIFT, ZOOM, TILT = 0.06, 0.08, 0.05


def frames_at(frames: Grey, positions: NDArray[np.floating]) -> Tensor:
    """Frames at fractional positions, each blended from the two around it."""
    before, after = (
        torch.from_numpy(frames[rounded(positions).astype(int)]).float()
        for rounded in (np.floor, np.ceil)
    )
    return before.lerp_(after, torch.from_numpy(positions % 1).float()[..., None, None])


def _standardised(video: Tensor) -> Tensor:
    """Each frame by itself, so that neither the light nor the other frames matter."""
    return functional.layer_norm(video, video.shape[-2:], eps=1.0)


def plain_view(video: Tensor, margin: int, size: tuple[int, int]) -> Tensor:
    """(batch, time, height, width) to (batch, time, *size)."""
    if margin:
        video = video[..., margin:-margin, margin:-margin]
    return _standardised(functional.interpolate(video, size, mode="bilinear"))


def random_view(
    video: Tensor, margin: int, size: tuple[int, int], rng: np.random.Generator
) -> Tensor:
    """The plain view, moved, scaled, tilted and perhaps mirrored; alike for all frames of a clip."""
    count, _, height, width = video.shape

    def within(limit: float) -> NDArray[np.float64]:
        return rng.uniform(-limit, limit, count)

    zoom, tilt, mirror = np.exp(within(ZOOM)), within(TILT), rng.choice([-1, 1], count)
    across = zoom * (1 - 2 * margin / width) * mirror
    down = zoom * (1 - 2 * margin / height) * np.exp(within(ZOOM / 2))
    rows = [across, tilt * down, within(SHIFT), -tilt * across, down, within(SHIFT)]
    affine = torch.from_numpy(np.stack(rows, axis=1)).float().view(count, 2, 3)
    grid = functional.affine_grid(affine, [count, 1, *size], align_corners=False)
    sampled = functional.grid_sample(video, grid, padding_mode="border", align_corners=False)
    return _standardised(sampled)
