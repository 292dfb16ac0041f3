"""How well the phoneme classifier does, for studies and for the report."""

from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.nn import functional

from lipscribe import layout
from lipscribe.data.dataset import Dataset, Part
from lipscribe.evaluation.accuracy import TOP_K
from lipscribe.evaluation.figures import confusion_figure, grouped_bars, sheet
from lipscribe.evaluation.numbers import numbers_in
from lipscribe.evaluation.report import Report
from lipscribe.evaluation.word_errors import WordErrors
from lipscribe.files import write_json
from lipscribe.reading.framewise.reader import TrainedReader
from lipscribe.recipes.own_network import Network
from lipscribe.recipes.stcnn.batches import ClipViewer
from lipscribe.recipes.stcnn.results import PhonemeResults
from lipscribe.recipes.stcnn.scorer import SlidingScorer
from lipscribe.recipes.stcnn.settings import StcnnSettings
from lipscribe.settings import Settings
from lipscribe.training.trainer import Figures
from lipscribe.training.weights import to_onnx

_PAIRS = 5


class _Probabilities(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, clips: torch.Tensor) -> torch.Tensor:
        return self.network(functional.layer_norm(clips, self.network.size, eps=1.0)).softmax(1)


def export(network: Network, data: Dataset, settings: Settings, folder: Path) -> None:
    shape = StcnnSettings.of(settings).frames, *network.size
    write_json(folder / "stcnn.json", {"classes": data.classes, "shape": shape})
    onnx = to_onnx(_Probabilities(network), torch.zeros(2, *shape), "clips")
    (folder / "stcnn.onnx").write_bytes(onnx)


def score(network: Network, data: Dataset, settings: Settings, parts: set[Part]) -> Figures:
    view = ClipViewer.of(network, data, StcnnSettings.of(settings))
    figures: Figures = {}
    for part in parts:
        results = PhonemeResults.of_network(network, view, part)
        figures |= numbers_in(results.top_k() | {"speakers": results.by_speaker()}, part)
    return figures


def report(network: Network, data: Dataset, settings: Settings, report: Report) -> Figures:
    view = ClipViewer.of(network, data, StcnnSettings.of(settings))
    results = PhonemeResults.of_network(network, view, "test")
    speakers, names = results.by_speaker(intervals=True), results.classes
    accuracies = {
        "stcnn": results.top_k(intervals=True),
        "nearest_mean": PhonemeResults.of_nearest_mean(view, "test").top_k(intervals=True),
        "majority": PhonemeResults.of_majority(data, "test").top_k(intervals=True),
        "chance": {f"top{k}": min(1, k / len(names)) for k in TOP_K},
    }
    report.metrics |= accuracies | {"speakers": speakers}
    report.metrics |= {"classes": results.by_class(), "visemes": results.by_viseme()}
    report.headline |= {f"top{k}": accuracies["stcnn"][f"top{k}"] for k in (1, 3)}
    report.lines |= {f"{name} top-1": figures["top1"] for name, figures in accuracies.items()}
    table = pd.DataFrame.from_dict(speakers, orient="index")
    report.tables["speakers.json"] = table.reset_index(names="speaker")
    report.save(grouped_bars(table[[f"top{k}" for k in TOP_K]]), "accuracy_by_speaker")
    report.confusions = [
        {"said": names[said], "read": names[read]}
        for said, read in zip(results.said, results.read, strict=True)
    ]
    report.save(confusion_figure(results.confusions(), names), "confusion_matrix")
    report.save(sheet(_confused_pairs(results, view._replace(length=8))), "confused_pairs")
    errors = _sentences(SlidingScorer(network, view), data)
    report.add_sentences("stcnn", errors, errors.figures(list(data.corpus.slots)))
    return numbers_in(accuracies["stcnn"], "test")


def _sentences(scorer: SlidingScorer, data: Dataset) -> WordErrors:
    """In the packaged reader's language."""
    search = TrainedReader(data.project / layout.PACKAGED).search.with_units(scorer.units)
    numbers = np.flatnonzero(data.is_in("test") & data.tables.videos["has_words"]).tolist()
    read = [search.best_guess(scorer(number)).text for number in numbers]
    return WordErrors(data.transcribed("test"), read)


def _confused_pairs(results: PhonemeResults, view: ClipViewer) -> dict[str, np.ndarray]:
    counts, rows = results.confusions(), {}
    for flat in np.argsort(-np.triu(counts + counts.T, 1), axis=None, kind="stable")[:_PAIRS]:
        one, other = divmod(int(flat), len(counts))
        for said, read in ((one, other), (other, one)):
            clips = results.clips[(results.said == said) & (results.read == read)]
            if said != read and len(clips):
                name = f"{results.classes[said]} read as {results.classes[read]}"
                rows[f"{name}\n{len(clips)} times"] = view.frames(clips[:1])[0].numpy()
    return rows
