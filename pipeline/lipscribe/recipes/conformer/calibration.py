"""Fitting, on labelled videos, the chance that an attention model's word is right."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from lipscribe.language.word_graph import WordGraph
from lipscribe.reading.attention.features import UNCHECKED, SentenceFeatures, WordFeatures
from lipscribe.reading.attention.folder import write_info
from lipscribe.reading.attention.guides import HeldTo
from lipscribe.reading.attention.networks import Encoded
from lipscribe.reading.attention.reader import AttentionReader
from lipscribe.reading.attention.recogniser import Recogniser
from lipscribe.reading.attention.stream import Utterance
from lipscribe.recipes.confidence import Example, Fitted, fit_confidence, with_limit
from lipscribe.recipes.faults import faults_of, lists_for

# A word's sentence is mostly not what was said; or the word itself is not.
_FAULTS = {
    "foreign": SentenceFeatures._fields,
    "mistaken": (*WordFeatures._fields, "sentence_regret_nll", "is_held"),
}
# Each of these videos is also read backwards and against lists. Such a reading is rarer in use than
# here, so it counts for less than a real one.
_MOST_DAMAGED, _DAMAGED = 24, 0.3
# The unchecked confidence is only reasoned, so it counts as few examples.
_PRIOR_EXAMPLES = 20


class Labelled(NamedTuple):
    utterances: list[Utterance]
    words: Sequence[str]


def _examples(
    recogniser: Recogniser,
    heard: Iterable[tuple[Encoded, Utterance]],
    said: Sequence[str],
    weight: float = 1,
) -> Iterator[Example]:
    sentences = [recogniser.words(recogniser.search(e), e, own.is_speech) for e, own in heard]
    faults, is_complete = faults_of([word.text for words in sentences for word in words], said)
    for words in sentences:
        own, faults = faults[: len(words)], faults[len(words) :]
        wrong = sum(map(bool, own))
        is_foreign = (wrong or not is_complete) if recogniser.is_held else wrong > len(words) / 2
        for word, fault in zip(words, own, strict=True):
            yield Example(word.features, "foreign" if is_foreign else fault and "mistaken", weight)


def _damaged(
    recogniser: Recogniser,
    encoded: Encoded,
    utterance: Utterance,
    said: Sequence[str],
    sentences: Sequence[Sequence[str]],
    rng: np.random.Generator,
) -> Iterator[Example]:
    backwards = Utterance(utterance.crops[::-1], utterance.is_speech[::-1], 0)
    reversed_speech = recogniser.networks.encode(backwards.crops), backwards
    yield from _examples(recogniser, [reversed_speech], [], _DAMAGED)
    for _, phrases in lists_for(said, sentences, rng):
        graph = WordGraph.of_phrases(filter(None, phrases))
        if graph.words and all(map(recogniser.vocabulary.spelling, graph.words)):
            guide = HeldTo(graph.packed(), recogniser.vocabulary, Path())
            held = recogniser._replace(guide=guide)
            yield from _examples(held, [(encoded, utterance)], said, _DAMAGED)


def calibrate(
    reader: AttentionReader,
    videos: Iterable[Labelled],
    sentences: Sequence[Sequence[str]],
    false_words: float,
) -> Fitted:
    """`sentences` are those of all the videos, to draw lists from."""
    recogniser, rng = reader.recogniser, np.random.default_rng(0)
    vocabulary, real, damaged = recogniser.vocabulary, list[Example](), list[Example]()
    sentences = list(dict.fromkeys(map(vocabulary.as_its_words, sentences)))
    for number, (utterances, words) in enumerate(videos):
        said = vocabulary.as_its_words(words)
        heard = [(recogniser.networks.encode(own.crops), own) for own in utterances]
        real += _examples(recogniser, heard, said)
        if number < _MOST_DAMAGED and len(heard) == 1:
            damaged += _damaged(recogniser, *heard[0], said, sentences, rng)
    confidence = fit_confidence(real + damaged, _FAULTS, UNCHECKED, _PRIOR_EXAMPLES)
    return with_limit(confidence, real, false_words)


def save(reader: AttentionReader, fitted: Fitted) -> None:
    write_info(reader.folder, replace(reader.info, confidence=fitted.confidence))
