"""Text files as people really save them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from praatio import textgrid

from lipscribe import LipscribeError
from lipscribe.corpora.labels import phoneme_spans, read_table, read_textgrid, read_transcript
from lipscribe.corpora.vidtimit import read_prompts
from lipscribe.language.phrases import read_phrases
from lipscribe.phonetics.dictionary import look_up, read_lexicon
from lipscribe.phonetics.spans import Span
from lipscribe.phonetics.spelling import spoken_words


@pytest.fixture(params=["plain", "windows", "old mac"])
def saved(request, tmp_path):
    def save(text):
        if request.param == "windows":
            text = "\ufeff\r\n" + text.upper().replace("\n", "  \r\n\r\n")
        if request.param == "old mac":
            text = text.replace("\n", "\r")
        (tmp_path / "file.txt").write_bytes(text.encode())
        return tmp_path / "file.txt"

    return save


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("Don\u2019t take 2!", "don't take two"),
        ("'Caf\u00e9' & tea\u2014now", "cafe and tea now"),
        ("the 21st of 1,000", "the twenty first of one thousand"),
        ("room 007, 3.14", "room zero zero seven three point one four"),
        ("f2", "f two"),
    ],
)
def test_writing_becomes_speech(written, said):
    assert spoken_words(written) == said.split()


@given(st.text(st.characters(max_codepoint=0x24F)))
def test_spoken_words_are_already_spoken(text):
    words = spoken_words(text)
    assert spoken_words(" ".join(words)) == words


def test_transcript(saved):
    assert read_transcript(saved("0 46797 She had\n2 suits.\n")) == ["she", "had", "two", "suits"]


def test_phrases(saved):
    assert read_phrases(saved("# mine\n1. Thank you!\n2 teas\n")) == [
        ["thank", "you"],
        ["two", "teas"],
    ]


def test_prompts(saved):
    prompts = read_prompts(saved("; list\nShe had it. (sa1)\nDon't. (sx19)\n"))
    assert prompts == {"sa1": ["she", "had", "it"], "sx19": ["don't"]}


def test_dictionary(saved):
    lexicon = read_lexicon(saved("zed z eh1 d\nzed(2),Z,IY0\n"))
    assert lexicon == {"zed": [("Z", "EH", "D"), ("Z", "IY")]}


def test_phoneme_table(saved):
    path = saved("start end label\n0 1600 h#\n1600\t3200\tix\n")
    assert phoneme_spans(read_table(path), path) == [Span("IX", 0.1, 0.2)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", ["short_textgrid", "long_textgrid"])
def test_textgrid(tmp_path, encoding, form):
    grid, path = textgrid.Textgrid(), tmp_path / "a.TextGrid"
    grid.addTier(textgrid.IntervalTier("Words", [(0.1, 0.3, "2")], 0, 1))
    grid.addTier(textgrid.IntervalTier("Phones", [(0.1, 0.2, "t"), (0.2, 0.3, "UW1")], 0, 1))
    grid.save(str(path), form, True)
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    words, phonemes = read_textgrid(path)
    assert words == [Span("two", 0.1, 0.3)]
    assert phonemes == [Span("T", 0.1, 0.2), Span("UW", 0.2, 0.3)]


@pytest.mark.parametrize(
    ("read", "content", "cause"),
    [
        (read_lexicon, b"hello HH QQ\n", "line 1"),
        (read_transcript, "caf\u00e9".encode("latin-1"), "UTF-8"),
        (read_table, b"0.1 0.2 aa\n", "whole samples"),
        (read_textgrid, b"hello", "TextGrid"),
        (read_phrases, b"\n\n", "no words"),
        (read_prompts, b"One. (sa1)\nTwo.\n", "line 2"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, read, content, cause):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(LipscribeError, match=f"bad.*{cause}"):
        read(tmp_path / "bad")


def test_own_pronunciations_replace_the_dictionary_and_unknown_words_are_named():
    assert look_up(["a", "cat"], {"a": [("EY",)]}, "x") == {
        "a": [("EY",)],
        "cat": [("K", "AE", "T")],
    }
    with pytest.raises(LipscribeError, match="'qzxv'"):
        look_up(["qzxv"], {}, "x")
