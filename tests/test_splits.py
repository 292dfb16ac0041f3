from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipscribe import LipscribeError
from lipscribe.clips.splits import fold_of, group_of, repeats_sentences, split_videos


class Video(NamedTuple):
    id: str
    speaker: str
    phrase: str


@st.composite
def corpora(draw):
    """Three speakers or more, each with eight different phrases or more."""
    phrases = draw(st.lists(st.sets(st.integers(0, 60), min_size=8), min_size=3, max_size=6))
    return [Video(f"{s}/{p}", str(s), str(p)) for s, said in enumerate(phrases) for p in said]


@given(
    corpora(), st.sampled_from(["phrase", "utterance", "speaker"]), st.integers(0, 9), st.randoms()
)
def test_groups_never_straddle_and_order_does_not_matter(videos, by, seed, rng):
    split = split_videos(videos, by, 0.1, 0.1, seed)
    assert sorted(split.train + split.val + split.test) == sorted(video.id for video in videos)
    groups = [{group_of(v, by) for v in videos if v.id in part} for part in split[1:]]
    assert sum(map(len, groups)) == len(set.union(*groups))
    assert split_videos(rng.sample(videos, len(videos)), by, 0.1, 0.1, seed) == split
    if by != "speaker":
        for part in (split.train, split.test):
            assert {v.speaker for v in videos if v.id in part} == {v.speaker for v in videos}


@given(st.integers(2, 20), st.integers(3, 8), st.integers(0, 9))
def test_by_take_every_phrase_is_trained_on(phrases, takes, seed):
    videos = [Video(f"{p}-{t}", "me", str(p)) for p in range(phrases) for t in range(takes)]
    assert repeats_sentences([(video.speaker, video.phrase) for video in videos])
    split = split_videos(videos, "take", 0.2, 0.2, seed)
    assert len({name.split("-")[0] for name in split.train}) == phrases


def test_sentences_shared_between_speakers_are_not_repeats():
    assert not repeats_sentences([(speaker, "the same sentence") for speaker in "abc"])


@given(corpora())
def test_folds_cover_everything_but_the_test_set_once(videos):
    split = split_videos(videos, "phrase", 0.1, 0.1, 0)
    folds = [fold_of(split, videos, fold, 3) for fold in range(3)]
    assert sorted(name for fold in folds for name in fold.val) == sorted(split.train + split.val)
    for fold in folds:
        assert not {n.split("/")[1] for n in fold.train} & {n.split("/")[1] for n in fold.val}


def test_too_few_speakers_is_an_error():
    with pytest.raises(LipscribeError, match="too few"):
        split_videos([Video(str(n), "me", str(n)) for n in range(30)], "speaker", 0.1, 0.1, 0)
