"""The user's own videos, at any depth under a folder for each speaker, with labels beside them."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from lipscribe import layout
from lipscribe.corpora.corpus import Corpus, Found
from lipscribe.corpora.manifest import Recording
from lipscribe.corpora.sidecars import Beside, by_name, labelled, name_of, videos_in
from lipscribe.files import visible_entries
from lipscribe.video.decode import is_video


def speaker_folders(root: Path) -> list[Path]:
    """The root is a speaker too, if videos lie directly in it."""
    return [root, *(p for p in visible_entries(root) if p.is_dir() and not is_video(p))]


def speaker_name(root: Path, speaker: Path) -> str:
    return speaker.resolve().name if speaker == root else speaker.name


def recording(root: Path, speaker: Path, video: Path, words: list[str]) -> Recording:
    who = speaker_name(root, speaker)
    name = (video.parent / name_of(video)).relative_to(speaker).as_posix()
    return Recording(
        f"{who}/{name}", who, video.relative_to(root).as_posix(), words, " ".join(words)
    )


def videos_in_folder(folder: Path) -> Iterator[tuple[Path, Beside]]:
    for beside in by_name(visible_entries(folder)).values():
        yield from ((video, beside) for video in videos_in(beside))


def _folders_from(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) not in above:  # A link may lead round in a circle.
        yield folder
        for inner in speaker_folders(folder)[1:]:
            yield from _folders_from(inner, above | {real})


def find(root: Path, as_typed: bool = False) -> Iterator[Found]:
    for speaker in speaker_folders(root):
        folders = [root] if speaker == root else _folders_from(speaker, frozenset([root.resolve()]))
        for video, beside in chain.from_iterable(map(videos_in_folder, folders)):
            unlabelled = recording(root, speaker, video, [])
            describe = partial(labelled, root, unlabelled, beside, as_typed)
            yield Found(unlabelled.speaker, video, describe)


CORPUS = Corpus(
    find,
    layout="<speaker>/<name>.mp4, with <name>.txt beside it",
    defaults=lambda root: {} if root else {"corpus.root": str(layout.RECORDINGS)},
)
# For taught phrases.
AS_TYPED = CORPUS._replace(find=partial(find, as_typed=True))
