"""Matching taught phrases, on made-up lips whose phrases are runs of shapes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipscribe.reading.endpointer import LONGEST
from lipscribe.reading.taught import warping
from lipscribe.reading.taught.folder import usual_confidence
from lipscribe.reading.taught.movement import PAUSE, Movement
from lipscribe.reading.taught.phrases import Phrase, Phrases
from lipscribe.reading.taught.space import Utterance
from lipscribe.reading.taught.stream import PhraseStream
from lipscribe.reading.taught.warping import Templates, Warping
from lipscribe.video.crop import Crop
from lipscribe.video.landmarks import SHAPE

MARKS = SHAPE.stop + 144
TAUGHT = ["abcdef", "ghijkl", "mnopq", "rstuvw", "xyzABCDE"]


def lips(said, seed, speed=1.0):
    """Each letter is a shape, and a full stop is rest."""
    rng = np.random.default_rng(seed)
    shapes = [np.random.default_rng(ord(c)).normal(0, 0.03 * (c != "."), MARKS) for c in said]
    shapes = np.array(shapes) + rng.normal(0, 0.012, (len(said), MARKS)) * (np.array(shapes) != 0)
    times = np.arange(0, len(said) - 1, speed / 3)
    marks = [np.interp(times, range(len(said)), column) for column in shapes.T]
    return np.float32(marks).T + rng.normal(0, 0.0003, (len(times), MARKS)).astype("f")


class Measure:
    def __call__(self, crops):
        marks = np.array([crop.marks for crop in crops])
        return Movement.of(marks, marks[:, -128:])

    def has_speech(self, crops):
        return True


measure = Measure()


def crops_of(marks):
    return [Crop(number, np.zeros(1), row) for number, row in enumerate(marks)]


def taught(takes):
    names = list(dict.fromkeys(name for name, _ in takes))
    movements = [measure(crops_of(lips(f"..{said}..", n))) for n, (_, said) in enumerate(takes)]
    labels = [names.index(name) for name, _ in takes]
    phrases = [Phrase(name, name.upper()) for name in names]
    return Phrases(phrases, labels, movements, usual_confidence())


@pytest.fixture(scope="module")
def phrases():
    return taught([(said, said) for said in TAUGHT * 3])


def read(phrases, said, speed=1.0, best_guess=False):
    stream = PhraseStream(measure, phrases, best_guess)
    return list(stream.read(crops_of(lips(f"....{said}....", 99, speed))))


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("......", []),
        ("abcdef", ["abcdef"]),
        ("abcdef......mnopq", ["abcdef", "mnopq"]),
        ("abcdefmnopq", ["abcdef", "mnopq"]),
        ("xyzA.......BCDE", ["xyzABCDE"]),
        ("xyzA.......mnopq", ["", "mnopq"]),
        ("FGHIJK", [""]),
        ("NOabcdef", [""]),
        ("abcNOdef", [""]),
        ("abcdefNO", [""]),
        ("ABCDE", [""]),
        ("xyzDE", [""]),
        ("NONONONONO", [""]),
    ],
)
def test_a_phrase_is_shown_whole_or_not_at_all(phrases, said, shown):
    assert [segment.text for segment in read(phrases, said)] == shown


@given(st.lists(st.sampled_from(TAUGHT), min_size=1, max_size=3), st.floats(2 / 3, 1.5))
def test_phrases_are_found_in_order_at_any_speed(phrases, said, speed):
    segments = read(phrases, "........".join(said), speed)
    assert [segment.written for segment in segments] == [text.upper() for text in said]
    assert segments[0].start == pytest.approx(3 * 3 / speed / 25, abs=0.1)


def test_the_best_guess_keeps_what_was_withheld_unreadable(phrases):
    (segment,) = read(phrases, "NOabcdef", best_guess=True)
    assert (segment.text, segment.readable) == ("abcdef", False)
    assert len(segment.alternatives) == len(TAUGHT)


def test_the_answer_comes_within_half_a_second_and_memory_is_bounded(phrases):
    stream, said = PhraseStream(measure, phrases, False), "..abcdef."
    crops = crops_of(lips(said + "." * 9 + "NO" * 200, 5))
    answered = [crop.number for crop in crops if stream.push(crop)]
    assert PAUSE <= answered[0] - 3 * (len(said) - 1) <= 12
    assert len(answered) == 3 and len(stream._endpointer.frames) <= LONGEST


def test_look_alikes_and_an_odd_take_are_named():
    takes = [*((said, said) for said in TAUGHT * 3), *[("twin", "mnopq")] * 3, ("abcdef", "FGHIJK")]
    found = taught(takes).review
    assert (found.alike(), found.odd()) == ([(2, 5)], [len(takes) - 1])


def test_one_take_of_one_phrase_is_enough():
    phrases = taught([("abcdef", "abcdef")])
    assert [s.text for s in read(phrases, "abcdef........ghijkl")] == ["abcdef", ""]


@given(st.integers(0, 999), st.integers(1, 9), st.lists(st.integers(1, 7), min_size=1, max_size=3))
def test_warping_many_takes_at_once_is_warping_each_by_the_rule(seed, length, lengths):
    rng = np.random.default_rng(seed)

    def utterance(frames):
        vectors = rng.normal(0, 0.4, (frames, 5)).astype("f")
        return Utterance(
            np.arange(frames), vectors, rng.random(frames).astype("f"), np.zeros(frames)
        )

    said, takes = utterance(length), list(map(utterance, lengths))
    found = Warping(said, Templates(takes))
    for number, take in enumerate(takes):
        distance = 1 - said.vectors @ np.vstack([np.eye(5)[4], take.vectors, np.eye(5)[4]]).T
        speech = [0, *take.activity, 0]
        row = [d + warping._CLIPPING * sum(speech[:n]) for n, d in enumerate(distance[0])]
        for activity, own in zip(said.activity[1:], distance[1:], strict=True):
            row = [
                min(
                    row[n] + activity * (d + warping._STAYING),
                    row[n - 1] + d if n else np.inf,
                    row[n - 2] + d + warping._SKIPPING * speech[n - 1] if n > 1 else np.inf,
                )
                for n, d in enumerate(own)
            ]
        total = min(cost + warping._CLIPPING * sum(speech[n + 1 :]) for n, cost in enumerate(row))
        assert found.costs()[number] == pytest.approx(total / (sum(said.activity) + 1), abs=1e-4)
        assert found.path(number).costs.sum() == pytest.approx(total, abs=1e-4)
