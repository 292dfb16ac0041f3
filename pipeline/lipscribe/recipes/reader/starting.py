"""What training starts from: a new network, or a model folder's with this corpus's words added."""

from pathlib import Path

import torch
from safetensors.torch import load_file

from lipscribe.data.dataset import Dataset
from lipscribe.errors import LipscribeError
from lipscribe.phonetics.phonemes import UNITS
from lipscribe.provenance import read_trained_on, was_seen
from lipscribe.reading.framewise.folder import ModelInfo, read_info
from lipscribe.reading.model_folder import BASE, DESCRIPTION, WEIGHTS, as_record, decoding
from lipscribe.recipes.reader.labels import OTHER_WORD, frequent_words
from lipscribe.recipes.reader.lip_times import with_lip_times
from lipscribe.recipes.reader.network import ReaderShape, SentenceReader
from lipscribe.recipes.reader.settings import AUTO, ReaderSettings
from lipscribe.settings import Settings

_MOST_MINUTES_FROM_BASE, _MUCH_MINUTES = 15, 5
_SHAPING = ("channels", "hidden", "network", "options")


def _shape_of(model: Path) -> ReaderShape:
    with decoding(model / DESCRIPTION):
        return as_record(ReaderShape, read_info(model).shape)


def _fits(info: ModelInfo, data: Dataset) -> bool:
    return (info.region, info.detector) == (data.crops.region, data.crops.detector.name)


def _base_suits(data: Dataset, settings: ReaderSettings) -> bool:
    """A corpus of which it has seen any part is left to start afresh, so its figures are clean."""
    usual = ReaderSettings()
    if data.minutes > _MOST_MINUTES_FROM_BASE or data.corpus.synthetic:
        return False
    info, seen = read_info(BASE), read_trained_on(BASE)
    return (
        _fits(info, data)
        and settings.new_members <= _shape_of(BASE).members
        and all(getattr(settings, name) == getattr(usual, name) for name in _SHAPING)
        and not any(was_seen(video.id, video.digest, seen) for video in data.tables.utterances)
    )


def starting_model(data: Dataset, settings: Settings) -> Path | None:
    chosen = ReaderSettings.of(settings)
    if chosen.start_from == AUTO:
        return BASE if _base_suits(data, chosen) else None
    return chosen.starting_model(settings.project)


def novelty(data: Dataset, start: Path | None) -> float:
    """From 0, for a few videos of words that the starting model knows, to 1, for much to learn."""
    if start is None or data.has_lip_times:
        return 1
    known = set(_shape_of(start).words)
    is_new = [word not in known for video in data.utterances("train") for word in video.words]
    return min(1, max(sum(is_new) / max(1, len(is_new)), (data.minutes / _MUCH_MINUTES) ** 2))


def build(data: Dataset, settings: Settings) -> SentenceReader:
    chosen, project = ReaderSettings.of(settings), settings.project
    start = starting_model(data, settings)
    if start is None:
        word_units, words = frequent_words(data)
        size = chosen.channels, chosen.hidden, chosen.new_members
        own = chosen.network, chosen.options
        return SentenceReader(ReaderShape(*size, word_units, words, *own), chosen, project)
    info = read_info(start)
    if not _fits(info, data):
        raise LipscribeError(
            f"{start}: was trained on other crops. Set crop.region to the one it "
            f"used, and crop.detector to {info.detector}."
        )
    old = _shape_of(start)
    word_units, words = frequent_words(with_lip_times(data, start))
    shape = old._replace(
        members=(chosen.members or old.members) if start == BASE else old.members,
        word_units=list(dict.fromkeys(old.word_units + word_units)),
        words=list(dict.fromkeys(old.words + words)),
    )
    # A model folder never makes code run: params.yaml must name the network itself.
    network = SentenceReader(shape, chosen, project)
    try:
        _load_grown(network, old, start / WEIGHTS)
    except (KeyError, RuntimeError, IndexError):
        raise LipscribeError(
            f"{start}: its weights are another network's. Set reader.network to "
            f"{shape.network or 'null'}, as it was then."
        ) from None
    return network


def _load_grown(network: SentenceReader, old: ReaderShape, path: Path) -> None:
    """A new word's outputs start as copies of those for "another word". Members beyond the
    model's own start as copies too."""
    rows, saved, weights = list(range(2 * len(UNITS))), load_file(path), {}
    count = len(rows)
    for had, has in ((old.word_units, network.shape.word_units), (old.words, network.shape.words)):
        known = OTHER_WORD + 1 + len(had)
        rows += [*range(count, count + known), *[count + OTHER_WORD] * (len(has) - len(had))]
        count += known
    for name, own in network.state_dict().items():
        _, member, rest = name.split(".", 2)
        weight = saved[f"members.{int(member) % old.members}.{rest}"]
        is_head = own.shape != weight.shape and weight.shape[:1] == (count,)
        weights[name] = weight[torch.tensor(rows)] if is_head else weight
    network.load_state_dict(weights)
