"""Which videos train, validate and test. The result depends on the seed and the videos only."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from lipscribe.errors import LipscribeError


class Video(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def speaker(self) -> str: ...
    @property
    def phrase(self) -> str: ...


class Split(NamedTuple):
    by: str
    train: list[str]
    val: list[str]
    test: list[str]


def shuffled(keys: Iterable[str], seed: int) -> list[str]:
    """An order in which each key's place does not depend on the others."""
    return sorted(keys, key=lambda key: hashlib.sha256(f"{seed}/{key}".encode()).digest())


def group_of(video: Video, by: str) -> str:
    return {"phrase": video.phrase, "speaker": video.speaker}.get(by, video.id)


def repeats_sentences(said: Sequence[tuple[str, str]]) -> bool:
    """Whether most (speaker, sentence) pairs occur more than once, as in a personal corpus."""
    return sum(count for count in Counter(said).values() if count > 1) > len(said) / 2


def split_videos(videos: Sequence[Video], by: str, val: float, test: float, seed: int) -> Split:
    groups: dict[str, list[Video]] = defaultdict(list)
    for video in videos:
        groups[group_of(video, by)].append(video)
    free = {key: groups[key] for key in shuffled(groups, seed)}
    held_out = [_hold_out(free, videos, by, share) for share in (test, val)]
    split = Split(by, sorted(v.id for group in free.values() for v in group), *held_out[::-1])
    if not (split.train and split.val and split.test):
        raise LipscribeError(
            f"params.yaml: {len(videos)} usable videos are too few to split by {by}. "
            "Record more, or choose another split.by."
        )
    return split


def _hold_out(
    free: dict[str, list[Video]], videos: Sequence[Video], by: str, share: float
) -> list[str]:
    """Move whole groups out of `free` until each speaker has about their share."""

    def stratum(video: Video) -> str:
        return "" if by == "speaker" else video.speaker

    sizes = Counter(map(stratum, videos))
    candidates: dict[str, list[str]] = defaultdict(list)
    # A sentence that everyone says would fill the part alone, so such groups come last.
    for key in sorted(
        free, key=lambda k: by == "phrase" and len(free[k]) > share * len(videos) / 2
    ):
        for name in {stratum(video) for video in free[key]}:
            candidates[name].append(key)
    groups_left = Counter(name for group in free.values() for name in set(map(stratum, group)))
    takes_left = Counter(video.phrase for group in free.values() for video in group)
    taken: list[Video] = []
    counts: Counter[str] = Counter()
    for name in sorted(sizes, key=lambda name: (sizes[name], name)):
        wanted = max(1, round(share * sizes[name]))
        keys = [key for key in candidates[name] if key in free]
        if by == "take":
            keys = _phrases_in_turn(keys, free)
        for key in keys:
            if counts[name] >= wanted:
                break
            strata = set(map(stratum, free[key]))
            last_take = by == "take" and takes_left[free[key][0].phrase] == 1
            if last_take or any(groups_left[other] == 1 for other in strata):
                continue  # Training keeps something of every speaker, and of every repeated phrase.
            group = free.pop(key)
            taken += group
            counts.update(map(stratum, group))
            groups_left.subtract(strata)
            takes_left.subtract(video.phrase for video in group)
    return sorted(video.id for video in taken)


def _phrases_in_turn(keys: list[str], groups: dict[str, list[Video]]) -> list[str]:
    seen: Counter[str] = Counter()
    turn = {}
    for key in keys:
        phrase = groups[key][0].phrase
        turn[key] = seen[phrase]
        seen[phrase] += 1
    return sorted(keys, key=turn.__getitem__)


def fold_of(split: Split, videos: Sequence[Video], fold: int, folds: int) -> Split:
    """Deal the training and validation groups into folds anew. The test set stays out."""
    pool = set(split.train + split.val)
    groups = {video.id: group_of(video, split.by) for video in videos if video.id in pool}
    held = set(shuffled(set(groups.values()), seed=0)[fold::folds])
    train = sorted(name for name, group in groups.items() if group not in held)
    return split._replace(train=train, val=sorted(pool.difference(train)))
