"""The two networks behind one face, so that a study can run either."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import torch

from lipscribe.clips.dataset import Dataset, Part
from lipscribe.networks.sentence_reader import SentenceReader
from lipscribe.networks.stcnn import STCNN
from lipscribe.networks.weights import to_onnx
from lipscribe.reading.reader import Reader
from lipscribe.settings import Settings
from lipscribe.training.packaging import best_guesses, export_reader, package_reader, read_videos
from lipscribe.training.phoneme_results import PhonemeResults
from lipscribe.training.reader_training import new_reader, train_reader
from lipscribe.training.scorers import ReaderScorer
from lipscribe.training.stcnn_module import train_stcnn
from lipscribe.training.trainer import Figures


class Route(NamedTuple):
    build: Callable[[Dataset, Settings], Any]
    train: Callable[..., Any]
    score: Callable[[Any, Dataset, Settings, Part], Figures]
    export: Callable[[Any, Dataset, Settings], bytes]


def numbers_in(tree: dict[str, Any], prefix: str) -> Figures:
    """Nested figures under MLflow's names, such as `test/speakers/s1/top1`."""
    flat: Figures = {}
    for key, value in tree.items():
        name = f"{prefix}/{''.join(c if c.isalnum() or c in '_-' else '_' for c in key)}"
        if isinstance(value, dict):
            flat |= numbers_in(value, name)
        elif isinstance(value, list):
            flat |= {f"{name}/low": value[0], f"{name}/high": value[1]}
        elif isinstance(value, int | float):
            flat[name] = value
    return flat


def _score_stcnn(network: STCNN, data: Dataset, settings: Settings, part: Part) -> Figures:
    results = PhonemeResults.of_network(network, data, settings.train, part)
    return numbers_in(results.top_k() | {"speakers": results.by_speaker()}, part)


def _export_stcnn(network: STCNN, data: Dataset, settings: Settings) -> bytes:
    shape = settings.train
    return to_onnx(network, torch.zeros(2, shape.frames, shape.height, shape.width), "clips")


def _score_reader(
    network: SentenceReader, data: Dataset, settings: Settings, part: Part
) -> Figures:
    with TemporaryDirectory() as scratch:
        package_reader(network, data, settings, Path(scratch, "reader"))
        reader = Reader.load(Path(scratch, "reader"))
    return {
        f"{part}/wer": read_videos(reader, data, part).rate,
        f"{part}/best_guess_wer": best_guesses(reader, data, part).rate,
    }


ROUTES = {
    "stcnn": Route(
        lambda data, settings: STCNN(settings.train, len(data.classes)),
        train_stcnn,
        _score_stcnn,
        _export_stcnn,
    ),
    "reader": Route(
        new_reader,
        train_reader,
        _score_reader,
        lambda network, data, settings: export_reader(ReaderScorer(network, data), data),
    ),
}
