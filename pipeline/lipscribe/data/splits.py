"""Which videos train, validate and test. The result depends on the seed and the videos only."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

from lipscribe.errors import LipscribeError


class Video(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def speaker(self) -> str: ...
    @property
    def phrase(self) -> str: ...
    @property
    def passage(self) -> str | None: ...


class Split(NamedTuple):
    by: str
    train: list[str]
    val: list[str]
    test: list[str]


def shuffled(keys: Iterable[str], seed: int) -> list[str]:
    """An order in which each key's place does not depend on the others."""
    return sorted(keys, key=lambda key: hashlib.sha256(f"{seed}/{key}".encode()).digest())


def group_of(video: Video, by: str) -> str:
    if by == "passage":
        return video.passage or video.phrase
    return {"phrase": video.phrase, "speaker": video.speaker}.get(by, video.id)


def repeats_sentences(said: Sequence[tuple[str, str]]) -> bool:
    """Whether most (speaker, sentence) pairs occur more than once, as in a personal corpus."""
    return sum(count for count in Counter(said).values() if count > 1) > len(said) / 2


def split_videos(
    videos: Sequence[Video],
    by: str,
    val: float | Collection[str],
    test: float | Collection[str],
    seed: int,
    trained_on: Collection[str] = (),
) -> Split:
    """`val` and `test` are each a share, or else the videos' ids. Videos that a model has been
    `trained_on` stay in training, and so do their groups."""
    parts = {"test": test, "val": val}
    named = {part: set(ids) for part, ids in parts.items() if not isinstance(ids, float)}
    listed, trained_on = set().union(*named.values()), set(trained_on)
    rest = [video for video in videos if video.id not in listed]
    groups: dict[str, list[Video]] = defaultdict(list)
    for video in rest:
        groups[group_of(video, by)].append(video)
    free = {key: groups[key] for key in shuffled(groups, seed)}
    pinned = {group_of(video, by) for video in rest if video.id in trained_on}
    held = {
        part: _hold_out(free, pinned, rest, by, share)
        if isinstance(share, float)
        else sorted(named[part] - trained_on)
        for part, share in parts.items()
    }
    split = Split(by, sorted(v.id for g in free.values() for v in g), held["val"], held["test"])
    split = _without_neighbours(split, videos) if by == "passage" else split
    if not (split.train and split.val and split.test):
        unseen = sum(video.id not in trained_on for video in videos)
        new = " that the starting model was not trained on" if unseen < len(videos) else ""
        raise LipscribeError(
            f"params.yaml: {unseen} usable videos{new} are too few to split by {by}. "
            "Record more, or choose another split.by."
        )
    return split


def _without_neighbours(split: Split, videos: Sequence[Video]) -> Split:
    """Where two parts meet in a long video, one cue is left out: a sentence may run across."""
    rank = {name: n for n, part in enumerate((split.train, split.val, split.test)) for name in part}
    cues = sorted(video.id for video in videos if video.passage and video.id in rank)
    dropped = {
        min(pair, key=rank.__getitem__)
        for pair in pairwise(cues)
        if len({cue.rpartition("@")[0] for cue in pair}) == 1 and rank[pair[0]] != rank[pair[1]]
    }
    return Split(split.by, *([name for name in part if name not in dropped] for part in split[1:]))


def _hold_out(
    free: dict[str, list[Video]], pinned: set[str], videos: Sequence[Video], by: str, share: float
) -> list[str]:
    """Move whole groups out of `free` until each speaker has about their share."""

    def stratum(video: Video) -> str:
        return "" if by == "speaker" else video.speaker

    sizes = Counter(map(stratum, videos))
    candidates: dict[str, list[str]] = defaultdict(list)
    # A sentence that everyone says would fill the part alone, and a speaker who has most of the
    # videos would empty training, so such groups come last.
    too_large = len(videos) * (share if by == "phrase" else 1) / 2
    for key in sorted(free, key=lambda key: len(free[key]) > too_large):
        for name in {stratum(video) for video in free[key] if key not in pinned}:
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
            if counts[name] and len(free[key]) > len(videos) / 2:
                break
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


def fold_of(
    split: Split, videos: Sequence[Video], fold: int, folds: int, trained_on: Collection[str] = ()
) -> Split:
    """Deal the training and validation groups into folds anew. The test set stays out."""
    pool = set(split.train + split.val)
    groups = {video.id: group_of(video, split.by) for video in videos if video.id in pool}
    unseen = set(groups.values()) - {groups.get(name) for name in trained_on}
    held = set(shuffled(unseen, seed=0)[fold::folds])
    train = sorted(name for name, group in groups.items() if group not in held)
    split = split._replace(train=train, val=sorted(pool.difference(train)))
    return _without_neighbours(split, videos) if split.by == "passage" else split
