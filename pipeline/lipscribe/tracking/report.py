"""The evaluation of a pipeline run: test figures, charts and sheets under reports/."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lipscribe import layout
from lipscribe.clips.dataset import Dataset
from lipscribe.clips.phoneme_batches import ClipViewer
from lipscribe.files import write_json
from lipscribe.language.sources import Language
from lipscribe.networks.stcnn import STCNN
from lipscribe.reading.reader import Reader
from lipscribe.settings import Settings
from lipscribe.tracking.figures import confusion_figure, grouped_bars, save_figure, sheet
from lipscribe.training.accuracy import TOP_K
from lipscribe.training.packaging import best_guesses, read_videos, worded_videos
from lipscribe.training.phoneme_results import PhonemeResults
from lipscribe.training.scorers import SlidingScorer
from lipscribe.training.word_errors import WordErrors

_PAIRS, _SHEET_VIDEOS, _SHEET_FRAMES = 5, 10, 10


class Report:
    def __init__(self, data: Dataset, settings: Settings, folder: Path) -> None:
        self._data, self._settings, self.folder = data, settings, folder
        self.metrics: dict[str, Any] = {
            "corpus": data.corpus.name,
            "synthetic": data.corpus.synthetic,
            "split": data.split.by,
            "videos": {part: len(getattr(data.split, part)) for part in ("train", "val", "test")},
            "sentences": {},
        }
        self.word_errors: list[dict[str, Any]] = []
        self.confusions: list[dict[str, str]] = []

    def save(self, figure: Any, name: str) -> None:
        title = f"{name.replace('_', ' ').capitalize()}: {self._data.corpus.title}"
        save_figure(figure, self.folder / f"{name}.png", title)

    def add_crops(self) -> None:
        videos = self._data.utterances
        one_a_speaker = list({video.speaker: video.id for video in videos}.values())
        spread = [video.id for video in videos[:: max(1, len(videos) // _SHEET_VIDEOS)]]
        rows = {}
        for name in sorted(list(dict.fromkeys(one_a_speaker + spread))[:_SHEET_VIDEOS]):
            crops = self._data.crops[name]
            rows[name] = crops[np.linspace(0, len(crops) - 1, _SHEET_FRAMES).astype(int)]
        self.save(sheet(rows), "crops")

    def add_stcnn(self, network: STCNN) -> None:
        data, train = self._data, self._settings.train
        results = PhonemeResults.of_network(network, data, train, "test")
        self.metrics |= {
            "stcnn": results.top_k(intervals=True),
            "nearest_mean": PhonemeResults.of_nearest_mean(data, train, "test").top_k(
                intervals=True
            ),
            "majority": PhonemeResults.of_majority(data, "test").top_k(intervals=True),
            "chance": {f"top{k}": min(1, k / len(results.classes)) for k in TOP_K},
            "speakers": results.by_speaker(intervals=True),
            "classes": results.by_class(),
            "visemes": results.by_viseme(),
        }
        speakers = pd.DataFrame.from_dict(results.by_speaker(), orient="index")
        self.save(grouped_bars(speakers), "accuracy_by_speaker")
        names = results.classes
        self.confusions = [
            {"said": names[said], "read": names[read]}
            for said, read in zip(results.said, results.read, strict=True)
        ]
        self.save(confusion_figure(results.confusions(), names), "confusion_matrix")
        self._add_confused_pairs(results)
        scorer, videos = SlidingScorer(network, data, train), worded_videos(data, "test")
        language = Language.in_folder(layout.READER, weight=self._settings.language.weight)
        assert language, "the package stage writes one"
        search = language.search(data.corpus.lexicon(), scorer.units)
        self._add_sentences(
            "stcnn", WordErrors(videos, [search.decode(scorer(v)).text for v in videos])
        )

    def _add_confused_pairs(self, results: PhonemeResults) -> None:
        counts = results.confusions()
        pairs = np.triu(counts + counts.T, 1)
        view = ClipViewer(self._data, self._settings.train.model_copy(update={"frames": 8}))
        rows = {}
        for flat in np.argsort(-pairs, axis=None, kind="stable")[:_PAIRS]:
            one, other = divmod(int(flat), len(counts))
            for said, read in ((one, other), (other, one)):
                clips = results.clips[(results.said == said) & (results.read == read)]
                if said != read and len(clips):
                    name = f"{results.classes[said]} read as {results.classes[read]}"
                    rows[f"{name}\n{len(clips)} times"] = view.frames(clips[:1])[0].numpy()
        self.save(sheet(rows), "confused_pairs")

    def add_reader(self, reader: Reader) -> None:
        shown, guessed = (
            read_videos(reader, self._data, "test"),
            best_guesses(reader, self._data, "test"),
        )
        self._add_sentences("reader", shown)
        self.metrics["sentences"]["reader"] |= {
            "best_guess_wer": guessed.rate,
            "withheld": shown.read.count("") / len(shown.read),
        }

    def _add_sentences(self, route: str, errors: WordErrors) -> None:
        speakers = sorted({video.speaker for video in errors.videos})
        self.metrics["sentences"][route] = errors.figures() | {
            "slots": errors.by_slot(list(self._data.corpus.slots)),
            "speakers": {name: errors.of_speaker(name).figures() for name in speakers},
        }
        self.word_errors += [{"route": route} | row for row in errors.listing()]

    def write(self, curves: list[dict[str, Any]]) -> None:
        # DVC's plots need a row, even where the STCNN had nothing to learn from.
        write_json(
            layout.REPORTS / "plots/confusion.json", self.confusions or [{"said": "", "read": ""}]
        )
        write_json(layout.REPORTS / "plots/curves.json", curves)
        write_json(layout.REPORTS / "word_errors.json", self.word_errors)
        write_json(layout.REPORTS / "metrics.json", self.metrics)

    def tables(self) -> dict[str, pd.DataFrame]:
        speakers = [
            {"speaker": name} | row for name, row in self.metrics.get("speakers", {}).items()
        ]
        tables = {"word_errors.json": self.word_errors, "speakers.json": speakers}
        return {name: pd.DataFrame(rows) for name, rows in tables.items() if rows}

    def headline(self) -> str:
        figures = {
            f"{name} top-1": self.metrics[name]["top1"]
            for name in ("stcnn", "nearest_mean", "majority", "chance")
            if name in self.metrics
        }
        figures |= {f"{n} word error": row["wer"] for n, row in self.metrics["sentences"].items()}
        lines = [f"Test figures on {self._data.corpus.title}, split by {self._data.split.by}:"]
        lines += [f"  {name:20} {value:6.1%}" for name, value in figures.items()]
        return "\n".join([*lines, "More is in reports/, and in `lipscribe dashboard`."])
