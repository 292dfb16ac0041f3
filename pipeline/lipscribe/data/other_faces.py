"""Making one face look like many: another shape, skin, light and camera for each clip."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

_WARP, _SHADE, _GLARE, _CURVE, _MOTION, _LOOKS, _FILTER = 0.06, 0.25, 0.5, 0.8, 0.3, 0.6, 0.3


def _each(rng: np.random.Generator, clips: int, low: float, high: float) -> Tensor:
    return torch.from_numpy(rng.uniform(low, high, (clips, 1, 1, 1))).float()


def _smooth(rng: np.random.Generator, knots: tuple[int, ...], size: tuple[int, ...]) -> Tensor:
    values = torch.from_numpy(rng.normal(0, 1, knots)).float()
    return functional.interpolate(values, size, mode="bicubic", align_corners=True)


def warp(clips: int, size: tuple[int, int], strength: float, rng: np.random.Generator) -> Tensor:
    """(clips, height, width, 2), to add to a sampling grid."""
    field = _smooth(rng, (clips, 2, 4, 4), size) * _each(rng, clips, 0, 1.3)
    return strength * _WARP * field.permute(0, 2, 3, 1)


def restyled(video: Tensor, strength: float, rng: np.random.Generator) -> Tensor:
    """(clips, time, height, width), in grey levels."""
    clips, size = len(video), video.shape[2:]
    contrast = video[:, :1].std((1, 2, 3), keepdim=True) + 1
    video = (video - video.mean((1, 2, 3), keepdim=True)) / contrast

    # Lips that are lighter or darker against the skin.
    bends, phase = _each(rng, clips, 0.5, 2), _each(rng, clips, -np.pi, np.pi)
    video += strength * _CURVE * _each(rng, clips, -1, 1) / bends * (video * bends + phase).sin()

    # Uneven light.
    video *= (strength * _SHADE * _smooth(rng, (clips, 1, 3, 3), size)).exp()
    video += strength * _GLARE * _smooth(rng, (clips, 1, 3, 4), size) * _each(rng, clips, 0, 1.3)

    # Lips that move more or less, in a face that has some of another clip's looks.
    looks = video.mean(1, keepdim=True)
    motion = (video - looks) * (strength * _MOTION * _each(rng, clips, -1, 1)).exp()
    video = looks.lerp(looks.roll(1, 0), strength * _LOOKS * _each(rng, clips, 0, 1)) + motion
    return _filtered(video, strength, rng) * contrast


def _filtered(video: Tensor, strength: float, rng: np.random.Generator) -> Tensor:
    """Blurred, and through a random kernel that changes texture and leaves shapes."""
    clips = len(video)
    kernels = torch.from_numpy(rng.normal(0, strength * _FILTER, (clips, 1, 3, 3))).float()
    kernels = (kernels - kernels.mean((2, 3), keepdim=True)) * _each(rng, clips, 0, 1)
    blur = strength * _each(rng, clips, 0, 1) ** 2
    kernels += blur / 9
    kernels[:, :, 1:2, 1:2] += 1 - blur
    by_clip = functional.pad(video.transpose(0, 1), (1, 1, 1, 1), mode="replicate")
    return functional.conv2d(by_clip, kernels, groups=clips).transpose(0, 1)
