"""Training the phoneme classifier."""

from typing import NamedTuple

import pytorch_lightning as pl
from torch import Tensor
from torch.nn import functional

from lipscribe.clips.dataset import Dataset
from lipscribe.clips.phoneme_batches import PhonemeBatches
from lipscribe.networks.stcnn import STCNN
from lipscribe.settings import Settings, TrainSettings
from lipscribe.training.accuracy import Accuracy
from lipscribe.training.nesterov import DecayingNesterov
from lipscribe.training.trainer import Figures, Learner, OnEpoch, make_trainer


class StcnnModule(Learner):
    def __init__(self, network: STCNN, data: Dataset, settings: TrainSettings) -> None:
        super().__init__()
        self.network, self.data, self.settings = network, data, settings
        self.train_accuracy, self.val_accuracy = Accuracy(), Accuracy()

    def _batches(self, training: bool) -> PhonemeBatches:
        ranks = self.global_rank, self.trainer.world_size
        return PhonemeBatches(self.data, self.settings, training, *ranks)

    def train_dataloader(self) -> PhonemeBatches:
        return self._batches(training=True)

    def val_dataloader(self) -> PhonemeBatches:
        return self._batches(training=False)

    def configure_optimizers(self) -> DecayingNesterov:
        chosen = self.settings.learning_rate, self.settings.momentum, self.settings.decay
        self.optimiser = DecayingNesterov(self.network.parameters(), *chosen)
        return self.optimiser

    def _step(self, batch: tuple[Tensor, Tensor], accuracy: Accuracy) -> Tensor:
        clips, labels = batch
        scores = self.network(clips).float()
        # Silence is learnt, for sliding over videos, but it is easy and is never scored.
        spoken = labels != self.data.silence
        accuracy.update(scores[spoken, :-1], labels[spoken])
        return functional.cross_entropy(scores, labels)

    def training_step(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        return self._step(batch, self.train_accuracy)

    def validation_step(self, batch: tuple[Tensor, Tensor]) -> None:
        self._step(batch, self.val_accuracy)

    def on_train_epoch_start(self) -> None:
        self.optimiser.look_ahead()

    def on_validation_start(self) -> None:
        self.optimiser.settle()

    def on_validation_epoch_end(self) -> None:
        self.record(self.train_accuracy.take("train") | self.val_accuracy.take("val"))


class TrainedStcnn(NamedTuple):
    network: STCNN
    history: list[Figures]


def train_stcnn(
    data: Dataset, settings: Settings, on_epoch: OnEpoch | None = None, as_stage: bool = False
) -> TrainedStcnn:
    pl.seed_everything(settings.train.seed, verbose=False)
    module = StcnnModule(STCNN(settings.train, len(data.classes)), data, settings.train)
    label = "train" if as_stage else None
    make_trainer(settings.hardware, settings.train.epochs, on_epoch, label).fit(module)
    return TrainedStcnn(module.network.cpu().eval(), module.history)
