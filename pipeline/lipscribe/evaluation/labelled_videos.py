"""Scoring models on a folder of labelled videos, and telling whether two of them differ."""

from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from lipscribe.corpora.folder import AS_TYPED, CORPUS
from lipscribe.corpora.listing import list_corpus
from lipscribe.errors import LipscribeError
from lipscribe.evaluation.intervals import bootstrap_interval
from lipscribe.evaluation.readings import Readings
from lipscribe.layout import Project
from lipscribe.per_video import Tally
from lipscribe.phonetics.typed import phrase_key, plain_text
from lipscribe.provenance import read_trained_on, was_seen
from lipscribe.reading.many import transcribe_all
from lipscribe.reading.model_folder import is_taught
from lipscribe.reading.reader import Reader
from lipscribe.settings import CorpusSettings


class LabelledVideo(NamedTuple):
    id: str
    speaker: str
    words: list[str]
    path: Path
    # Its label, or each of its cues, as typed.
    typed: list[str]

    def as_taught(self, reader: Reader) -> "LabelledVideo":
        """With the words in which a taught model gives these phrases."""
        texts = {phrase_key(written): text for text, written in reader.written.items()}
        said = (texts.get(phrase_key(phrase)) or plain_text(phrase) for phrase in self.typed)
        return self._replace(words=" ".join(said).split())


def labelled_videos(
    folder: Path, models: Sequence[Path]
) -> tuple[list[LabelledVideo], dict[str, str]]:
    """Those that can score these models, and why the others cannot."""
    if not folder.is_dir():
        raise LipscribeError(f"{folder}: no such folder. Give a folder of videos with transcripts.")
    tally, videos = Tally(Project.here(), "evaluate"), []
    seen = set().union(*map(read_trained_on, models))
    corpus = AS_TYPED if all(map(is_taught, models)) else CORPUS
    for path, group in groupby(
        list_corpus(corpus, folder, CorpusSettings(), tally), lambda r: r.video
    ):
        first, *_ = recordings = list(group)
        words = [word for recording in recordings for word in recording.words]
        if any(was_seen(found.id, found.identity, seen) for found in recordings):
            tally.skipped[first.id] = (
                f"{folder / path}: the model was trained on it. Use new videos."
            )
        elif words:
            videos.append(
                LabelledVideo(
                    first.id.rpartition("@")[0] if first.cue else first.id,
                    first.speaker,
                    words,
                    folder / path,
                    [recording.typed for recording in recordings],
                )
            )
        else:
            tally.skipped[first.id] = f"{folder / path}: has no transcript. Add a .txt file."
    if not videos:
        raise LipscribeError(
            f"{folder}: no video can be scored. {next(iter(tally.skipped.values()))}"
        )
    return videos, tally.skipped


def read_videos(
    load: Callable[[], Reader], videos: Sequence[LabelledVideo], **options: bool
) -> tuple[Readings, list[str]]:
    """A video that cannot be read at all counts as wholly wrong; the reasons come second."""
    results = list(
        transcribe_all(load, [video.path for video in videos], best_guess=True, **options)
    )
    segments = [[] if isinstance(result, str) else result.segments for result in results]
    return Readings(videos, segments), [result for result in results if isinstance(result, str)]


def difference(first: Readings, second: Readings) -> dict[str, Any]:
    """The first's word error less the second's, by a bootstrap over the same videos."""
    figures: dict[str, Any] = {}
    pairs = {"wer": (first.shown, second.shown), "best_guess_wer": (first.guessed, second.guessed)}
    for name, (one, other) in pairs.items():
        interval = bootstrap_interval(one.counts - other.counts, one.lengths)
        figures |= {name: one.rate - other.rate, f"{name}_interval": interval}
        figures[f"{name}_differs"] = interval is not None and not interval[0] <= 0 <= interval[1]
    return figures


def _percent(figures: dict[str, Any], name: str) -> str:
    interval = figures.get(f"{name}_interval")
    within = f" (95% interval {interval[0]:.1%} to {interval[1]:.1%})" if interval else ""
    return f"{figures[name]:.1%}{within}"


def headline(figures: dict[str, Any]) -> list[str]:
    synthetic = ", trained on synthetic video" if figures["synthetic"] else ""
    return [
        f"{figures['model']}{synthetic}, on {figures['videos']} videos:",
        f"- word error: {_percent(figures, 'wer')}, counting withheld words",
        f"- at its best guess: {_percent(figures, 'best_guess_wer')}",
        f"- videos withheld whole: {figures['withheld']:.1%}",
    ]


def as_text(result: dict[str, Any]) -> str:
    lines = []
    for figures in result.get("models", [result]):
        lines += [
            f"{e['video']}: said {e['said']!r}, read {e['read']!r}" for e in figures["errors"]
        ]
        lines += [f"Counted as wrong: {reason}" for reason in figures["failed"]]
        lines += ["", *headline(figures)]
        for name, own in figures["speakers"].items():
            lines.append(f"- speaker {name}, {own['videos']} videos: {_percent(own, 'wer')}")
        lines.append("")
    if reasons := list(result["skipped"].values()):
        lines.append(f"{len(reasons)} videos were left out. The first: {reasons[0]}")
    if gap := result.get("difference"):
        better = result["models"][gap["wer"] > 0]["model"]
        verdict = (
            f"They differ: {better} is better"
            if gap["wer_differs"]
            else "These videos show no difference"
        )
        lines.append(
            f"{verdict}. The first's word error less the second's: {_percent(gap, 'wer')}."
        )
    return "\n".join(lines).strip()
