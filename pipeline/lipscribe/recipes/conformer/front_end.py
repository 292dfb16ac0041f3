"""From mouth crops to a vector for each frame: a convolution over time, and a ResNet-18."""

import torch
from torch import Tensor, nn
from torch.nn import functional

FEATURES = 512
# Of the grey levels that the published models were trained on, from 0 to 1.
_MEAN, _DEVIATION = 0.421, 0.165


class ResidualBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(outputs)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False)
        self.bn2 = nn.BatchNorm2d(outputs)
        self.downsample = nn.Sequential()
        if stride > 1:
            self.downsample.append(nn.Conv2d(inputs, outputs, 1, stride, bias=False))
            self.downsample.append(nn.BatchNorm2d(outputs))

    def forward(self, x: Tensor) -> Tensor:
        change = self.bn2(self.conv2(functional.silu(self.bn1(self.conv1(x)))))
        return functional.silu(self.downsample(x) + change)


class FrontEnd(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        # The five frames around each one are its channels. That is a 5x7x7 convolution, in the
        # form that CPUs run fastest.
        self.stem = nn.Sequential(
            nn.Conv2d(5, 64, 7, 2, 3, bias=False),
            nn.BatchNorm2d(64),
            nn.SiLU(),
            nn.MaxPool2d(3, 2, 1),
        )
        self.blocks, inputs = nn.Sequential(), 64
        for outputs in (64, 64, 128, 128, 256, 256, FEATURES, FEATURES):
            self.blocks.append(ResidualBlock(inputs, outputs, stride=outputs // inputs))
            inputs = outputs

    def forward(self, crops: Tensor) -> Tensor:
        video = (crops.float() / 255 - _MEAN) / _DEVIATION  # (batch, time, 88, 88)
        padded = functional.pad(video, (0, 0, 0, 0, 2, 2))
        around = [padded[:, n : n - 4 or None, None] for n in range(5)]
        x = self.blocks(self.stem(torch.cat(around, 2).flatten(0, 1)))  # (batch * time, 512, 3, 3)
        return x.mean((2, 3)).reshape(len(crops), -1, FEATURES)  # (batch, time, 512)
