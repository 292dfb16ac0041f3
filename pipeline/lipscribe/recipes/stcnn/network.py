"""The paper's spatio-temporal convolutional network, which names the phoneme in a clip."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from lipscribe.recipes.own_network import Network
from lipscribe.recipes.stcnn.settings import StcnnSettings
from lipscribe.video.picture import FRAME_RATE


class FoldedConv3d(nn.Module):
    """A 3 x k x k `Conv3d` with "same" padding, on clips whose frames are folded into channels.

    With so few filters a 3-D convolution leaves the CPU's vector lanes idle. One 2-D convolution
    with a weight that is banded in time does more arithmetic and is several times faster.
    """

    band: Tensor

    def __init__(
        self, inputs: int, outputs: int, kernel: int, frames: int, stride: int = 1
    ) -> None:
        super().__init__()
        self.stride = stride
        self.weight = nn.Parameter(torch.empty(outputs, inputs, 3, kernel, kernel))
        self.bias = nn.Parameter(torch.zeros(outputs))
        time = torch.arange(frames)
        # band[tap, t, s] is 1 where that tap carries input frame s to output frame t.
        band = (time[None, :] - time[:, None] + 1) == torch.arange(3)[:, None, None]
        self.register_buffer("band", band.float(), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        """(batch, inputs * frames, height, width) to (batch, outputs * frames, height, width)."""
        banded = torch.einsum("oidhw,dts->otishw", self.weight, self.band)
        bias = self.bias[:, None].expand(-1, self.band.shape[1]).flatten()
        weight = banded.flatten(2, 3).flatten(0, 1)
        return functional.conv2d(x, weight, bias, self.stride, padding=weight.shape[-1] // 2)


class STCNN(Network):
    def __init__(self, shape: StcnnSettings, classes: int) -> None:
        super().__init__()
        self.size = shape.height, shape.width
        self.past = self.ahead = shape.context * FRAME_RATE
        self.motion, self.knows_mirrors = shape.motion, shape.augment
        layers: list[nn.Module] = []
        height, width = (math.ceil(side / shape.stride) for side in self.size)
        for layer in range(shape.depth):
            inputs, stride = (shape.filters, 1) if layer else (1, shape.stride)
            layers.append(FoldedConv3d(inputs, shape.filters, shape.kernel, shape.frames, stride))
            if layer % 2:
                layers.append(nn.MaxPool2d(2))  # Before the ReLU: the same result, for less work.
                height, width = height // 2, width // 2
            if shape.batch_norm:
                layers.append(nn.BatchNorm2d(shape.filters * shape.frames))
            layers.append(nn.ReLU(inplace=True))
        self.convolutions = nn.Sequential(*layers)
        self.classifier = nn.Sequential(
            nn.Dropout(shape.dropout),
            nn.Linear(shape.filters * shape.frames * height * width, shape.dense),
            nn.ReLU(inplace=True),
            nn.Dropout(shape.dropout),
            nn.Linear(shape.dense, classes),
        )
        for weight in (parameter for parameter in self.parameters() if parameter.ndim > 1):
            nn.init.xavier_uniform_(weight)

    def forward(self, clips: Tensor) -> Tensor:
        if self.motion:
            clips = (clips - self.motion * clips.mean(1, keepdim=True)) * (1 + 2 * self.motion)
        if self.knows_mirrors and not self.training:
            return (self._scores(clips) + self._scores(clips.flip(-1))) / 2
        return self._scores(clips)

    def _scores(self, clips: Tensor) -> Tensor:
        x = clips.contiguous(memory_format=torch.channels_last)  # (batch, frames, height, width)
        x = self.convolutions(x)  # (batch, filters * frames, height / 4, width / 4) at depth 4
        return self.classifier(x.permute(0, 2, 3, 1).flatten(1))  # (batch, classes)
