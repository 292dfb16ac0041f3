"""The joint CTC and attention search, on made-up scores, against working it all out."""

import itertools
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax, logsumexp

from lipscribe import LipscribeError
from lipscribe.language.word_graph import WordGraph
from lipscribe.phonetics.digits import with_digits
from lipscribe.phonetics.spelling import spoken_words
from lipscribe.reading.attention.ctc import PrefixScorer, align
from lipscribe.reading.attention.features import UNCHECKED, words_of
from lipscribe.reading.attention.folder import SearchSettings
from lipscribe.reading.attention.guides import Favouring, HeldTo
from lipscribe.reading.attention.search import BeamSearch, Hypothesis
from lipscribe.reading.attention.vocabulary import Vocabulary
from lipscribe.reading.attention.writing import Writer
from lipscribe.reading.transcript import Segment, TimedWord, Transcript

seeds = st.integers(0, 10**6)
SUBWORDS = Vocabulary(["<blank>", "<unk>", "▁", "▁A", "▁AB", "▁B", "A", "B", "BA", "<eos>"])
LETTERS = Vocabulary(["<blank>", "<unk>", "<space>", "A", "B", "<eos>"])
MANDARIN = Vocabulary(["<blank>", "<unk>", "你", "好", "吗", "<eos>"])


def posteriors(seed, frames, tokens):
    return log_softmax(2 * np.random.default_rng(seed).normal(size=(frames, tokens)), 1)


def after(tokens, count, seed):
    return posteriors([seed, zlib.crc32(bytes(tokens))], 1, count)[0]


class MadeUpModel:
    """Its scores depend on the whole hypothesis, as a decoder's do."""

    def __init__(self, count, seed):
        self.count, self.seed, self.hypotheses = count, seed, None

    def __call__(self, parents, last):
        known = self.hypotheses
        pairs = zip(parents, last, strict=True)
        self.hypotheses = [(*known[row], int(token)) if known else () for row, token in pairs]
        return np.array([after(own, self.count, self.seed) for own in self.hypotheses])


def every_sentence(ctc):
    """The log-probabilities of the paths that spell each one."""
    found = {}
    for path in itertools.product(range(ctc.shape[1]), repeat=len(ctc)):
        tokens = tuple(token for token, _ in itertools.groupby(path) if token)
        found.setdefault(tokens, []).append(ctc[range(len(ctc)), path].sum())
    return found


def search(vocabulary, seed, guide=None, frames=12, **settings):
    count = len(vocabulary.letters)
    models = MadeUpModel(count, seed), MadeUpModel(count, seed + 1)
    ctc = posteriors(seed, frames, count)
    return BeamSearch(SearchSettings(**settings), ctc, *models, guide).best()


def text_of(vocabulary, hypothesis):
    return vocabulary.space.join(word.text for word in vocabulary.words(hypothesis.tokens))


@given(seeds, st.lists(st.integers(1, 2), min_size=1, max_size=3))
def test_ctc_scores_and_alignments_are_those_of_all_paths(seed, tokens):
    ctc = posteriors(seed, 5, 4)
    paths, scorer = every_sentence(ctc), PrefixScorer(ctc)
    prefixes = scorer.start()
    for count, token in enumerate(tokens, 1):
        score = scorer.scores(prefixes, np.array([[token]]))[0]
        begun = [p for own in paths if list(own[:count]) == tokens[:count] for p in paths[own]]
        assert score == pytest.approx(logsumexp(begun))
        prefixes = scorer.extended(prefixes, np.array([0]), np.array([token]), score)
    assert scorer.ended(prefixes) == pytest.approx(logsumexp(paths[tuple(tokens)]))
    symbols = [0 if place < 0 else tokens[place] for place in align(ctc, tokens)]
    assert ctc[range(5), symbols].sum() == pytest.approx(max(paths[tuple(tokens)]))


@given(seeds, st.sampled_from([0, 0.3, 2]))
def test_a_wide_beam_finds_the_five_best_of_all_sentences(seed, bonus):
    def score(tokens, paths):
        steps = [(tokens[:place], token) for place, token in enumerate([*tokens, 4])]
        decoder, language = (sum(after(own, 5, s)[t] for own, t in steps) for s in (seed, seed + 1))
        return 0.9 * decoder + 0.3 * language + 0.1 * logsumexp(paths) + bonus * len(steps)

    sentences = every_sentence(posteriors(seed, 4, 5))
    scores = {
        tokens: score(tokens, paths) for tokens, paths in sentences.items() if 4 not in tokens
    }
    vocabulary = Vocabulary(["<blank>", "A", "B", "C", "<eos>"])
    found = search(vocabulary, seed, frames=4, beam=200, length_bonus=bonus)
    assert [tuple(own.tokens) for own in found] == sorted(scores, key=scores.get, reverse=True)[:5]
    assert [own.score for own in found] == pytest.approx([scores[tuple(h.tokens)] for h in found])


@given(
    seeds,
    st.sampled_from([SUBWORDS, LETTERS]),
    st.lists(st.lists(st.text("ab", min_size=1, max_size=2), min_size=1, max_size=2), min_size=1),
)
def test_a_held_search_gives_listed_phrases_and_nothing_else(seed, vocabulary, phrases):
    guide = HeldTo(WordGraph.of_phrases(phrases).packed(), vocabulary, Path("list"))
    found = {text_of(vocabulary, own) for own in search(vocabulary, seed, guide)}
    assert found and found <= set(map(" ".join, phrases))


def test_a_list_may_be_in_a_script_without_spaces_but_not_in_letters_that_the_model_lacks():
    guide = HeldTo(WordGraph.of_phrases([["你好", "吗"]]).packed(), MANDARIN, Path("list"))
    assert [text_of(MANDARIN, own) for own in search(MANDARIN, 0, guide)] == ["你好吗"]
    assert LETTERS.as_its_words(["bá"]) == ("ba",)
    with pytest.raises(LipscribeError, match="list: this model has no letters for 'abc'"):
        HeldTo(WordGraph.of_phrases([["abc"]]).packed(), LETTERS, Path("list"))


@given(st.sampled_from([SUBWORDS, LETTERS]), st.data())
def test_only_a_whole_term_keeps_its_bonus(vocabulary, data):
    tokens = data.draw(st.lists(st.integers(2, vocabulary.end - 1), max_size=8))
    guide = Favouring([["aba"]], vocabulary, Path("words"))
    state, total = guide.start, 0
    for token in [*tokens, vocabulary.end]:
        total, state = total + guide.bonuses(state)[token], guide.after(state, token)
    assert total == 1.5 * [word.text for word in vocabulary.words(tokens)].count("aba")


def test_a_favoured_word_is_read_more_often():
    def count(guide):
        found = (search(SUBWORDS, seed, guide, frames=3)[0] for seed in range(100))
        return sum("ab" in text_of(SUBWORDS, own).split() for own in found)

    assert count(Favouring([["ab"]], SUBWORDS, Path("words"))) > count(None) > 0


def test_words_are_timed_by_ctc_and_withheld_where_it_or_the_lips_say_nothing():
    def judged(marks, is_speech):
        ctc = np.full((60, 10), -12.0)
        ctc[range(60), [marks.get(frame, 0) for frame in range(60)]] = 0
        fluent = Hypothesis([4, 6, 5], 0, [0] * 4, 0, 0)
        words = words_of([fluent], ctc, is_speech, SUBWORDS, is_held=False)
        return [word[:3] for word in words if UNCHECKED.shows(UNCHECKED.chance(word.features))]

    speech, marks = np.ones(60, bool), {3: 4, 7: 6, 50: 5}
    assert judged(marks, speech) == [("aba", 3, 13), ("b", 50, 56)]
    assert judged(marks, np.arange(60) < 20) == [("aba", 3, 13)]
    assert judged({}, speech) == []


@pytest.mark.parametrize(
    "said, written",
    [
        ("i think i'm twenty five", "I think I'm 25"),
        ("no one came in nineteen eighty four", "No one came in 1984"),
        ("two hundred and three people and ten cats", "203 people and 10 cats"),
        ("twenty five million", "Twenty five million"),
        ("a hundred and ten", "A hundred and ten"),
        ("fifteen twenty people", "Fifteen twenty people"),
        ("the twenty first of may", "The twenty first of may"),
        ("eleven point five", "Eleven point five"),
        ("iphone sales in new york", "iPhone sales in New York"),
    ],
)
def test_captions_have_capitals_and_such_digits_as_are_beyond_doubt(said, written):
    terms = {("iphone",): "iPhone", ("new", "york"): "New York"}
    assert Writer("en", " ", terms)(said.split()) == written


@given(st.integers(10, 2099))
def test_a_number_comes_back_as_it_was_written(number):
    back = with_digits(said := spoken_words(f"about {number} of them"), "en")
    assert back == ["about", str(number), "of", "them"] or (back == said and 1100 <= number < 1800)
    assert with_digits("tengo treinta y dos".split(), "es") == ["tengo", "32"]


def test_a_long_caption_is_cut_into_cues_at_its_spoken_words_times():
    said = "extraordinarily complicated circumstances for twenty five people".split()
    starts = [0, 0.5, 1, 6, 7, 8, 9]
    words = [TimedWord(word, t, t + 0.5, 1) for word, t in zip(said, starts, strict=True)]
    segment = Segment(0, 9.5, " ".join(said), 1, True, words, written=Writer("en", " ", {})(said))
    assert Transcript("v", [segment]).cues == [
        (0, 1.5, "Extraordinarily complicated circumstances"),
        (6, 9.5, "for 25 people"),
    ]
