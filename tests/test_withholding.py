"""No word that nobody said: on made-up scores, and on the demo's model."""

import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import configure, frames_of, read, run, write_video
from lipscribe import Reader
from lipscribe.phonetics.phonemes import UNITS
from lipscribe.reading.framewise.calibration import usual_calibration
from lipscribe.reading.framewise.recogniser import SentenceRecogniser
from lipscribe.reading.framewise.stream import ScoreStream
from lipscribe.reading.transcript import Segment, TimedWord, Transcript
from made_up_scores import lips, search_for

MY, BIG, CAT, NO = "M AY ", "B IH G ", "K AE T ", "N OW "
PAUSE, JUNK = "SIL " * 3, "SH UW F CH "


def stream_of(search, best_guess=False):
    return ScoreStream(None, 0, 0, SentenceRecogniser(search, usual_calibration(), best_guess), 1)


def read_scores(scores, kind, phrases=("my big cat", "no"), best_guess=False):
    stream = stream_of(search_for(*phrases, kind=kind), best_guess)
    return Transcript("v", stream.push_scores(scores, 0) + stream.finish())


@pytest.mark.parametrize("kind", ["grammar", "phrases"])
@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("SIL " * 20, ""),
        (MY + BIG + CAT + PAUSE + NO, "my big cat no"),
        (MY + BIG + CAT + NO + MY + BIG + CAT, "my big cat no my big cat"),
        (MY + BIG + "SIL " * 13 + CAT, "my big cat"),
        (JUNK + "SIL " * 10 + NO, "[unreadable] no"),
        ("F " + PAUSE + MY + BIG + CAT, "my big cat"),
        (JUNK * 2, "[unreadable]"),
    ],
)
def test_utterances_are_cut_by_the_lips(kind, said, expected):
    assert str(read_scores(lips(said), kind)) == expected


@pytest.mark.parametrize(
    ("said", "marked"),
    [
        (MY + BIG, "my big [unreadable]"),
        (BIG + CAT, "[unreadable] big cat"),
        (MY + CAT, "my [unreadable] cat"),
        (MY + "? ? ? " + CAT, "my [unreadable] cat"),
        (MY + BIG + "SH UW " + CAT, "my big [unreadable] cat"),
        ("SH UW " + MY + BIG + CAT, "[unreadable] my big cat"),
        (MY + BIG + CAT + "SH UW", "my big cat [unreadable]"),
    ],
)
def test_a_grammar_marks_the_unread_part_and_a_list_shows_nothing(said, marked):
    assert str(read_scores(lips(f"SIL {said} SIL"), "grammar")) == marked
    assert str(read_scores(lips(f"SIL {said} SIL"), "phrases")) == "[unreadable]"


def test_a_blurred_sentence_is_shown_whole_but_a_blurred_fragment_is_not():
    blurred = "M|B|P AY|AA|AE B|P|M IH|IY|EH G|K|NG "
    assert str(read_scores(lips(blurred + CAT), "grammar")) == "my big cat"
    assert str(read_scores(lips(blurred), "grammar")) == "[unreadable]"


def test_speech_without_end_is_given_out_as_it_comes():
    stream = stream_of(search_for("my big cat"))
    early = stream.push_scores(lips((MY + BIG + CAT) * 60), 0)
    found = early + stream.finish()
    assert len(early) > 45 and [segment.text for segment in found] == ["my big cat"] * 60
    assert [s.start for s in found] == pytest.approx(np.arange(60) * 24 / 25, abs=0.05)


def test_the_best_guess_fills_what_would_be_withheld_and_stays_marked():
    found = read_scores(lips(MY + "? ? ? " + CAT), "grammar", best_guess=True)
    assert found.text == "my big cat"
    assert [(s.text, s.readable) for s in found.segments] == [
        ("my", True),
        ("big", False),
        ("cat", True),
    ]


@given(
    st.lists(st.sampled_from([MY, BIG, CAT, NO, PAUSE, JUNK, "? ? "]), min_size=1, max_size=12),
    st.sampled_from(["grammar", "phrases"]),
)
def test_the_best_guess_changes_nothing_that_is_shown(pieces, kind):
    plain, guessed = (read_scores(lips("".join(pieces)), kind, best_guess=b) for b in (False, True))
    assert [s.words for s in plain.segments if s.readable] == [
        s.words for s in guessed.segments if s.readable
    ]
    assert all(not (s.text or s.words or s.alternatives) for s in plain.segments if not s.readable)
    assert plain.render("srt").count("-->") <= len(plain.segments)


@given(st.integers(0, 999), st.sampled_from([0.1, 1, 3]))
def test_noise_is_never_read_as_words(seed, spread):
    scores = np.random.default_rng(seed).normal(0, spread, (80, len(UNITS))).astype(np.float32)
    scores -= np.log(np.exp(scores).sum(1, keepdims=True))
    assert read_scores(scores, "grammar").text == ""


def test_subtitles_wrap_and_mark_what_was_not_read():
    words = [TimedWord("elephant", n, n + 0.5, 1) for n in range(6)]
    segments = [
        Segment(0, 5.5, "long", 1, True, words),
        Segment(5.5, 5.5, continues=True),
        Segment(61.5, 62),
    ]
    transcript = Transcript("v", segments)
    assert transcript.text == "long"
    assert transcript.render("srt").count("-->") == 3
    assert "elephant [unreadable]\n" in transcript.render("srt")
    assert "00:01:01,500 --> 00:01:02,000\n[unreadable]" in transcript.render("srt")
    assert transcript.render("vtt").startswith("WEBVTT")


def covered(frames, first, end):
    hidden = [frame.copy() for frame in frames[first:end]]
    for frame in hidden:
        frame[105:150, 62:130] = frame[100, 70]
    return frames[:first] + hidden + frames[end:]


DAMAGE = {
    "ends early": (lambda f, w: f[: w[3][0]], 3),
    "starts late": (lambda f, w: f[w[0][1] :], 0),
    "spliced": (lambda f, w: f[: w[1][0]] + f[w[1][1] :], 1),
    "covered": (lambda f, w: covered(f, *w[2]), 2),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_a_word_that_the_video_lacks_is_marked_and_not_shown(reader, examples, tmp_path, name):
    (damage, lost), counts = DAMAGE[name], []
    for video, text, word_frames in examples:
        found = reader.transcribe(
            write_video(tmp_path / "v.mp4", damage(frames_of(video), word_frames))
        )
        said = [word for place, word in enumerate(text.split()) if place != lost]
        assert set(found.text.split()) <= set(said) and "[unreadable]" in str(found)
        counts.append(len(found.text.split()))
    assert max(counts) >= 2


def test_a_long_pause_inside_a_sentence_and_none_between_two_are_read(reader, examples, tmp_path):
    first, second = (frames_of(example.video) for example in examples[:2])
    last, end = examples[0].word_frames[-1]
    paused = write_video(tmp_path / "a.mp4", first[:last] + [first[last]] * 38 + first[last:])
    assert [segment.text for segment in reader.transcribe(paused).segments] == [examples[0].text]
    joined = write_video(tmp_path / "b.mp4", first[:end] + second[examples[1].word_frames[0][0] :])
    assert [s.text for s in reader.transcribe(joined).segments] == [e.text for e in examples[:2]]


@pytest.mark.parametrize(
    "listed",
    ["no open blue chairs o", "open blue not chairs o", "open chairs o", "open blue chairs"],
)
def test_a_listed_phrase_with_a_word_more_or_less_is_not_shown(reader, examples, tmp_path, listed):
    (tmp_path / "phrases").write_text(listed)
    found = Reader.load(reader.folder, phrases=tmp_path / "phrases").transcribe(examples[0].video)
    assert str(found) == "[unreadable]"


def test_the_command_gives_a_best_guess_only_when_asked(trained, examples, tmp_path):
    (tmp_path / "phrases").write_text("thank you very much")
    command = ["lipscribe", "transcribe", examples[0].video, "--phrases", tmp_path / "phrases"]
    assert run(trained, *command).stdout == "[unreadable]\n"
    found = json.loads(run(trained, *command, "--best-guess", "--format", "json").stdout)
    assert found["text"] == "thank you very much" and not found["segments"][0]["readable"]


def test_a_list_in_the_project_behaves_as_one_that_is_given(project, reader, examples):
    listed = project / "language/phrases.txt"
    listed.write_text(f"yes\nno\nwater\n{examples[0].text}")
    run(project, "lipscribe", "stage", "package")
    packaged = Reader.load(project / "models/reader")
    assert packaged.info.calibration == reader.info.calibration
    given = Reader.load(reader.folder, phrases=listed)
    for example, shown in zip(examples, [examples[0].text, "", ""], strict=True):
        assert packaged.transcribe(example.video) == given.transcribe(example.video)
        assert packaged.transcribe(example.video).text == shown


@pytest.mark.parametrize("version", [1, 3])
def test_a_released_model_is_read_as_strictly_as_it_was(reader, examples, tmp_path, version):
    copy = shutil.copytree(reader.folder, tmp_path / "model")
    fields = read(copy / "model.json")
    frames = fields.pop("calibration")["usual_frames"]
    for limit, text in ((2.0, examples[0].text), (0.01, ""), (-12.0, "")):
        own = {"most_misfit": limit}
        if version == 3:
            own = {"calibration": own | {"most_surprise": 2.5, "usual_frames": frames}}
        (copy / "model.json").write_text(json.dumps(fields | own | {"version": version}))
        assert Reader.load(copy).transcribe(examples[0].video).text == text


def test_a_lower_rate_of_false_words_withholds_more_without_training_again(project, reader):
    configure(project, withholding__false_words=0)
    run(project, "lipscribe", "stage", "package")
    strict = Reader.load(project / "models/reader").info.calibration.seen
    assert strict.free_of == reader.info.calibration.seen.free_of
    assert strict.limit > reader.info.calibration.seen.limit
