"""`lipscribe.teach`: a model folder from a few takes of each phrase, without any training."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from lipscribe.corpora.folder import AS_TYPED
from lipscribe.errors import LipscribeError
from lipscribe.files import digest
from lipscribe.phonetics.typed import phrase_key
from lipscribe.reading.endpointer import LONGEST
from lipscribe.reading.reader import File
from lipscribe.reading.taught import folder as taught_folder
from lipscribe.reading.taught.folder import (
    Contents,
    listed_contents,
    read_contents,
    review_of,
    take_file,
    write_contents,
    write_take,
)
from lipscribe.reading.taught.measuring import Measurer
from lipscribe.reading.taught.movement import Pace
from lipscribe.storage.backups import Backup, home_of
from lipscribe.threads import allowed_cores
from lipscribe.video.crop import held_crops
from lipscribe.video.picture import FRAME_RATE, Seconds

MOST_TAKES = 5000


class Take(NamedTuple):
    video: Path
    written: str
    # Of its contents, as a model remembers what it has seen.
    identity: str
    # Where it lies in a long video with subtitles.
    span: tuple[Seconds, ...] = ()
    # If not, only a model knows it, and `video` is the file of its measures there.
    has_video: bool = True


@dataclass(frozen=True)
class Lesson:
    """What `teach` did. Phrases are as they were written."""

    model: Path
    # How many takes each phrase has, and how many of all the takes were new to the model.
    phrases: dict[str, int]
    new: int
    alike: list[tuple[str, str]]
    # The videos that are unlike the other takes of their phrase, and why some were left out.
    odd: list[Path]
    skipped: dict[Path, str]
    # Where the model is kept as it was, if it was damaged or has lost takes.
    backup: Path | None = None


@lru_cache(2 * MOST_TAKES)
def _digest_as_of(video: Path, size: int, changed: int) -> str:
    return digest(video)


def identity_of(video: Path) -> str:
    """The studio asks after every change, and should not read all its videos each time."""
    status = video.stat()
    return _digest_as_of(video.absolute(), status.st_size, status.st_ctime_ns)


def takes_in(folder: Path, skipped: dict[Path, str]) -> Iterator[Take]:
    for found in AS_TYPED.find(folder):
        try:
            recordings, contents = found.describe(), identity_of(found.video)
        except (LipscribeError, OSError) as error:
            skipped[found.video] = str(error)
            continue
        for recording in recordings:
            written = recording.typed
            identity = recording.with_digest(contents).identity
            if written:
                yield Take(found.video, written, identity, recording.cue or ())
            else:
                skipped[found.video] = f"{found.video}: has no transcript. Add a .txt file."


def learn(measurer: Measurer, output: Path, take: Take) -> None:
    """Measure one take, and keep that in the model's folder."""
    crops = held_crops(measurer.cropper(), take.video, *take.span)
    if not measurer.has_speech(crops):
        raise LipscribeError(f"{take.video}: the lips say nothing. Record it again.")
    movement = measurer(crops)
    moving = Pace.of([movement]).is_moving(movement.speed).nonzero()[0]
    if len(moving) and moving[-1] - moving[0] > LONGEST - 2 * FRAME_RATE:
        raise LipscribeError(f"{take.video}: the lips move for over 18 s. Give one phrase a take.")
    write_take(output, take.identity, movement)


def _attempt(measurer: Measurer, output: Path, take: Take) -> str | None:
    try:
        learn(measurer, output, take)
    except LipscribeError as error:
        return str(error)
    return None


def _distinct(takes: Sequence[Take], skipped: dict[Path, str]) -> list[Take]:
    """A copy of a take would make its phrase seem easier than it is."""
    first: dict[str, Take] = {}
    for take in takes:
        if (other := first.setdefault(take.identity, take)) is take:
            continue
        if phrase_key(other.written) != phrase_key(take.written):
            raise LipscribeError(
                f"{take.video}: is a copy of {other.video}, with other words. Remove one."
            )
        skipped[take.video] = f"{take.video}: is a copy of {other.video}. Record it anew."
    return list(first.values())


def teach(folder: File, output: File) -> Lesson:
    """`folder` has the takes, in the `folder` layout. A taught model at `output` is brought up to
    date with it, and only new takes are looked at. One that loses takes is first backed up."""
    folder, output, skipped = Path(folder), Path(output), dict[Path, str]()
    if not folder.is_dir():
        raise LipscribeError(f"{folder}: no such folder. Give a folder of videos with transcripts.")
    return teach_takes(list(takes_in(folder, skipped)), folder, output, skipped)


def teach_takes(
    takes: list[Take], folder: Path, output: Path, skipped: dict[Path, str], adding: bool = False
) -> Lesson:
    """When `adding`, the model also keeps its takes that are not among these."""
    takes = _distinct(takes, skipped)
    if len(takes) > MOST_TAKES:
        raise LipscribeError(f"{folder}: over the limit of {MOST_TAKES} takes. Use a part of it.")
    _require_some(takes, folder, skipped)
    backup = taught_folder.prepare(output)
    with taught_folder.locked(output):
        new = [take for take in takes if not take_file(output, take.identity).exists()]
        if new:
            with ThreadPoolExecutor(allowed_cores() if new[1:] else 1) as pool:
                reasons = list(pool.map(partial(_attempt, Measurer(output), output), new))
            skipped |= {take.video: why for take, why in zip(new, reasons, strict=True) if why}
        learnt = [take for take in takes if take_file(output, take.identity).exists()]
        others = takes_without_video(output, learnt)
        kept = [*others, *learnt] if adding else learnt
        _require_some(kept, folder, skipped)
        if others and not adding:
            backup = _back_up(output, others, learnt, folder)
        contents = Contents.of({take.identity: take.written for take in kept})
        review = review_of(output, contents)
        write_contents(output, contents)
        for take in () if adding else others:
            take.video.unlink()
    names = [phrase.written for phrase in contents.phrases]
    return Lesson(
        output,
        dict(Counter(contents.labels.values())),
        len(new) - len(takes) + len(learnt),
        [(names[one], names[other]) for one, other in review.alike()],
        [kept[number].video for number in review.odd()],
        skipped,
        backup,
    )


def takes_without_video(model: Path, with_video: Sequence[Take]) -> list[Take]:
    """The model's takes other than these."""
    known = {take.identity for take in with_video}
    return [
        Take(take_file(model, identity), written, identity, has_video=False)
        for identity, written in listed_contents(model).labels.items()
        if identity not in known
    ]


def relabel(model: Path, labels: Mapping[str, str | None]) -> dict[str, str | None]:
    """Give measured takes other words, by their identities, or with None take them out.
    Gives the labels that undo this."""
    with taught_folder.locked(model):
        before = read_contents(model).labels
        wanted = before | dict(labels)
        kept = {n: words for n, words in wanted.items() if words and take_file(model, n).exists()}
        write_contents(model, Contents.of(kept))
    return {identity: before.get(identity) for identity in labels}


def _back_up(model: Path, leaving: Sequence[Take], staying: Sequence[Take], folder: Path) -> Path:
    left = {phrase_key(take.written) for take in staying}
    lost = dict.fromkeys(repr(t.written) for t in leaving if phrase_key(t.written) not in left)
    phrases = f", and no longer reads {', '.join(lost)}" if lost else ""
    backup = Backup(home_of(model))
    kept = backup.copy(model)
    backup.tell(f"{model} loses {len(leaving)} takes that {folder} lacks{phrases}. The old model")
    return kept


def _require_some(takes: Sequence[Take], folder: Path, skipped: dict[Path, str]) -> None:
    if not takes:
        why = next(iter(skipped.values()), f"Lay them out as {AS_TYPED.layout}.")
        raise LipscribeError(f"{folder}: holds no take that can be taught. {why}")
