"""How well the listener does in noise, alone and with the lips."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import torch
from matplotlib.figure import Figure

from lipscribe import layout
from lipscribe.data.dataset import Dataset, Part
from lipscribe.evaluation.figures import as_percent, new_figure
from lipscribe.evaluation.numbers import numbers_in
from lipscribe.evaluation.report import Report
from lipscribe.evaluation.word_errors import WordErrors
from lipscribe.files import write_json
from lipscribe.language.search import Scores, Search
from lipscribe.phonetics.phonemes import Units
from lipscribe.reading.framewise import listener
from lipscribe.reading.framewise.listener import Listener
from lipscribe.reading.framewise.reader import TrainedReader
from lipscribe.recipes.listener.noise import Noise, heard_in, in_babble, samples_of
from lipscribe.recipes.listener.settings import ListenerSettings
from lipscribe.recipes.listener.training import sounds_of
from lipscribe.recipes.listener.voices import Wave
from lipscribe.recipes.reader.language import write_corpus_language
from lipscribe.recipes.reader.network import SentenceReader
from lipscribe.recipes.reader.scorer import Scorer
from lipscribe.sampling import spread_over
from lipscribe.settings import Settings
from lipscribe.training.trainer import Figures
from lipscribe.training.weights import to_onnx
from lipscribe.video.spectrogram import BANDS, FRAME_SAMPLES, SPECTRA, Spectrogram

_LEVELS = {"clean": np.inf, "0 dB": 0.0, "-5 dB": -5.0, "-15 dB": -15.0}
_MOST_VIDEOS = 100


def export(network: SentenceReader, data: Dataset, settings: Settings, folder: Path) -> None:
    scorer = Scorer(network, data, ListenerSettings.of(settings).prior_weight)
    about = {"units": scorer.units.names, "past": network.past, "ahead": network.ahead}
    write_json(folder / listener.DESCRIPTION, about)
    graph = to_onnx(scorer, torch.zeros(8, SPECTRA, BANDS), "spectra")
    (folder / listener.NETWORK).write_bytes(graph)


class _Heard:
    """The babble is of the validation videos' voices, which training has not heard as noise."""

    def __init__(self, data: Dataset, part: Part) -> None:
        sounds = sounds_of(data)
        numbers = (heard_in(data, sounds, part) & data.tables.videos["has_words"]).nonzero()[0]
        numbers = spread_over(numbers, _MOST_VIDEOS)
        self._noise = Noise(data, sounds, "val")
        self.videos = [data.tables.utterances[number] for number in numbers]
        self._samples = [samples_of(data, sounds, number) for number in numbers]

    def at(self, snr: float) -> list[Wave]:
        return [in_babble(own, self._noise, snr, seed) for seed, own in enumerate(self._samples)]

    def alone(self, ear: Listener, search: Search, heard: list[Wave]) -> WordErrors:
        spectra = (Spectrogram([wave])(0, len(wave) // FRAME_SAMPLES) for wave in heard)
        return WordErrors(self.videos, [search.best_guess(ear(own)).text for own in spectra])


def score(network: SentenceReader, data: Dataset, settings: Settings, parts: set[Part]) -> Figures:
    """Its best guess alone, in the corpus's own language: on clean sound, and in babble at 0 dB."""
    with TemporaryDirectory() as scratch:
        export(network, data, settings, folder := Path(scratch))
        ear, lexicon = Listener(folder), data.corpus.lexicon(data.project)
        search = write_corpus_language(data, folder).search(lexicon, Units("frames", ear.units))
    figures: Figures = {}
    for part in parts:
        heard = _Heard(data, part)
        for name, snr in (("wer", np.inf), ("noisy_wer", 0.0)):
            errors = heard.alone(ear, search, heard.at(snr))
            own = {s: {name: errors.of_speaker(s).rate} for s in {v.speaker for v in errors.videos}}
            figures |= numbers_in({name: errors.rate, "speakers": own}, part)
    return figures


def _shown(reader: TrainedReader, seen: Scores, heard: Wave | None) -> str:
    stream = reader.stream(sound=None if heard is None else Spectrogram([heard]))
    return " ".join(s.text for s in stream.push_scores(seen, 0) + stream.finish() if s.text)


def report(network: SentenceReader, data: Dataset, settings: Settings, report: Report) -> Figures:
    reader, rows = TrainedReader(data.project / layout.PACKAGED), {}
    videos = (test := _Heard(data, "test")).videos
    seen = [reader.scores(data.crops_of(video)) for video in videos]
    lips = WordErrors(videos, [_shown(reader, scores, None) for scores in seen]).rate
    for level, snr in _LEVELS.items():
        heard = test.at(snr)
        both = [_shown(reader, *pair) for pair in zip(seen, heard, strict=True)]
        sound = test.alone(reader.listener, reader.search, heard).rate
        rows[level] = {"lips": lips, "sound": sound, "both": WordErrors(videos, both).rate}
    table = pd.DataFrame.from_dict(rows, orient="index")
    report.metrics["noise"] = rows
    report.tables["noise.json"] = table.reset_index(names="babble")
    report.lines["word error with sound"] = rows["clean"]["both"]
    report.lines["word error with sound, in babble at 0 dB"] = rows["0 dB"]["both"]
    report.save(_noise_figure(table), "word_error_in_noise")
    return {
        "test/listener/wer": rows["clean"]["sound"],
        "test/listener/noisy_wer": rows["0 dB"]["sound"],
    }


def _noise_figure(table: pd.DataFrame) -> Figure:
    figure, (axes,) = new_figure(1, width=7)
    names = {"lips": "lips, as shown", "sound": "sound, best guess", "both": "both, as shown"}
    for column, name in names.items():
        axes.plot(table.index, table[column], "o-", label=name)
    for level, rate in table["both"].items():
        axes.annotate(f"{rate:.1%}", (level, rate), (-12, -16), textcoords="offset points")
    axes.set(xlabel="speech over babble", ylabel="word error")
    axes.set_ylim(bottom=-0.09 * table.to_numpy().max())
    as_percent(axes)
    axes.legend()
    return figure
