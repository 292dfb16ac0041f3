"""The listener: log-mel spectra in, the reader's heads out."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from lipscribe.recipes.own_network import Network
from lipscribe.recipes.reader.network import REACH, temporal_blocks
from lipscribe.recipes.reader.settings import FramewiseSettings
from lipscribe.video.spectrogram import BANDS, SPECTRA

# Log-mel spectra vary by about this much.
_SPREAD = 3.0


class ListenerMember(Network):
    """It is given only shapes and changes, so a quiet recording is heard as a loud one."""

    size = SPECTRA, BANDS
    past = 2 + sum(back for back, _ in REACH)
    ahead = 1 + sum(ahead for _, ahead in REACH)

    def __init__(self, shape: FramewiseSettings, classes: int) -> None:
        super().__init__()
        self.front = nn.Sequential(
            nn.Conv2d(2, 24, 4, 2, 1), nn.GELU(), nn.Conv2d(24, 48, 4, 2, 1), nn.GELU()
        )
        self.embed = nn.Linear(48 * BANDS // 4, shape.hidden)
        self.sequence = temporal_blocks(shape.hidden, shape.dropout)
        self.heads = nn.Linear(shape.hidden, classes)

    def forward(self, spectra: Tensor) -> Tensor:
        shape = spectra - spectra.mean((2, 3), keepdim=True)  # (batch, time, spectra, bands)
        change = functional.pad(spectra[:, 1:] - spectra[:, :-1], (0, 0, 0, 0, 1, 0))
        x = torch.stack([shape.flatten(1, 2), change.flatten(1, 2)], dim=-1) / _SPREAD
        x = self.front(x.permute(0, 3, 1, 2))  # (batch, channels, time, bands / 4)
        x = self.embed(x.permute(0, 2, 3, 1).flatten(2)).float()
        return self.heads(self.sequence(x))  # (batch, time, classes)
