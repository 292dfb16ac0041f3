"""A taught phrase is the text as typed."""

import shutil
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lipscribe
from lipscribe.phonetics.typed import phrase_key, plain_text
from studio_client import counts, studio_in


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("I\u2019m cold.", "  i'm  COLD"),
        ("\u00bfQu\u00e9 hora es?", "que\u0301 hora es"),
        ("\u6211\u8981\u559d\u6c34\uff01", "\u6211\u8981 \u559d\u6c34\u3002"),
        ("\u0646\u0639\u0645\u061f", "\u0646\u0639\u0645"),
        ("Stra\u00dfe", "STRASSE"),
        ("Volume +", "volume+"),
        ("Yes, please\u2026", "yes please"),
        ("\u2764\ufe0f", "\u2764"),
    ],
)
def test_case_spacing_form_and_sentence_punctuation_are_ignored(one, other):
    assert phrase_key(one) == phrase_key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Volume +", "Volume -"),
        ("Pain \U0001f44d", "Pain \U0001f44e"),
        ("2.5 mg", "25 mg"),
        (".5 mg", "5 mg"),
        ("Tengo 2 hijos", "Tengo two hijos"),
        ("Fine :)", "Fine ;)"),
        ("now here", "nowhere"),
        ("s\u00ed", "si"),
        ("?", "!"),
    ],
)
def test_nothing_else_is(one, other):
    assert phrase_key(one) != phrase_key(other)


@given(st.text(st.characters(categories=["Ll", "Nd", "Sm", "So", "Lo"]), min_size=1))
def test_any_phrase_has_a_key_that_typing_habits_leave_alone(text):
    typed = f" {unicodedata.normalize('NFD', text)}! "
    assert phrase_key(typed) == phrase_key(text) == phrase_key(plain_text(text)) != ""


def test_teach_evaluate_and_the_studio_agree(miracl, tmp_path):
    written = {
        "stop navigation": "Volume +",
        "you are welcome": "Volume -",
        "have a good time": "\U0001f44d",
        "i love this game": "Tengo 2 hijos",
    }
    for folder, takes, form in (("recordings/me", (1, 2, 3), str), ("test", (5,), str.upper)):
        (tmp_path / folder).mkdir(parents=True)
        for text, video in ((text, miracl(text, take)) for text in written for take in takes):
            shutil.copyfile(video, tmp_path / folder / video.name)
            (tmp_path / folder / f"{video.stem}.txt").write_text(form(written[text]))
    lesson = lipscribe.teach(tmp_path / "recordings", tmp_path / "model")
    assert lesson.phrases == dict.fromkeys(written.values(), 3)
    said = lipscribe.Reader.load(lesson.model).transcribe(
        miracl("i love this game", 5), best_guess=True
    )
    assert said.text == "tengo 2 hijos"
    figures = lipscribe.evaluate(tmp_path / "test", lesson.model)
    assert (figures["videos"], figures["best_guess_wer"]) == (4, 0)
    with studio_in(tmp_path) as studio:
        assert counts(studio.state()) == lesson.phrases

    shutil.copyfile(miracl("stop navigation", 4), tmp_path / "recordings/cue.mp4")
    (tmp_path / "recordings/cue.srt").write_text("1\n00:00:00,000 --> 00:00:02,000\nANN: Volume +")
    assert lipscribe.teach(tmp_path / "recordings", lesson.model).phrases["Volume +"] == 4
    (tmp_path / "recordings/cue.srt").write_text(
        "1\n00:00:00,000 --> 00:00:02,000\n\U0001f44e\n\n2\n00:00:02,000 --> 00:00:03,000\n\u266a"
    )
    phrases = lipscribe.teach(tmp_path / "recordings", lesson.model).phrases
    assert phrases["\U0001f44e"] == 1 and "\u266a" not in phrases
