"""What the encoder, the decoder and the language model are all built from."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn


class KeysAndValues(NamedTuple):
    keys: Tensor  # (batch, heads, width / heads, length)
    values: Tensor  # (batch, heads, length, width / heads)


def layer_norm(width: int) -> nn.LayerNorm:
    return nn.LayerNorm(width, eps=1e-12)  # ESPnet's, with which the weights were trained.


def sinusoids(positions: Tensor, width: int) -> Tensor:
    """(positions, width): sines and cosines by turns, of ever longer waves."""
    rates = torch.exp(torch.arange(0, width, 2, device=positions.device) * -(math.log(1e4) / width))
    angles = positions[:, None].float() * rates
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)


class FeedForward(nn.Module):
    def __init__(self, width: int, inner: int) -> None:
        super().__init__()
        self.norm = layer_norm(width)
        self.up, self.down = nn.Linear(width, inner), nn.Linear(inner, width)

    def forward(self, x: Tensor) -> Tensor:
        return self.down(self.up(self.norm(x)).relu())


class Attention(nn.Module):
    """Keys and values are a step of their own, so that a search can keep them."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.size = heads, width // heads
        self.norm = layer_norm(width)
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))

    def by_head(self, x: Tensor) -> Tensor:
        """(batch, heads, length, width / heads)"""
        return x.reshape(x.shape[0], -1, self.heads, self.size).transpose(1, 2)

    def keys_and_values(self, x: Tensor) -> KeysAndValues:
        return KeysAndValues(self.by_head(self.key(x)).transpose(2, 3), self.by_head(self.value(x)))

    def mix(self, affinities: Tensor, values: Tensor) -> Tensor:
        mixed = affinities.softmax(-1) @ values  # (batch, heads, queries, width / heads)
        return self.out(mixed.transpose(1, 2).flatten(2))

    def forward(self, normed: Tensor, seen: KeysAndValues, mask: Tensor | None = None) -> Tensor:
        """`mask` is 0 where a query may see a key, and else far below."""
        affinities = self.by_head(self.query(normed)) @ seen.keys * self.size**-0.5
        return self.mix(affinities if mask is None else affinities + mask, seen.values)
