"""The Conformer (Gulati et al. 2020), with relative positions and a CTC head."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from lipscribe.reading.attention.folder import Shape
from lipscribe.recipes.conformer.front_end import FEATURES
from lipscribe.recipes.conformer.layers import Attention, FeedForward, layer_norm, sinusoids

# ESPnet's older relative positions count down from the end of a table of this length.
_LEGACY_TABLE = 5000


class RelativeAttention(Attention):
    """As in Transformer-XL: a query also asks how far away each key is."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__(width, heads)
        self.distance = nn.Linear(width, width, bias=False)
        self.content_bias = nn.Parameter(torch.zeros(heads, 1, self.size))
        self.distance_bias = nn.Parameter(torch.zeros(heads, 1, self.size))

    def attend(self, x: Tensor, distances: Tensor) -> Tensor:
        normed = self.norm(x)
        queries, seen = self.by_head(self.query(normed)), self.keys_and_values(normed)
        by_content = (queries + self.content_bias) @ seen.keys
        by_distance = (queries + self.distance_bias) @ self.by_head(
            self.distance(distances)
        ).transpose(2, 3)
        return self.mix((by_content + _by_key(by_distance)) * self.size**-0.5, seen.values)


def _by_key(by_distance: Tensor) -> Tensor:
    """From a column for each distance to one for each key, by shifting each row one further."""
    batch, heads, time, distances = by_distance.shape
    shifted = functional.pad(by_distance, (1, 0)).reshape(batch, heads, -1, time)[:, :, 1:]
    return shifted.reshape(batch, heads, time, distances)[..., :time]


class Convolution(nn.Module):
    def __init__(self, width: int, kernel: int) -> None:
        super().__init__()
        self.norm, self.gate = layer_norm(width), nn.Linear(width, 2 * width)
        self.depthwise = nn.Conv1d(width, width, kernel, padding=kernel // 2, groups=width)
        self.batch_norm, self.out = nn.BatchNorm1d(width), nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        x = functional.glu(self.gate(self.norm(x))).transpose(1, 2)  # (batch, width, time)
        return self.out(functional.silu(self.batch_norm(self.depthwise(x))).transpose(1, 2))


class ConformerBlock(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width, heads, inner, _ = shape.encoder
        self.first_feed_forward = FeedForward(width, inner)
        self.attention = RelativeAttention(width, heads)
        self.convolution = Convolution(width, shape.kernel)
        self.feed_forward, self.norm = FeedForward(width, inner), layer_norm(width)

    def forward(self, x: Tensor, distances: Tensor) -> Tensor:
        x = x + 0.5 * self.first_feed_forward(x)
        x = x + self.attention.attend(x, distances)
        x = x + self.convolution(x)
        return self.norm(x + 0.5 * self.feed_forward(x))


class Encoder(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.width, self.has_legacy_positions = shape.encoder.width, shape.legacy_positions
        self.embed = nn.Linear(FEATURES, self.width)
        self.blocks = nn.ModuleList(ConformerBlock(shape) for _ in range(shape.encoder.layers))
        self.norm, self.ctc = layer_norm(self.width), nn.Linear(self.width, shape.tokens)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The encoded frames, (batch, time, width), and CTC's log posteriors of each token."""
        time = features.shape[1]
        if self.has_legacy_positions:
            steps = _LEGACY_TABLE - 1 - torch.arange(time, device=features.device)
        else:
            steps = time - 1 - torch.arange(2 * time - 1, device=features.device)
        x, distances = self.embed(features) * self.width**0.5, sinusoids(steps, self.width)[None]
        for block in self.blocks:
            x = block(x, distances)
        x = self.norm(x)
        return x, self.ctc(x).log_softmax(-1)
