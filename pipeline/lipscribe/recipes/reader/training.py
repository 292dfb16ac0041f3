"""Training the sentence reader: from scratch or from a model, and on from an interruption."""

import math
from pathlib import Path

import pytorch_lightning as pl
import torch

from lipscribe.data.dataset import Dataset
from lipscribe.errors import LipscribeError
from lipscribe.files import digest, digest_of
from lipscribe.reading.model_folder import read_info
from lipscribe.recipes.reader.labels import frequent_words
from lipscribe.recipes.reader.module import ReaderModule
from lipscribe.recipes.reader.network import ReaderShape, SentenceReader
from lipscribe.recipes.reader.settings import RECIPE, ReaderSettings
from lipscribe.settings import Settings
from lipscribe.sourcecode import code_digest
from lipscribe.training.hardware import side_by_side
from lipscribe.training.trainer import OnEpoch, Trained, fit
from lipscribe.training.weights import WEIGHTS, load_weights
from lipscribe.video.picture import FRAME_RATE

_MOST_EPOCHS, _SHORTEST_EPOCH = 9, 25


def lacking(data: Dataset) -> str | None:
    return None


def build(data: Dataset, settings: Settings) -> SentenceReader:
    chosen, project = ReaderSettings.of(settings), settings.project
    start = chosen.starting_model(project)
    if start is None:
        size = (chosen.channels, chosen.hidden, chosen.members)
        own = (chosen.network, chosen.options)
        return SentenceReader(ReaderShape(*size, *frequent_words(data), *own), chosen, project)
    info = read_info(start)
    shape = ReaderShape(**info.shape)
    if (info.region, info.detector) != (data.crops.region, data.crops.detector.name):
        raise LipscribeError(
            f"{start}: was trained on other crops. Set crop.region to the one it "
            f"used, and crop.detector to {info.detector}."
        )
    # A model folder never makes code run: params.yaml must name the network itself.
    try:
        return load_weights(SentenceReader(shape, chosen, project), start / WEIGHTS).train()
    except RuntimeError:
        raise LipscribeError(
            f"{start}: its weights are another network's. Set reader.network to "
            f"{shape.network or 'null'}, as it was then."
        ) from None


def total_steps(data: Dataset, settings: ReaderSettings) -> int:
    if settings.steps:
        return settings.steps
    minutes = data.tables.videos["frames"][data.is_in("train")].sum() / FRAME_RATE / 60
    least = settings.least_steps * (settings.adapting_steps if settings.start_from else 1)
    return round((least + settings.steps_per_minute * minutes**0.75) * data.corpus.effort)


def _checkpoint(data: Dataset, settings: Settings) -> Path:
    """Only the same data, settings and code may go on from a checkpoint."""
    start = ReaderSettings.of(settings).starting_model(settings.project)
    code = code_digest(*RECIPE.code(settings, "training"))
    inputs = (
        data.digest,
        settings.dotted("reader", "hardware"),
        code,
        start and digest(start / WEIGHTS),
    )
    return settings.project.cache / "checkpoints" / f"{RECIPE.name}-{digest_of(inputs)}.ckpt"


def train(
    data: Dataset, settings: Settings, on_epoch: OnEpoch | None = None, as_stage: bool = False
) -> Trained:
    chosen = ReaderSettings.of(settings)
    pl.seed_everything(chosen.seed, verbose=False)
    network = build(data, settings)
    for weight in (p for p in network.parameters() if p.ndim == 4):
        weight.data = weight.data.contiguous(memory_format=torch.channels_last)
    steps = total_steps(data, chosen)
    epochs = min(_MOST_EPOCHS, math.ceil(steps / _SHORTEST_EPOCH))
    checkpoint = _checkpoint(data, settings) if as_stage else None
    with side_by_side(settings.hardware, network.shape.members) as pool:
        module = ReaderModule(network, data, settings, math.ceil(steps / epochs), pool)
        fit(module, epochs, on_epoch, "reader" if as_stage else None, checkpoint)
    return Trained(network.cpu().eval(), module.history)
