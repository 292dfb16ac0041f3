"""How well the reader does, for studies and for the report."""

from pathlib import Path
from tempfile import TemporaryDirectory

from lipscribe import layout
from lipscribe.data.dataset import Dataset, Part
from lipscribe.evaluation.figures import reliability_figure
from lipscribe.evaluation.numbers import numbers_in
from lipscribe.evaluation.report import Report
from lipscribe.reading.framewise.reader import TrainedReader
from lipscribe.recipes.reader.network import SentenceReader
from lipscribe.recipes.reader.packaging import package_reader, read_part
from lipscribe.settings import Settings
from lipscribe.training.trainer import Figures

_HEADLINE = ("wer", "best_guess_wer", "withheld")


def export(network: SentenceReader, data: Dataset, settings: Settings, folder: Path) -> None:
    package_reader(network, data, settings, folder)


def score(network: SentenceReader, data: Dataset, settings: Settings, parts: set[Part]) -> Figures:
    with TemporaryDirectory() as folder:
        package_reader(network, data, settings, Path(folder))
        reader = TrainedReader(Path(folder))
    figures = {part: read_part(reader, data, part).figures() for part in parts}
    return {key: value for part in parts for key, value in numbers_in(figures[part], part).items()}


def report(network: SentenceReader, data: Dataset, settings: Settings, report: Report) -> Figures:
    readings = read_part(TrainedReader(data.project / layout.PACKAGED), data, "test")
    figures = readings.figures(list(data.corpus.slots))
    report.add_sentences("reader", readings.shown, figures)
    report.lines["reader word error, best guess"] = readings.guessed.rate
    report.headline |= (headline := {name: figures[name] for name in _HEADLINE})
    report.save(reliability_figure(readings.reliability()), "reliability")
    return numbers_in(headline, "test")
