"""The reader as a function from a video's crops to the scores that the word search reads."""

import math

import torch
from torch import Tensor, nn

from lipscribe.data.dataset import Dataset
from lipscribe.data.views import plain_view
from lipscribe.phonetics.phonemes import UNITS, Units
from lipscribe.recipes.prior import prior_correction
from lipscribe.recipes.reader.labels import OTHER_WORD, class_counts
from lipscribe.recipes.reader.network import SentenceReader


class Scorer(nn.Module):
    """What a model folder runs: the members, with their heads joined."""

    def __init__(self, network: SentenceReader, data: Dataset, prior_weight: float) -> None:
        super().__init__()
        self.network = network
        if data.tables.videos["is_timed"][data.is_in("train")].mean() < 0.5:
            self.units = Units("ctc")
            return
        shape = network.shape
        self.units = Units("frames", [*UNITS, *shape.word_units])
        self.corrections = [
            prior_correction(counts, 0, prior_weight)
            for counts in class_counts(data, shape.word_units, shape.words)
        ]
        parts = [unit.split("/") for unit in shape.word_units]
        self.phoneme_of = torch.tensor([UNITS.index(p) for _, _, p in parts], dtype=torch.long)
        words = [shape.words.index(word) + OTHER_WORD + 1 for word, _, _ in parts]
        self.word_of = torch.tensor(words, dtype=torch.long)

    def views(self, frames: Tensor) -> list[Tensor]:
        """What each member is given."""
        return [frames[None]] * self.network.shape.members

    def forward(self, frames: Tensor) -> Tensor:
        ctc, *framewise = map(torch.cat, zip(*self.network(self.views(frames)), strict=True))
        if self.units.topology == "ctc":
            # Members put a phoneme's spike on different frames, which a mean of logs would erase.
            return ctc.logsumexp(0) - math.log(len(ctc))
        means = (head.mean(0) for head in framewise)
        phonemes, units, words = map(torch.add, means, self.corrections)
        if not len(self.word_of):
            return phonemes
        own = phonemes[:, self.phoneme_of] + units[:, OTHER_WORD + 1 :] + words[:, self.word_of]
        return torch.cat([phonemes, own / 3], dim=1)  # (time, units)


class ReaderScorer(Scorer):
    """From crops. Every second member sees a mirror."""

    def __init__(self, network: SentenceReader, data: Dataset, prior_weight: float) -> None:
        super().__init__(network, data, prior_weight)
        self.margin = data.crops.region.margin

    def views(self, frames: Tensor) -> list[Tensor]:
        video = plain_view(frames[:, None].float(), self.margin, self.network.size).transpose(0, 1)
        return [video.flip(-1) if n % 2 else video for n in range(self.network.shape.members)]
