"""Text files as people really save them."""

import gzip
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from praatio import textgrid

from lipscribe import LipscribeError, Reader
from lipscribe.corpora.cues import read_cues
from lipscribe.corpora.labels import phoneme_spans, read_table, read_textgrid, transcript_text
from lipscribe.corpora.vidtimit import read_prompts
from lipscribe.language.ngram import read_ngram
from lipscribe.language.phrases import phrases_in, read_phrases
from lipscribe.language.sources import Language
from lipscribe.phonetics.dictionary import guesses, look_up, read_lexicon
from lipscribe.phonetics.guessing import can_guess
from lipscribe.phonetics.spans import Span
from lipscribe.phonetics.spelling import spoken_forms, spoken_words, transcript_choices, usual_words


def read_transcript(path):
    return usual_words(transcript_choices(transcript_text(path)))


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
        ("'Caf\u00e9' & tea\u2014now", "caf\u00e9 and tea now"),
        ("the 21st of 1,000", "the twenty first of one thousand"),
        ("room 007, 3.14", "room zero zero seven three point one four"),
        ("f2", "f two"),
        (
            "$5, $1.50 or \u00a32 million",
            "five dollars one dollar and fifty cents or two million pounds",
        ),
        ("-5 in 3-5 days", "minus five in three five days"),
        ("1/2 or \u00be", "one half or three quarters"),
        ("9:00 to 9:05", "nine o'clock to nine oh five"),
        ("1990, the 1980s", "nineteen ninety the nineteen eighties"),
        ("An\u0303o \u0939\u093f\u0902\u0926\u0940", "a\u00f1o \u0939\u093f\u0902\u0926\u0940"),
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


@pytest.mark.parametrize(
    "text",
    [
        "Speaker 1: [Music] Bin blue (laughs) now.",
        "- <i>Bin</i> blue\n>> DR. JONES: {\\an8}now *sighs* \u266a la la \u266a",
        "Text:  BIN BLUE {NS} NOW\nConf:  4\n\nWORD START END ASDSCORE\nBIN 0.95 1.18 5.1",
    ],
)
def test_notes_names_and_tags_are_not_speech(tmp_path, text):
    (tmp_path / "a").write_text(text)
    assert read_transcript(tmp_path / "a") == ["bin", "blue", "now"]


@given(st.text("0123456789$:/.,-s th", max_size=20))
def test_any_number_is_said_in_words_that_the_dictionary_has_or_can_guess(text):
    assert all(can_guess(word) for form in spoken_forms(text) for word in form)


def test_a_listed_number_may_be_said_in_any_of_its_ways():
    phrases = phrases_in(["Room 101", "room one oh one!"])
    assert phrases["room", "a", "hundred", "and", "one"] == "Room 101"
    assert phrases["room", "one", "oh", "one"] == "room one oh one!"


SRT = "1\n00:00:01,000 --> 00:00:02,500\nNo\n\n2\n00:00:02,500 --> 01:00:03,000\nNo\n"


def test_subtitles(saved):
    assert [(*cue[:2], cue.text.lower()) for cue in read_cues(saved(SRT))] == [
        (1, 2.5, "no"),
        (2.5, 3603, "no"),
    ]


def test_rolling_captions_say_each_line_once(tmp_path):
    (tmp_path / "a").write_text(
        "WEBVTT\nKind: captions\n\nintro\n00:01.000 --> 00:02.000 align:start\n \n"
        "bin<00:00:01.300><c> blue</c><00:00:01.600><c> at</c>\n\nNOTE not said\n\n"
        "00:02.000 --> 00:02.010\nbin blue at\n \n\nsecond\n"
        "00:02.010 --> 00:03.000\nbin blue at\n<v Ann>f &amp; 2\n\n"
        "00:03.000 --> 00:04.000\nf &amp; 2\nnow\n"
    )
    assert read_cues(tmp_path / "a") == [(1, 2, "bin blue at"), (2.01, 3, "f & 2"), (3, 4, "now")]


def test_dictionaries_as_they_are_published(tmp_path):
    entries = [
        ";;; CMUdict",
        '"CLOSE-QUOTE  K L OW1 Z K W OW1 T',
        "'S  EH1 S Z",
        "S  EH1 S",
        "3-D  TH R IY1 D IY1",
        "read\t0.9\t0.1 1.2 1.0\tR IY1 D",
        "read(2) R EH1 D # past",
        "<unk>\tspn",
        *["no N OW"] * 30,
    ]
    (tmp_path / "a").write_bytes(
        "\n".join([*entries, "D\u00c9J\u00c0  D EY2 ZH AA1"]).encode("latin-1")
    )
    with pytest.warns(UserWarning, match="line 39"):
        lexicon = read_lexicon(tmp_path / "a")
    assert lexicon == {
        "s": [("EH", "S")],
        "read": [("R", "IY", "D"), ("R", "EH", "D")],
        "no": [("N", "OW")],
    }


def test_an_unknown_word_is_guessed_and_the_users_entry_wins():
    assert guesses(["blamp", "cat", "\u043c\u0438\u0440"], {}) == {
        "blamp": [("B", "L", "AE", "M", "P")]
    }
    assert guesses(["blamp"], {"blamp": [("B", "AA")]}) == {}


def test_arpa_with_a_preamble_gzipped_and_in_mixed_case(tmp_path):
    text = (
        "Marks: \\data\\ and\n\\1-grams:\np word\n\\end\\\n"
        + "-" * 20_000
        + "\n\\data\\\nngram 1=4\n\n"
    )
    text += "\\1-grams:\n-0.5 </s>\n-99 <s>\n-0.60206 the\n-1 The\n\n\\end\\\n"
    (tmp_path / "model.arpa.gz").write_bytes(gzip.compress(text.encode()))
    model = read_ngram(Language.in_folder(tmp_path).path, 2)
    assert math.exp(model.log_probabilities["the",]) == pytest.approx(0.35)


def test_a_caption_is_the_phrase_as_written_and_stays_text(reader, examples, tmp_path):
    (tmp_path / "phrases").write_text(written := "<Open> {Blue} --> chairs, O!")
    found = Reader.load(reader.folder, phrases=tmp_path / "phrases").transcribe(examples[0].video)
    assert (found.text, found.segments[0].caption) == (examples[0].text, written)
    assert "&lt;Open&gt; {Blue} --&gt; chairs, O!" in found.render("vtt")
    srt = found.render("srt")
    assert written in srt.replace("\u2060", "") and srt.count("-->") == 1 and "<O" not in srt


def test_phrases(saved):
    assert read_phrases(saved("# mine\n1. Thank you!\n2 teas\n")).keys() == {
        ("thank", "you"),
        ("two", "teas"),
    }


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
    words, phonemes, *_ = read_textgrid(path)
    assert words == [Span("two", 0.1, 0.3)]
    assert phonemes == [Span("T", 0.1, 0.2), Span("UW", 0.2, 0.3)]


@pytest.mark.parametrize(
    ("read", "content", "cause"),
    [
        (read_lexicon, b"hello HH QQ\n", "line 1"),
        (read_transcript, "caf\u00e9".encode("latin-1"), "UTF-8"),
        (read_table, b"0.1 0.2 aa\n", "whole samples"),
        (read_textgrid, b"hello", "TextGrid"),
        (read_cues, b"1\n00:01 --> soon\nHi", "times like"),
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
