"""Training the listener."""

import math

import pytorch_lightning as pl
from torch.utils.data import DataLoader

from lipscribe import layout
from lipscribe.data.dataset import PARTS, Dataset
from lipscribe.data.sounds import SoundStore
from lipscribe.recipes.listener.batches import TrainingBatches, ValidationBatches
from lipscribe.recipes.listener.network import ListenerMember
from lipscribe.recipes.listener.noise import heard_in
from lipscribe.recipes.listener.settings import RECIPE, ListenerSettings
from lipscribe.recipes.reader.labels import frequent_words
from lipscribe.recipes.reader.module import ReaderModule
from lipscribe.recipes.reader.network import ReaderShape, SentenceReader
from lipscribe.settings import Settings
from lipscribe.training.hardware import side_by_side
from lipscribe.training.trainer import OnEpoch, Trained, fit

_MOST_EPOCHS, _SHORTEST_EPOCH = 5, 25


def sounds_of(data: Dataset) -> SoundStore:
    return SoundStore(data.project / layout.SOUNDS)


class ListenerModule(ReaderModule):
    settings: ListenerSettings

    def train_dataloader(self) -> DataLoader:
        given = self.data, sounds_of(self.data), self.network, self.settings
        return self.loader(TrainingBatches(*given, self.steps, self.global_rank))

    def val_dataloader(self) -> DataLoader:
        return self.loader(ValidationBatches(self.data, sounds_of(self.data), self.network))


def lacking(data: Dataset) -> str | None:
    if (
        not (data.project / layout.SOUNDS).exists()
        or sounds_of(data).crops_digest != data.crops.digest
    ):
        return "the sound is not extracted for these crops (run `dvc repro extract_sounds`)"
    heard = [
        heard_in(data, sounds_of(data), part) & data.tables.videos["has_words"] for part in PARTS
    ]
    if heard[0].sum() < len(data.split.train) / 2 or not all(part.any() for part in heard):
        return "too few of the videos have sound and words"
    return None


def build(data: Dataset, settings: Settings) -> SentenceReader:
    chosen = ListenerSettings.of(settings)
    own = chosen.network, chosen.options
    shape = ReaderShape(0, chosen.hidden, chosen.new_members, *frequent_words(data), *own)
    return SentenceReader(shape, chosen, settings.project, ListenerMember)


def train(
    data: Dataset, settings: Settings, on_epoch: OnEpoch | None = None, as_stage: bool = False
) -> Trained:
    chosen = ListenerSettings.of(settings)
    pl.seed_everything(chosen.seed, verbose=False)
    network, steps = build(data, settings), chosen.steps_for(data.minutes, data.corpus.effort)
    epochs = min(_MOST_EPOCHS, math.ceil(steps / _SHORTEST_EPOCH))
    inputs = data.digest, sounds_of(data).digest
    checkpoint = RECIPE.checkpoint(settings, inputs) if as_stage else None
    with side_by_side(settings.hardware, chosen.new_members) as pool:
        pace = math.ceil(steps / epochs), chosen.learning_rate
        module = ListenerModule(network, data, chosen, settings.hardware, *pace, pool)
        fit(module, epochs, on_epoch, RECIPE.name if as_stage else None, checkpoint)
    return Trained(network.cpu().eval(), module.history)
