from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipscribe import LipscribeError
from lipscribe.data.chosen_split import chosen_split
from lipscribe.data.splits import fold_of, group_of, repeats_sentences, split_videos
from lipscribe.data.utterances import Utterance


class Video(NamedTuple):
    id: str
    speaker: str
    phrase: str
    passage: str | None = None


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


@given(corpora(), st.sampled_from(["phrase", "utterance"]), st.integers(0, 9))
def test_what_the_starting_model_saw_is_never_held_out(videos, by, seed):
    seen = {video.id for video in videos[::6]}
    split = split_videos(videos, by, 0.1, 0.1, seed, seen)
    assert seen <= set(split.train) and seen <= set(fold_of(split, videos, 0, 2, seen).train)


VIDEOS = [
    Utterance(f"{speaker}/take{n}", speaker, f"{speaker}{n}", [speaker, str(n)], 50, [], [], [])
    for speaker, count in {"s1": 60, "s2": 6, "s3": 6, "s4": 6}.items()
    for n in range(count)
]


def speakers_in(part):
    return {name.partition("/")[0] for name in part}


@pytest.mark.parametrize("seed", range(5))
def test_named_speakers_are_kept_from_training_and_so_is_validation(defaults, seed):
    split = chosen_split(VIDEOS, defaults.changed({"split.test": ["s2"], "split.seed": seed}), ())
    assert speakers_in(split.test) == {"s2"} and "s1" in speakers_in(split.train)
    assert speakers_in(split.val).isdisjoint(speakers_in(split.train) | {"s2"})


@pytest.mark.parametrize(
    "text",
    [
        "s1/take3\ns2/take0\n",
        "\ufeffvideo,words\r\n\r\nS1/Take3.mp4,one\r\ngrid/s2/video/mpg_6000/take0.mpg,two\r\ns9/x\r\n",
        "s1\\take3 NF\ns2\\take0 MV",
    ],
)
def test_a_published_list_is_the_test_set(defaults, tmp_path, text):
    (tmp_path / "list.txt").write_text(text)
    split = chosen_split(VIDEOS, defaults.changed({"split.test": "list.txt"}), ())
    assert split.test == ["s1/take3", "s2/take0"]


@pytest.mark.parametrize(
    ("changes", "listed", "message"),
    [
        ({"split.test": ["s9"]}, "", "no speaker 's9'"),
        ({"split.test": ["s2"], "split.val": ["s2"]}, "", "in val and in test"),
        ({"split.test": "list.txt"}, "take0", "line 1: fits s1/take0 and s4/take0"),
        ({"split.test": "list.txt"}, "other", "names no video"),
    ],
)
def test_a_split_that_cannot_be_made_is_explained(defaults, tmp_path, changes, listed, message):
    (tmp_path / "list.txt").write_text(listed)
    with pytest.raises(LipscribeError, match=message):
        chosen_split(VIDEOS, defaults.changed(changes), ())
