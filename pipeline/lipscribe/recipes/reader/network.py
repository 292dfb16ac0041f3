"""The sentence reader: crops in, scores for every frame out, with a bounded view of the future."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from lipscribe.layout import Project
from lipscribe.phonetics.phonemes import UNITS
from lipscribe.recipes.own_network import Network, build_network
from lipscribe.recipes.reader.settings import FramewiseSettings, ReaderSettings

# For each temporal block, how many frames back and ahead its three taps reach.
REACH = ((1, 1), (2, 2), (1, 1), (2, 2), (8, 0), (8, 0))
_MOTION_GAIN, _EMBEDDING_BLOCKS = 3.0, 2


class ReaderShape(NamedTuple):
    channels: int
    hidden: int
    members: int
    # Phonemes as they look in the words that training saw often, and those words.
    word_units: list[str]
    words: list[str]
    network: str | None = None
    options: dict[str, Any] = {}  # noqa: RUF012 (never changed)


class Heads(NamedTuple):
    """Log-probabilities, each (batch, time, classes). Class 0 is silence, or CTC's blank."""

    ctc: Tensor
    phonemes: Tensor
    # After silence, each of these has a class for "another word".
    word_units: Tensor
    words: Tensor


class TemporalBlock(nn.Module):
    """A dilated convolution over time, written as one matrix product, which CPUs run faster."""

    def __init__(self, hidden: int, back: int, ahead: int, dropout: float) -> None:
        super().__init__()
        self.back, self.ahead = back, ahead
        self.norm = nn.LayerNorm(hidden)
        self.mix = nn.Sequential(
            nn.Linear(3 * hidden, hidden), nn.GELU(), nn.Dropout(dropout), nn.Linear(hidden, hidden)
        )

    def forward(self, x: Tensor) -> Tensor:
        padded = functional.pad(self.norm(x), (0, 0, self.back, self.ahead))
        step = (self.back + self.ahead) // 2
        taps = [padded[:, : -2 * step], padded[:, step:-step], padded[:, 2 * step :]]
        return x + self.mix(torch.cat(taps, dim=-1))


def temporal_blocks(hidden: int, dropout: float) -> nn.Sequential:
    blocks = (TemporalBlock(hidden, *reach, dropout) for reach in REACH)
    return nn.Sequential(*blocks, nn.LayerNorm(hidden))


class Member(Network):
    """`front` gives each convolution's filters, in `channels`, and its kernel and stride."""

    # The frame differences see one frame further each way.
    past = 1 + sum(back for back, _ in REACH)
    ahead = 1 + sum(ahead for _, ahead in REACH)

    def __init__(
        self,
        shape: ReaderSettings,
        classes: int,
        size: Sequence[int] = (48, 56),
        front: Sequence[Sequence[int]] = ((2, 6, 4), (4, 3, 2), (4, 3, 2)),
    ) -> None:
        super().__init__()
        self.size = height, width = size[0], size[1]
        layers, inputs = list[nn.Module](), 3
        for times, kernel, stride in front:
            outputs = shape.channels * times
            convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
            layers += [convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
            inputs, height, width = outputs, -(-height // stride), -(-width // stride)
        self.front = nn.Sequential(*layers)
        self.embed = nn.Linear(inputs * height * width, shape.hidden)
        self.sequence = temporal_blocks(shape.hidden, shape.dropout)
        self.heads = nn.Linear(shape.hidden, classes)

    def embedding(self, video: Tensor) -> Tensor:
        """Of each frame, from the four either side. Taught phrases are compared by it."""
        batch, time = video.shape[:2]  # (batch, time, height, width)
        motion = functional.pad((video[:, 1:] - video[:, :-1]) * _MOTION_GAIN, (0, 0, 0, 0, 1, 1))
        x = torch.stack([video, motion[:, :-1], motion[:, 1:]], dim=-1)
        x = self.front(x.flatten(0, 1).permute(0, 3, 1, 2))  # (batch * time, channels, h/16, w/16)
        x = self.embed(x.permute(0, 2, 3, 1).reshape(batch, time, -1)).float()
        return self.sequence[:_EMBEDDING_BLOCKS](x)  # (batch, time, hidden)

    def forward(self, video: Tensor) -> Tensor:
        x = self.sequence[_EMBEDDING_BLOCKS:](self.embedding(video))
        return self.heads(x)  # (batch, time, classes)


class SentenceReader(nn.Module):
    """A few small networks, trained apart. On little video they beat one large one."""

    def __init__(
        self,
        shape: ReaderShape,
        settings: FramewiseSettings,
        project: Project,
        member: type[Network] = Member,
    ) -> None:
        super().__init__()
        self.shape = shape
        self.classes = [len(UNITS), len(UNITS), len(shape.word_units) + 2, len(shape.words) + 2]
        sized = {"channels": shape.channels, "hidden": shape.hidden, "options": shape.options}
        members = [
            build_network(member, settings.model_copy(update=sized), sum(self.classes), project)
            for _ in range(shape.members)
        ]
        self.members = nn.ModuleList(members)
        height, width = members[0].size
        self.size, self.past, self.ahead = (height, width), members[0].past, members[0].ahead

    def heads(self, member: int, video: Tensor) -> Heads:
        outputs = self.members[member](video).float().split(self.classes, -1)
        return Heads(*(head.log_softmax(-1) for head in outputs))

    def forward(self, videos: Sequence[Tensor]) -> list[Heads]:
        """Each member reads its own (batch, time, height, width)."""
        return [self.heads(member, video) for member, video in enumerate(videos)]
