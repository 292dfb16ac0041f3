import itertools
import math
import random
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lipscribe import LipscribeError
from lipscribe.language.beam import MOST_PATHS, MOST_TOKENS, RIVAL_BEAM
from lipscribe.language.jsgf import read_jsgf
from lipscribe.language.neural import NeuralModel
from lipscribe.language.ngram import END, START, NGram
from lipscribe.language.sources import Language
from lipscribe.phonetics.dictionary import cmudict, pronunciations
from lipscribe.phonetics.phonemes import UNITS, Units
from lipscribe.recipes.reader.neural_language import train_neural_model
from made_up_scores import lips, search_for

texts = st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=5), min_size=1, max_size=8)


def test_words_come_with_times_margins_and_rivals():
    found = search_for("my bat", "my mat", "no cat").best_guess(lips("SIL M AY SIL B|M AE T SIL"))
    assert [(w.first_frame, w.end_frame) for w in found.words] == [(3, 9), (12, 21)]
    assert [found.margin(word) for word in found.words] == [RIVAL_BEAM, pytest.approx(0, abs=1e-4)]
    assert {rival.words[1].text for rival in found.hypotheses} == {"bat", "mat"}


def test_ctc_lets_blanks_into_a_word():
    scores = lips("SIL K SIL SIL AE SIL T SIL", frames=1)
    found = search_for("cat", "at", topology="ctc").best_guess(scores)
    assert (found.text, found.units.tolist()) == ("cat", scores.argmax(1).tolist())


def test_rescoring_changes_the_winner():
    for favourite in ("bat", "mat"):
        search = search_for("bat", "mat", rescore=lambda words, w=favourite: 3.0 * (w in words))
        assert search.best_guess(lips("B|M AE T")).text == favourite


def test_an_ngram_settles_what_the_lips_cannot(tmp_path):
    (tmp_path / "text").write_text("My mat. My mat!\nThe bat. The bat? Qzxv")
    with pytest.warns(UserWarning, match="guessed.*qzxv K"):
        search = Language("lm", tmp_path / "text").search({}, Units("frames"))
    assert search.best_guess(lips("M AY B|M AE T")).text == "my mat"
    assert search.best_guess(lips("DH AH B|M AE T")).text == "the bat"


def cheapest_alignment(scores, words):
    """By plain dynamic programming, with a pause allowed around each word."""
    units, optional = [0], [True]
    for word in words:
        said = [UNITS.index(phoneme) for phoneme in pronunciations(word, {})[0]]
        units, optional = [*units, *said, 0], [*optional, *[False] * len(said), True]
    cost = [0] + [math.inf] * (len(units) - 1)
    for row in scores:
        before = [math.inf, math.inf, *cost]
        cost = [
            min(*before[n + 1 : n + 3], before[n] if optional[n - 1] else math.inf) - row[unit]
            for n, unit in enumerate(units)
        ]
    return min(cost[-2:])


@given(st.integers(0, 1000))
def test_the_best_path_and_its_closest_rival_are_those_of_an_exhaustive_search(seed):
    phrases = ["my bat", "my mat", "no bat", "no go"]
    scores = np.random.default_rng(seed).uniform(-3, 0, (7, len(UNITS))).astype(np.float32)
    costs = sorted((cheapest_alignment(scores, phrase.split()), phrase) for phrase in phrases)
    best, rival, *_ = search_for(*phrases).best_guess(scores).hypotheses
    assert [" ".join(w.text for w in found.words) for found in (best, rival)] == [
        p for _, p in costs[:2]
    ]
    assert rival.lag == pytest.approx(costs[1][0] - costs[0][0], abs=1e-4)


@pytest.fixture(scope="module")
def large_searches(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("large"), random.Random(0)
    words = rng.sample(sorted(word for word in cmudict() if word.isalpha()), 1500)
    files = {
        "grammar": f"public <a> = ([{'] ['.join(words[:30])}] | {' | '.join(words[:300])})+;",
        "lm": "\n".join(" ".join(rng.choices(words, k=6)) for _ in range(1500)),
        "phrases": "\n".join(" ".join(rng.choices(words, k=3)) for _ in range(1500)),
    }
    for kind, text in files.items():
        (folder / kind).write_text(text)
    return [Language(kind, folder / kind).search({}, Units("frames")) for kind in files]


@settings(max_examples=12)
@given(st.integers(0, 2), st.sampled_from([0, 0.1, 3, math.nan]), st.integers(0, 99))
def test_any_scores_cost_bounded_work_and_memory_for_each_frame(
    large_searches, which, spread, seed
):
    scores = np.random.default_rng(seed).normal(-3.7, 1, (60, len(UNITS))) * spread - 2
    tracemalloc.start()
    decoding = large_searches[which].start(scores.astype(np.float32))
    found, peak = decoding.result(), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(found.units) == len(scores) and 1 <= len(found.hypotheses) <= MOST_PATHS
    assert peak < 5e6 + len(scores) * MOST_TOKENS * 100


def test_a_large_language_model_is_parsed_once(tmp_path, monkeypatch):
    path = tmp_path / "text"
    path.write_text("my mat\nthe bat\n" * 20_000)
    first = Language("lm", path).search({}, Units("frames"))
    with monkeypatch.context() as patch:
        patch.delattr(Language, "graph")
        again = Language("lm", path).search({}, Units("frames"))
    scores = lips("M AY B|M AE T")
    assert again.best_guess(scores).hypotheses == first.best_guess(scores).hypotheses
    path.write_text("my bat\nthe mat\n" * 20_000)
    assert Language("lm", path).search({}, Units("frames")).best_guess(scores).text == "my bat"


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


def test_jsgf_as_public_tools_write_it(tmp_path):
    (tmp_path / "g").write_text(
        "#JSGF V1.0\ngrammar com.mine;\n# a note\n"
        "public <a> = /1e-1/ c# <com.mine.b> | /.5f/ no <VOID> | /0/ never | /8./ go <mine.b>*;\n"
        "<b> = <VOID> | on;"
    )
    sentences = read_jsgf(tmp_path / "g").random_sentences(50, random.Random(0), longest=2)
    assert set(sentences) == {"c on", "go", "go on"}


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
