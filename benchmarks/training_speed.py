"""Training steps of both networks, beside plain versions of the published ones."""

import time
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from common import enter_project, row
from lipscribe import Project
from lipscribe.data.dataset import Dataset
from lipscribe.params import load_settings
from lipscribe.recipes.reader.training import train
from lipscribe.recipes.stcnn.network import STCNN
from lipscribe.settings import HardwareSettings
from lipscribe.sweeps.study_file import read_study
from lipscribe.training.hardware import keep_freed_memory, precision_for


def plain_stcnn(shape, classes):
    shrunk = shape.stride * 2 ** (shape.depth // 2)
    layers, pixels = [], (shape.height // shrunk) * (shape.width // shrunk)
    for layer in range(shape.depth):
        inputs, kernel = shape.filters if layer else 1, (3, shape.kernel, shape.kernel)
        stride, padding = 1 if layer else (1, shape.stride, shape.stride), [k // 2 for k in kernel]
        layers += [nn.Conv3d(inputs, shape.filters, kernel, stride, padding)]
        layers += [nn.BatchNorm3d(shape.filters)] * shape.batch_norm + [nn.ReLU()]
        layers += [nn.MaxPool3d((1, 2, 2))] * (layer % 2)
    dense = [nn.Linear(shape.filters * shape.frames * pixels, shape.dense), nn.ReLU()]
    dense += [nn.Dropout(shape.dropout), nn.Linear(shape.dense, classes)]
    return nn.Sequential(
        nn.Unflatten(1, (1, -1)), *layers, nn.Flatten(), nn.Dropout(shape.dropout), *dense
    )


class LipNet(nn.Module):
    """Assael et al. 2016: three 3-D convolutions and two bidirectional GRUs, on 100x50 colour."""

    def __init__(self):
        super().__init__()
        layers = []
        for inputs, outputs, kernel, stride in ((3, 32, 5, 2), (32, 64, 5, 1), (64, 96, 3, 1)):
            shape = (3, kernel, kernel), (1, stride, stride), (1, kernel // 2, kernel // 2)
            layers += [
                nn.Conv3d(inputs, outputs, *shape),
                nn.ReLU(),
                nn.Dropout3d(),
                nn.MaxPool3d((1, 2, 2)),
            ]
        self.front = nn.Sequential(*layers)
        self.sequence = nn.GRU(96 * 3 * 6, 256, 2, batch_first=True, bidirectional=True)
        self.letters = nn.Linear(512, 28)

    def forward(self, video):
        return self.letters(self.sequence(self.front(video).transpose(1, 2).flatten(2))[0])


def per_second(network, batch, loss, bfloat16=False, seconds=3):
    optimiser, times = torch.optim.SGD(network.parameters(), 1e-4, 0.9), []
    while sum(times[1:]) < seconds:
        started = time.perf_counter()
        with torch.autocast("cpu", enabled=bfloat16):
            scores = network(batch)
        optimiser.zero_grad()
        loss(scores.float()).backward()
        optimiser.step()
        times.append(time.perf_counter() - started)
    return len(batch) / np.median(times[1:])


def stcnn(name, shape):
    clips = torch.randn(64, shape.frames, shape.height, shape.width)

    def loss(scores):
        return functional.cross_entropy(scores, torch.arange(64) % 40)

    for bfloat16 in {False, precision_for(HardwareSettings(accelerator="cpu")) == "bf16-mixed"}:
        ours = per_second(STCNN(shape, 40), clips, loss, bfloat16)
        plain = per_second(plain_stcnn(shape, 40), clips, loss, bfloat16)
        kind = "bfloat16" if bfloat16 else "float32"
        row(
            f"{name}, {kind}",
            f"{ours:.0f} clips/s",
            f"Conv3d {plain:.0f} clips/s",
            f"{ours / plain:.1f}x",
        )


def reader(settings):
    """Ours includes making batches. A sentence is 75 frames through every member."""

    def ctc(scores):
        letters = torch.arange(8 * 25).view(8, 25) % 27 + 1
        return functional.ctc_loss(
            scores.log_softmax(-1).transpose(0, 1), letters, [75] * 8, [25] * 8
        )

    data, steps = Dataset.load(settings.project), 25
    lipnet = per_second(LipNet(), torch.randn(8, 3, 75, 50, 100), ctc, seconds=6)
    for precision in ("32-true", "auto"):
        seconds = []
        for epochs in (1, 1, 5):  # The difference leaves out starting, but not validating.
            chosen = settings.changed(
                {"reader.steps": steps * epochs, "hardware.precision": precision}
            )
            started = time.perf_counter()
            train(data, chosen)
            seconds.append(time.perf_counter() - started)
        frames = 4 * steps * settings.reader.batch_size * settings.reader.window
        ours = frames / 75 / (seconds[2] - seconds[1])
        row(
            f"reader, precision {precision}",
            f"{ours:.0f} sentences/s",
            f"LipNet {lipnet:.1f}",
            f"{ours / lipnet:.1f}x",
        )


if __name__ == "__main__":
    enter_project(__doc__)
    keep_freed_memory()
    defaults, mouth = load_settings(Project.find()), {"train.width": 64, "train.height": 48}
    stcnn(
        "the paper's STCNN on the mouth",
        read_study(Path("experiments/paper.yaml"), defaults, mouth).settings.train,
    )
    stcnn("the default STCNN", defaults.train)
    reader(defaults)
