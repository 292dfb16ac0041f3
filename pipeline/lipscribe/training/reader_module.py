"""One step of the sentence reader's training."""

from collections.abc import Iterator
from typing import cast

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torchmetrics import MeanMetric

from lipscribe.clips.dataset import Dataset
from lipscribe.clips.frame_labels import Labeller
from lipscribe.clips.sentence_batches import (
    UNLABELLED,
    SentenceBatch,
    TrainingBatches,
    whole_videos,
)
from lipscribe.networks.sentence_reader import SIZE, Heads, SentenceReader
from lipscribe.settings import ReaderSettings
from lipscribe.training.accuracy import Accuracy
from lipscribe.training.muon import Muon
from lipscribe.training.trainer import Learner
from lipscribe.video.picture import Grey

_CTC_WEIGHT, _FRAME_WEIGHTS, _WHOLE_WORD_WEIGHT = 0.3, (0.7, 0.3, 0.3), 2.0
_WARM_UP_STEPS, _DECAYING_SHARE = 60, 0.7


def reader_loss(heads: Heads, batch: SentenceBatch) -> Tensor:
    """CTC, and losses for each frame and each word where there are times."""
    clips, frames = batch.labels.shape[:2]
    # zero_infinity: a clip too short for its phonemes teaches nothing, and harms nothing.
    ctc = functional.ctc_loss(
        heads.ctc.transpose(0, 1),
        batch.phonemes,
        torch.full((clips,), frames),
        batch.phoneme_counts,
        reduction="sum",
        zero_infinity=True,
    )
    count = max(clips, len(batch.phonemes))
    if (batch.labels == UNLABELLED).any():
        return (ctc - heads.ctc[..., 0][batch.labels[..., 0] == 0].sum()) / count
    framewise = sum(
        weight * functional.nll_loss(scores.flatten(0, 1), labels.flatten())
        for weight, scores, labels in zip(
            _FRAME_WEIGHTS, heads[1:], batch.labels.unbind(-1), strict=True
        )
    )
    whole_words = _whole_word_loss(heads.words, batch.labels[..., -1])
    return _CTC_WEIGHT * ctc / count + framewise + _WHOLE_WORD_WEIGHT * whole_words


def _whole_word_loss(scores: Tensor, labels: Tensor) -> Tensor:
    """A word's frames are judged together, as in the search, and short words count fully."""
    begins = labels.diff(prepend=torch.full_like(labels[:, :1], -1)).flatten() != 0
    word = begins.cumsum(0) - 1
    sums = scores.new_zeros(int(begins.sum()), scores.shape[-1]).index_add(
        0, word, scores.flatten(0, 1)
    )
    said = labels.flatten()[begins]
    loss = functional.cross_entropy(
        sums / word.bincount()[:, None], said, ignore_index=0, reduction="sum"
    )
    return loss / (said > 0).sum().clamp(min=1)


class _Epochs:
    """A batch for each member: `steps` of them to train, or else the validation videos."""

    def __init__(self, module: "ReaderModule", steps: int | None) -> None:
        self._module, self._steps = module, steps

    def __iter__(self) -> Iterator[list[SentenceBatch]]:
        module, members = self._module, self._module.network.shape.members
        if self._steps is None:
            yield from (
                [video] * members for video in whole_videos(module.data, module.labeller, SIZE)
            )
            return
        for step in range(self._steps):
            place = [module.settings.seed, len(module.history), step, module.global_rank]
            rng = np.random.default_rng(place)
            yield [module.batches.draw(rng) for _ in range(members)]

    def __len__(self) -> int:
        return self._steps or len(self._module.data.split.val)


class ReaderModule(Learner):
    def __init__(
        self,
        network: SentenceReader,
        data: Dataset,
        worn: Grey,
        settings: ReaderSettings,
        steps: int,
    ) -> None:
        """`steps` make one epoch."""
        super().__init__()
        self.automatic_optimization = False
        self.network, self.data, self.settings, self.steps = network, data, settings, steps
        self.labeller = Labeller(network.shape.word_units, network.shape.words)
        self.batches = TrainingBatches(data, worn, settings, self.labeller, SIZE)
        self.train_loss, self.val_loss = MeanMetric("disable"), MeanMetric("disable")
        self.val_accuracy = Accuracy()

    def train_dataloader(self) -> _Epochs:
        return _Epochs(self, self.steps)

    def val_dataloader(self) -> _Epochs:
        return _Epochs(self, None)  # Every rank sees all of it, so the means are one process's.

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        # As its authors advise, Muon leaves out the first layer, the last, and all vectors.
        matrices = (
            [p for p in member.parameters() if p.ndim > 1] for member in self.network.members
        )
        inner = [weight for layers in matrices for weight in layers[1:-1]]
        rest = [p for p in self.network.parameters() if all(p is not weight for weight in inner)]
        rate, decay = self.settings.learning_rate, self.settings.weight_decay
        dtype = torch.bfloat16 if self.trainer.precision == "bf16-mixed" else torch.float32
        adam = torch.optim.AdamW(rest, rate, (0.9, 0.98), weight_decay=decay, fused=True)
        return [Muon(inner, rate, decay, dtype), adam]

    def on_train_epoch_start(self) -> None:
        torch.manual_seed(hash((self.settings.seed, self.current_epoch, self.global_rank)) % 2**32)

    def _step(self, batches: list[SentenceBatch]) -> tuple[list[Heads], Tensor]:
        heads = self.network([batch.video for batch in batches])
        return heads, torch.stack(list(map(reader_loss, heads, batches))).mean()

    def training_step(self, batches: list[SentenceBatch], number: int) -> None:
        _, loss = self._step(batches)
        self.network.zero_grad()
        self.manual_backward(loss)
        step = self.current_epoch * self.steps + number
        left = 1 - step / (self.steps * (self.trainer.max_epochs or 1))
        share = min((step + 1) / _WARM_UP_STEPS, 1, left / _DECAYING_SHARE)
        for optimiser in cast(list, self.optimizers()):
            optimiser.param_groups[0]["lr"] = share * self.settings.learning_rate
            optimiser.step()
        self.train_loss.update(loss.detach())

    def validation_step(self, batches: list[SentenceBatch]) -> None:
        heads, loss = self._step(batches)
        self.val_loss.update(loss)
        scores, said = torch.cat([h.phonemes for h in heads]).mean(0), batches[0].labels[0, :, 0]
        self.val_accuracy.update(scores[said > 0], said[said > 0])

    def on_validation_epoch_end(self) -> None:
        figures = self.val_accuracy.take("val")
        for name, loss in (("train/loss", self.train_loss), ("val/loss", self.val_loss)):
            figures[name] = loss.compute().item()
            loss.reset()
        self.record(figures)
