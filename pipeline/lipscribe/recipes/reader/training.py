"""Training the sentence reader: from scratch or from a model, and on from an interruption."""

import math
from pathlib import Path

import pytorch_lightning as pl
import torch

from lipscribe.data.dataset import Dataset
from lipscribe.files import digest
from lipscribe.reading.model_folder import WEIGHTS
from lipscribe.recipes.reader.lip_times import with_lip_times
from lipscribe.recipes.reader.module import ReaderModule
from lipscribe.recipes.reader.settings import RECIPE, ReaderSettings
from lipscribe.recipes.reader.starting import build, novelty, starting_model
from lipscribe.settings import Settings
from lipscribe.training.hardware import side_by_side
from lipscribe.training.trainer import OnEpoch, Trained, fit

_MOST_EPOCHS, _SHORTEST_EPOCH = 9, 25
_FULL_ADAPTING_RATE = 0.7


def lacking(data: Dataset) -> str | None:
    return None


def schedule(data: Dataset, settings: ReaderSettings, start: Path | None) -> tuple[int, float]:
    """The steps and the learning rate. A model that has little to learn is adapted gently."""
    new = novelty(data, start)
    steps = settings.steps_for(
        data.minutes, data.corpus.effort, new + (1 - new) * settings.adapting_steps
    )
    full_rate = _FULL_ADAPTING_RATE if start else 1
    return steps, settings.learning_rate * (new * full_rate + (1 - new) * settings.adapting_rate)


def train(
    data: Dataset, settings: Settings, on_epoch: OnEpoch | None = None, as_stage: bool = False
) -> Trained:
    chosen = ReaderSettings.of(settings)
    pl.seed_everything(chosen.seed, verbose=False)
    network = build(data, settings)
    for weight in (p for p in network.parameters() if p.ndim == 4):
        weight.data = weight.data.contiguous(memory_format=torch.channels_last)
    start = starting_model(data, settings)
    data = with_lip_times(data, start)
    steps, rate = schedule(data, chosen, start)
    epochs = min(_MOST_EPOCHS, math.ceil(steps / _SHORTEST_EPOCH))
    inputs = data.digest, start and digest(start / WEIGHTS)
    checkpoint = RECIPE.checkpoint(settings, inputs) if as_stage else None
    with side_by_side(settings.hardware, network.shape.members) as pool:
        module = ReaderModule(
            network, data, chosen, settings.hardware, math.ceil(steps / epochs), rate, pool
        )
        if start:
            module.spare_unseen_classes()
        fit(module, epochs, on_epoch, "reader" if as_stage else None, checkpoint)
    return Trained(network.cpu().eval(), module.history)
