"""The user's own videos: `<speaker>/<name>.<video>`, with labels of the same name beside them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from lipscribe.corpora import labels
from lipscribe.corpora.corpus import Corpus, Found
from lipscribe.corpora.manifest import Recording
from lipscribe.errors import LipscribeError
from lipscribe.files import visible_entries
from lipscribe.phonetics.spans import Alignment
from lipscribe.video.decode import is_video

RECORDINGS = "recordings"


def speaker_folders(root: Path) -> list[Path]:
    """The root is a speaker too, if videos lie directly in it."""
    return [root, *(p for p in visible_entries(root) if p.is_dir() and not is_video(p))]


def name_of(video: Path) -> str:
    return video.name if video.is_dir() else video.stem


def speaker_name(root: Path, speaker: Path) -> str:
    return speaker.resolve().name if speaker == root else speaker.name


def recording(root: Path, speaker: Path, video: Path, words: list[str]) -> Recording:
    who = speaker_name(root, speaker)
    path = video.relative_to(root).as_posix()
    return Recording(f"{who}/{name_of(video)}", who, path, words, " ".join(words))


def find(root: Path) -> Iterator[Found]:
    for speaker in speaker_folders(root):
        beside = labels.by_lower_name(speaker)
        for video in filter(is_video, visible_entries(speaker)):
            describe = partial(_describe, root, speaker, video, beside)
            yield Found(speaker_name(root, speaker), video, describe)


def _describe(root: Path, speaker: Path, video: Path, beside: dict[str, Path]) -> list[Recording]:
    def file(suffix: str) -> Path | None:
        return beside.get(name_of(video).lower() + suffix)

    times = Alignment([], [])
    if grid := file(".textgrid"):
        times = labels.read_textgrid(grid)
    elif phn := file(".phn"):
        said = labels.word_spans(labels.read_table(wrd)) if (wrd := file(".wrd")) else []
        times = Alignment(said, labels.phoneme_spans(labels.read_table(phn), phn))
    words = [span.label for span in times.words]
    if not words and (transcript := file(".txt")):
        words = labels.read_transcript(transcript)
        if not words:
            raise LipscribeError(f"{transcript}: holds no words. Write what is said in it.")
    described = replace(
        recording(root, speaker, video, words),
        phrase=" ".join(words or [span.label for span in times.phonemes]),
        sound=wav.relative_to(root).as_posix() if (wav := file(".wav")) else None,
        word_times=times.words,
        phoneme_times=times.phonemes,
    )
    return [described]


CORPUS = Corpus(
    find,
    layout="<speaker>/<name>.mp4, with <name>.txt beside it",
    defaults=lambda root: {} if root else {"corpus.root": RECORDINGS},
)
