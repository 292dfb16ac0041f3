"""One step of the sentence reader's training."""

from concurrent.futures import Executor, Future
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer
from torch.utils.data import DataLoader
from torchmetrics import MeanMetric

from lipscribe.data.dataset import Dataset
from lipscribe.evaluation.accuracy import Accuracy
from lipscribe.recipes.reader.batches import SentenceBatch, TrainingBatches, ValidationBatches
from lipscribe.recipes.reader.labels import class_counts
from lipscribe.recipes.reader.loss import reader_loss
from lipscribe.recipes.reader.network import Heads, SentenceReader
from lipscribe.settings import HardwareSettings
from lipscribe.training.muon import Muon
from lipscribe.training.trainer import Learner

# What is added, in training alone, to the scores of a class that has no example.
_SPARED = -8.0


class ReaderModule(Learner):
    def __init__(
        self,
        network: SentenceReader,
        data: Dataset,
        settings: Any,
        hardware: HardwareSettings,
        steps: int,
        rate: float,
        pool: Executor | None,
    ) -> None:
        """`steps` make one epoch. With a `pool`, the members learn side by side."""
        super().__init__(hardware)
        self.automatic_optimization = False
        self.network, self.data, self.steps = network, data, steps
        self._pool, self._updates = pool, dict[int, Future]()
        self.settings, self.rate = settings, rate
        self.train_loss, self.val_loss = MeanMetric("disable"), MeanMetric("disable")
        self.val_accuracy, self._offsets = Accuracy(), list[Tensor]()

    def spare_unseen_classes(self) -> None:
        """So that a model does not unlearn the words that a few new videos happen to lack."""
        shape, videos = self.network.shape, self.data.tables.videos
        if videos["is_timed"][self.data.is_in("train")].all():
            counts = class_counts(self.data, shape.word_units, shape.words)
            self._offsets = [
                torch.tensor(_SPARED * (own == 0)).float() for own in (counts[0], *counts)
            ]

    def _spared(self, heads: Heads) -> Heads:
        pairs = zip(heads, self._offsets, strict=False)
        shifted = [(head + offset.to(head.device)).log_softmax(-1) for head, offset in pairs]
        return Heads(*shifted) if shifted else heads

    def train_dataloader(self) -> DataLoader:
        place = self.steps, self.global_rank
        return self.loader(TrainingBatches(self.data, self.network, self.settings, *place))

    def val_dataloader(self) -> DataLoader:
        # Every rank sees all of it, so the means are one process's.
        return self.loader(ValidationBatches(self.data, self.network))

    def configure_optimizers(self) -> list[Optimizer]:
        self._optimisers = list(map(self._optimisers_of, self.network.members))
        return [optimiser for own in self._optimisers for optimiser in own]

    def _optimisers_of(self, member: nn.Module) -> list[Optimizer]:
        # As its authors advise, Muon leaves out the first layer, the last, and all vectors.
        inner = set([p for p in member.parameters() if p.ndim > 1][1:-1])
        free = [p for p in member.parameters() if p.requires_grad]
        dtype = torch.bfloat16 if self.trainer.precision == "bf16-mixed" else torch.float32
        decay, optimisers = self.settings.weight_decay, list[Optimizer]()
        if matrices := [p for p in free if p in inner]:
            optimisers.append(Muon(matrices, self.rate, decay, dtype))
        if rest := [p for p in free if p not in inner]:
            optimisers.append(AdamW(rest, self.rate, (0.9, 0.98), weight_decay=decay, fused=True))
        return optimisers

    def on_train_epoch_start(self) -> None:
        torch.manual_seed(hash((self.settings.seed, self.current_epoch, self.global_rank)) % 2**32)

    def training_step(self, batches: list[SentenceBatch], number: int) -> None:
        step = self.current_epoch * self.steps + number
        left = 1 - step / (self.steps * (self.trainer.max_epochs or 1))
        share = min((step + 1) / self.settings.warm_up_steps, 1, left / self.settings.cool_down)
        losses = []
        # Forward passes keep their order, and so dropout its numbers. The rest of a member's step
        # may overlap them, until its own next one.
        for member, batch in enumerate(batches):
            self._wait_for(member)
            heads = self._spared(self.network.heads(member, batch.inputs))
            losses.append(reader_loss(heads, batch, self.settings))
            if self._pool:
                self._updates[member] = self._pool.submit(self._update, member, share, losses[-1])
        if not self._pool:
            self.manual_backward(torch.stack(losses).sum())
            for member in range(len(batches)):
                self._update(member, share)
        if number == self.steps - 1:
            self._wait_for(*self._updates)
        self.train_loss.update(torch.stack(losses).detach().mean())

    def _wait_for(self, *members: int) -> None:
        for member in members:
            if member in self._updates:
                self._updates.pop(member).result()

    def _update(self, member: int, share: float, loss: Tensor | None = None) -> None:
        if loss is not None:
            loss.backward()
        for optimiser in self._optimisers[member]:
            optimiser.param_groups[0]["lr"] = share * self.rate
            optimiser.step()
            optimiser.zero_grad()

    def validation_step(self, batches: list[SentenceBatch]) -> None:
        heads = self.network([batch.inputs for batch in batches])
        self.val_loss.update(
            torch.stack([reader_loss(h, batches[0], self.settings) for h in heads])
        )
        scores, said = torch.cat([h.phonemes for h in heads]).mean(0), batches[0].labels[0, :, 0]
        self.val_accuracy.update(scores[said > 0], said[said > 0])

    def on_validation_epoch_end(self) -> None:
        figures = self.val_accuracy.take("val")
        for name, loss in (("train/loss", self.train_loss), ("val/loss", self.val_loss)):
            figures[name] = loss.compute().item()
            loss.reset()
        self.record(figures)
