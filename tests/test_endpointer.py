"""Where utterances begin and end, for a recogniser whose frames are letters and rests."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipscribe.reading.endpointer import LONG, LONGEST, Endpointer, Reading
from lipscribe.reading.transcript import Segment

PHRASES, PAUSE, PATIENCE = ("abc", "xy", "xyzw", "b"), 3, 10


class Spelling:
    pause = PAUSE

    def read(self, frames, first):
        said = "".join(frames).replace(".", "")
        is_an_opening = any(p != said and p.startswith(said) for p in PHRASES)
        start = first + "".join(frames).index(said[0])
        segment = Segment(start, first + len(frames), said, readable=said in PHRASES)
        return Reading([segment], segment.readable, is_an_opening, PATIENCE * is_an_opening)

    def finished(self, frames, first):
        return "".join(frames).rfind("|") + 1


def answers(frames):
    """Each segment, with the frame at which it came."""
    endpointer, found = Endpointer(Spelling()), []
    for number, frame in enumerate(frames):
        found += [(number, s) for s in endpointer.push(frame, number, frame != ".")]
        assert len(endpointer.frames) <= LONGEST
    return found + [(len(frames), segment) for segment in endpointer.finish()]


@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        ("......", []),
        ("..a..bc.....", [(9, "abc")]),
        ("a.....bc.....", [(10, "abc")]),
        ("xy" + "." * 12, [(11, "xy")]),
        ("xy.....zw....", [(11, "xyzw")]),
        # An opening that fails does not swallow what follows it, and a whole one is not lost.
        ("xyz....abc....", [(12, "xyz"), (12, "abc")]),
        ("xy....a....bc....", [(15, "xy"), (15, "abc")]),
        # A phrase inside a longer one is not taken out of it.
        ("a....b....c....", [(13, "abc")]),
        # What goes on into something else was not that phrase.
        ("xy....q....", [(9, "xyq")]),
        ("xy....a" + "." * 12, [(16, "xya")]),
    ],
)
def test_utterances_end_as_their_readings_allow(frames, expected):
    assert [(number, segment.text) for number, segment in answers(frames)] == expected


def test_speech_without_a_pause_is_given_out_in_parts():
    assert answers("qqqq|" * 100)[0][0] == LONG - 1
    assert answers("q" * 2000)[0][0] == LONGEST - 1


@given(
    st.lists(st.sampled_from([*PHRASES, "q", "|", "q" * 90, ".", "....", "." * 11]), max_size=30)
)
def test_all_speech_is_read_once_and_in_its_place(pieces):
    frames = "".join(pieces)
    segments = [segment for _, segment in answers(frames)]
    assert "".join(segment.text for segment in segments) == frames.replace(".", "")
    assert all(frames[s.start :].replace(".", "").startswith(s.text) for s in segments)
