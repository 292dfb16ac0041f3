"""The split that params.yaml asks for: by shares, by named speakers, by lists, or the corpus's."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path, PurePosixPath

from lipscribe.data.splits import Split, repeats_sentences, split_videos
from lipscribe.data.utterances import Utterance
from lipscribe.errors import LipscribeError
from lipscribe.files import content_lines
from lipscribe.settings import Settings


def _of_speakers(videos: Sequence[Utterance], speakers: list[str], key: str) -> set[str]:
    known = sorted({video.speaker for video in videos})
    if unknown := set(speakers).difference(known):
        raise LipscribeError(
            f"params.yaml: {key}: the corpus has no speaker {min(unknown)!r}. "
            f"Choose from {', '.join(known[:40])}."
        )
    return {video.id for video in videos if video.speaker in speakers}


def _video_of(name: str) -> str:
    return re.sub(r"@\d+$", "", name)


def _name_in(cell: str, ids: dict[str, list[str]]) -> list[str]:
    """Published lists put folders before a video's name, and between speaker and name."""
    path = PurePosixPath(cell.strip().lower().replace("\\", "/"))
    for *folders, name in (path.parts, (*path.parts[:-1], path.stem)) if path.name else ():
        tails = ["/".join([*folders[start:], name]) for start in range(len(folders))]
        for key in [*tails, *(f"{folder}/{name}" for folder in folders)] or [name]:
            if key in ids:
                return ids[key]
    return []


def _listed(videos: Sequence[Utterance], path: Path) -> set[str]:
    """One video a line, in any column. Those that this corpus lacks are passed over."""
    ids: dict[str, list[str]] = {}
    for video in videos:
        whole = _video_of(video.id).lower()  # A long video stands for all its cues.
        for key in {video.id.lower(), whole, whole.rpartition("/")[2]}:
            ids.setdefault(key, []).append(video.id)
    found, absent = set[str](), 0
    for number, line in content_lines(path):
        cells = [line, *re.split(r'[,;\t"]', line), *line.split()]
        named = next(filter(None, (_name_in(cell, ids) for cell in cells)), [])
        if len(set(map(_video_of, named))) > 1:
            raise LipscribeError(
                f"{path}, line {number}: fits {named[0]} and {named[-1]}. Write <speaker>/<name>."
            )
        found.update(named)
        absent += not named
    if not found:
        raise LipscribeError(
            f"{path}: names no video of the corpus. Write lines like {videos[0].id}."
        )
    if absent:
        print(f"{path}: {absent} lines name no usable video of this corpus.")
    return found


def _part(videos: Sequence[Utterance], settings: Settings, part: str) -> float | set[str]:
    wanted = getattr(settings.split, part)
    if isinstance(wanted, list):
        return _of_speakers(videos, wanted, f"split.{part}")
    if isinstance(wanted, Path):
        if wanted.name in {video.speaker for video in videos}:
            return _of_speakers(videos, [wanted.name], f"split.{part}")
        return _listed(videos, settings.project.locate(wanted))
    official = {video.id for video in videos if video.part == part}
    return official if official and settings.split.by == "auto" else wanted


def chosen_split(
    videos: Sequence[Utterance], settings: Settings, trained_on: Collection[str]
) -> Split:
    val, test = _part(videos, settings, "val"), _part(videos, settings, "test")
    named = [part for part in (val, test) if isinstance(part, set)]
    if len(named) == 2 and (both := named[0] & named[1]):
        raise LipscribeError(f"params.yaml: split: {min(both)} is in val and in test. Keep one.")
    listed = set().union(*named)
    held_speakers = {video.speaker for video in videos if video.id in listed}
    others = {video.speaker for video in videos if video.id not in listed}
    by = settings.split.by
    if by == "auto":
        said = [(video.speaker, " ".join(video.words) or video.phrase) for video in videos]
        if listed and held_speakers.isdisjoint(others):
            by = "speaker"
        elif any(video.passage for video in videos):
            by = "passage"
        else:
            by = "take" if repeats_sentences(said) else "phrase"
    return split_videos(videos, by, val, test, settings.split.seed, trained_on)
