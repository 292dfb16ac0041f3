"""Training the phoneme classifier."""

import copy

import pytorch_lightning as pl
import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader

from lipscribe.data.dataset import PARTS, Dataset
from lipscribe.evaluation.accuracy import Accuracy
from lipscribe.recipes.own_network import Network, build_network
from lipscribe.recipes.stcnn.batches import ClipViewer, PhonemeBatches
from lipscribe.recipes.stcnn.network import STCNN
from lipscribe.recipes.stcnn.settings import StcnnSettings
from lipscribe.settings import Settings
from lipscribe.training.nesterov import DecayingNesterov
from lipscribe.training.trainer import Learner, OnEpoch, Trained, fit

_AVERAGE_EVERY, _FEWEST_EPOCHS, _MOST_EPOCHS = 4, 10, 60


class StcnnModule(Learner):
    def __init__(self, network: Network, data: Dataset, settings: Settings) -> None:
        super().__init__(settings.hardware)
        self.network, self.data, self.settings = network, data, StcnnSettings.of(settings)
        self.averaged = copy.deepcopy(network).requires_grad_(False)
        self.train_accuracy, self.val_accuracy = Accuracy(), Accuracy()

    def _loader(self, training: bool) -> DataLoader:
        view = ClipViewer.of(self.network, self.data, self.settings)
        ranks = self.global_rank, self.trainer.world_size
        return self.loader(PhonemeBatches(view, self.settings, training, *ranks))

    def train_dataloader(self) -> DataLoader:
        return self._loader(training=True)

    def val_dataloader(self) -> DataLoader:
        return self._loader(training=False)

    def configure_optimizers(self) -> DecayingNesterov:
        chosen = self.settings.learning_rate, self.settings.momentum, self.settings.decay
        self.optimiser = DecayingNesterov(self.network.parameters(), *chosen)
        return self.optimiser

    def _step(self, network: Network, batch: tuple[Tensor, Tensor], accuracy: Accuracy) -> Tensor:
        clips, labels = batch
        scores = network(clips).float()
        # Silence is learnt, for sliding over videos, but it is easy and is never scored.
        spoken = labels != self.data.silence
        accuracy.update(scores[spoken, :-1], labels[spoken])
        smoothing = self.settings.label_smoothing
        return functional.cross_entropy(scores, labels, label_smoothing=smoothing)

    def training_step(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        return self._step(self.network, batch, self.train_accuracy)

    def validation_step(self, batch: tuple[Tensor, Tensor]) -> None:
        self._step(self.averaged, batch, self.val_accuracy)

    def on_train_batch_end(self, *_: object) -> None:
        if self.global_step % _AVERAGE_EVERY == 0:
            self._average()

    @torch.no_grad()
    def _average(self) -> None:
        share = 1 / max(1, self.settings.averaging * self.global_step / _AVERAGE_EVERY)
        latest = self.network.state_dict()
        for name, mean in self.averaged.state_dict().items():
            mean.lerp_(latest[name], share) if mean.is_floating_point() else mean.copy_(
                latest[name]
            )

    def on_train_epoch_start(self) -> None:
        self.optimiser.look_ahead()

    def on_validation_start(self) -> None:
        self.optimiser.settle()
        self._average()

    def on_validation_epoch_end(self) -> None:
        self.record(self.train_accuracy.take("train") | self.val_accuracy.take("val"))


def lacking(data: Dataset) -> str | None:
    if all(data.tables.videos["is_timed"][data.is_in(part)].any() for part in PARTS):
        return None
    return "the STCNN needs phoneme times, and too few videos have sound or times of their own"


def build(data: Dataset, settings: Settings) -> Network:
    return build_network(STCNN, StcnnSettings.of(settings), len(data.classes), settings.project)


def train(
    data: Dataset, settings: Settings, on_epoch: OnEpoch | None = None, as_stage: bool = False
) -> Trained:
    chosen = StcnnSettings.of(settings)
    pl.seed_everything(chosen.seed, verbose=False)
    module = StcnnModule(build(data, settings), data, settings)
    batches = len(data.clips_of("train", with_silence=True)) / chosen.batch_size
    epochs = chosen.epochs or min(max(round(chosen.steps / batches), _FEWEST_EPOCHS), _MOST_EPOCHS)
    fit(module, epochs, on_epoch, "stcnn" if as_stage else None)
    return Trained(module.averaged.cpu().eval(), module.history)
