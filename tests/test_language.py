import itertools
import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipscribe import LipscribeError
from lipscribe.language.grammar import read_jsgf
from lipscribe.language.neural import NeuralModel
from lipscribe.language.ngram import END, START, NGram
from lipscribe.language.search import Search, Units
from lipscribe.language.sources import Language
from lipscribe.language.word_graph import WordGraph
from lipscribe.phonetics.dictionary import look_up
from lipscribe.phonetics.phonemes import UNITS
from lipscribe.reading.misfit import choose_limit
from lipscribe.reading.segmenter import Segmenter
from lipscribe.reading.transcript import Segment, TimedWord, Transcript
from lipscribe.training.neural_language import train_neural_model

texts = st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=5), min_size=1, max_size=8)


def lips(said, frames=3):
    """Scores that favour these phonemes; `P|B` favours both alike."""
    scores = np.full((len(said.split()), len(UNITS)), -9, np.float32)
    for row, names in zip(scores, said.split(), strict=True):
        for name in names.split("|"):
            row[UNITS.index(name)] = -0.05 - math.log(len(names.split("|")))
    return np.repeat(scores, frames, axis=0)


def search_for(*phrases, topology="frames", **options):
    graph = WordGraph.of_phrases(phrase.split() for phrase in phrases)
    return Search(graph, look_up(graph.words, {}, "test"), Units(topology), **options)


def test_words_come_with_times_confidences_and_rivals():
    found = search_for("my bat", "my mat", "no cat").decode(lips("SIL M AY SIL B|M AE T SIL"))
    assert [(w.first_frame, w.end_frame) for w in found.words] == [(3, 9), (12, 21)]
    assert [w.confidence for w in found.words] == pytest.approx([1, 0.5], abs=0.02)
    assert {rival.words for rival in found.alternatives[:2]} == {("my", "bat"), ("my", "mat")}


def test_ctc_lets_blanks_into_a_word():
    scores = lips("SIL K SIL SIL AE SIL T SIL", frames=1)
    found = search_for("cat", "at", topology="ctc").decode(scores)
    assert (found.text, found.units.tolist()) == ("cat", scores.argmax(1).tolist())


def test_rescoring_changes_the_winner():
    for favourite in ("bat", "mat"):
        search = search_for("bat", "mat", rescore=lambda words, w=favourite: 3.0 * (w in words))
        assert search.decode(lips("B|M AE T")).text == favourite


def test_an_ngram_settles_what_the_lips_cannot(tmp_path):
    (tmp_path / "text").write_text("My mat. My mat!\nThe bat. The bat? Qzxv")
    with pytest.warns(UserWarning, match="qzxv"):
        search = Language("lm", tmp_path / "text").search({}, Units("frames"))
    assert search.decode(lips("M AY B|M AE T")).text == "my mat"
    assert search.decode(lips("DH AH B|M AE T")).text == "the bat"


@given(texts, st.integers(1, 4))
def test_an_ngram_sums_to_one_after_any_history(sentences, order):
    model, words = NGram.estimate(sentences, order), {*itertools.chain(*sentences), END}
    for history in ((START,), (START, *sentences[0]), ("a", "a", "a")):
        total = sum(math.exp(model._log_probability((*history, word))) for word in words)
        assert total == pytest.approx(1)


@given(texts, st.integers(1, 4))
def test_arpa_keeps_a_model(tmp_path_factory, sentences, order):
    model, path = NGram.estimate(sentences, order), tmp_path_factory.mktemp("lm") / "a.arpa"
    path.write_text(model.arpa())
    said = sentences[0][::-1]
    assert NGram.read_arpa(path).log_probability(said) == pytest.approx(
        model.log_probability(said), abs=1e-3
    )
    path.write_text(model.arpa()[:-8])
    with pytest.raises(LipscribeError, match="cut short"):
        NGram.read_arpa(path)


def test_the_neural_model_sees_further_than_a_bigram(tmp_path):
    train_neural_model([["a", "of", "b"], ["c", "of", "d"]] * 100).save(tmp_path / "model")
    model = NeuralModel.load(tmp_path / "model")
    assert model.log_probability(["a", "of", "b"]) > model.log_probability(["a", "of", "d"]) + 2


def test_jsgf(tmp_path):
    (tmp_path / "g").write_text(
        "\ufeff#JSGF V1.0 UTF-8;\ngrammar mine; // note\n"
        'public <a> = (/3/ Hi | /1/ "Good day") [<n>] {tag};\n'
        "/* two; */ <n> = 2 | <NULL>;\npublic <b> = don\u2019t;"
    )
    sentences = read_jsgf(tmp_path / "g").random_sentences(50, random.Random(0))
    assert set(sentences) == {"hi", "hi two", "good day", "good day two", "don't"}


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("public <a> = x <b>;", "not defined"),
        ("public <a> = <a> x | y;", "contains itself"),
        ("public <a> = (x | y;", "out of place"),
        ("public <a> = x\n<b> = y;", "not a rule"),
        ("<a> = x;", "no public rule"),
        ("import <other.*>; public <a> = x;", "not a rule"),
        (
            "".join(f"public <r{n}> = <r{n + 1}> <r{n + 1}>;" for n in range(40)) + "<r40> = x;",
            "expands",
        ),
    ],
)
def test_a_bad_grammar_is_named_with_its_cause(tmp_path, rules, cause):
    (tmp_path / "bad.jsgf").write_text(rules)
    with pytest.raises(LipscribeError, match=f"bad.jsgf.*{cause}"):
        read_jsgf(tmp_path / "bad.jsgf")


def captions(said):
    segmenter = Segmenter(search_for("my cat", "no"), most_misfit=1)
    return [segment.caption for segment in segmenter.push(lips(said), 0) + segmenter.finish()]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("SIL " * 20, []),
        ("SIL M AY K AE T SIL SIL SIL N OW", ["my cat", "no"]),
        ("M AY SIL SIL SIL SIL K AE T SIL", ["my cat"]),
        ("F IH SH IH Z " + "SIL " * 10 + "N OW", ["[unreadable]", "no"]),
        ("F SIL SIL SIL M AY K AE T", ["my cat"]),
        ("M AY SH UW Z", ["[unreadable]"]),
    ],
)
def test_utterances_are_cut_by_the_lips_and_never_invented(said, expected):
    assert captions(said) == expected


def test_the_limit_lies_between_the_readable_and_the_unreadable():
    assert choose_limit([1, 2, 3], [5, 6]) == 4


def test_a_model_that_is_mostly_wrong_shows_nothing():
    assert choose_limit([], [5, 6]) < 0
    assert choose_limit([3], [1, 2, 4, 5]) < 0


def test_subtitles_wrap_and_mark_what_was_not_read():
    words = [TimedWord("elephant", n, n + 0.5, 1) for n in range(6)]
    transcript = Transcript("v", [Segment(0, 5.5, "long", 1, True, words), Segment(61.5, 62)])
    assert transcript.text == "long"
    assert transcript.render("srt").count("-->") == 3
    assert "00:01:01,500 --> 00:01:02,000\n[unreadable]" in transcript.render("srt")
    assert transcript.render("vtt").startswith("WEBVTT")
