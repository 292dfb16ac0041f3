"""The corpora by name, and turning one into checked recordings."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lipscribe.corpora import demo, folder, grid, vidtimit, whisper
from lipscribe.corpora.download import download_speakers
from lipscribe.corpora.manifest import Recording
from lipscribe.errors import LipscribeError
from lipscribe.files import digest
from lipscribe.per_video import Job, Tally, run_jobs
from lipscribe.settings import CorpusSettings


class Corpus(NamedTuple):
    find: Callable[[Path], Iterator[folder.Found]]
    layout: str
    # A corpus whose sentences are one word from each slot brings that as its grammar.
    slots: Mapping[str, list[str]] = {}
    pronunciations: Mapping[str, Sequence[Sequence[str]]] = {}


CORPORA = {
    "demo": Corpus(folder.find, "<speaker>/<name>.mp4", demo.SLOTS),
    "folder": Corpus(folder.find, "<speaker>/<name>.mp4, with <name>.txt beside it"),
    "grid": Corpus(grid.find, "s1/bbaf2n.mpg", grid.SLOTS, grid.PRONUNCIATIONS),
    "vidtimit": Corpus(vidtimit.find, "fadg0/video/sa1/001"),
}


def fetch(corpus: CorpusSettings) -> None:
    if corpus.name == "demo":
        demo.write_demo(corpus.folder, corpus.demo_videos)
    elif corpus.name == "folder":
        raise LipscribeError("params.yaml: corpus.root is not set. Point it at your videos.")
    else:
        source = grid if corpus.name == "grid" else vidtimit
        download_speakers(source.ZENODO_RECORD, source.ARCHIVES, corpus.speakers, corpus.folder)


def read_corpus(corpus: CorpusSettings, tally: Tally) -> list[Recording]:
    root, kind = corpus.folder, CORPORA[corpus.name]
    recordings: dict[str, Recording] = {}
    for video, describe in kind.find(root) if root.is_dir() else ():
        try:
            found = describe()
            if corpus.speakers and found.speaker not in corpus.speakers:
                continue
            if found.id in recordings:
                raise LipscribeError(f"{video}: another video has the same name. Rename one.")
            media = [video, root / found.sound] if found.sound else [video]
            recordings[found.id] = replace(found, digest=digest(*media))
        except LipscribeError as error:
            tally.skipped[video.relative_to(root).as_posix()] = str(error)
        except OSError as error:
            tally.skipped[video.relative_to(root).as_posix()] = f"{video}: {error.strerror}."
    if not recordings and not tally.skipped:
        raise LipscribeError(
            f"{root}: holds no videos of {' or '.join(corpus.speakers) or 'any speaker'}. "
            f"Lay them out as {kind.layout}, or change corpus.root."
        )
    unlabelled = {name: found for name, found in recordings.items() if not found.is_labelled}
    recordings |= _model_labelled(unlabelled, corpus, tally)
    kept = [recordings[name] for name in sorted(recordings) if name not in tally.skipped]
    tally.kept = len(kept)
    return kept


def _model_labelled(
    recordings: dict[str, Recording], corpus: CorpusSettings, tally: Tally
) -> dict[str, Recording]:
    root, model = corpus.folder, corpus.whisper
    if model is None or not recordings:
        remedy = f"Add it to {vidtimit.PROMPTS}" if corpus.name == "vidtimit" else "Add a .txt file"
        for name, found in recordings.items():
            tally.skipped[name] = (
                f"{root / found.video}: has no transcript. {remedy}, "
                "or set corpus.whisper to label it from its sound."
            )
        return {}
    version = (model, digest(Path(whisper.__file__)))
    jobs = {
        name: Job(
            (found.digest, version),
            partial(whisper.label_from_sound, root / (found.sound or found.video), model),
        )
        for name, found in recordings.items()
    }
    try:
        return {
            name: replace(
                recordings[name],
                words=words,
                phrase=recordings[name].phrase or " ".join(words),
                model_labelled=True,
            )
            for name, words in run_jobs(jobs, tally, workers=1)
        }
    except whisper.WhisperUnavailable as error:
        raise LipscribeError(f"params.yaml: corpus.whisper is {model}, but {error}") from None
