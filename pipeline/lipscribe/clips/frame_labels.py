"""What the reader should say at each moment of an aligned video."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from lipscribe.clips.utterances import Utterance
from lipscribe.phonetics.phonemes import UNITS, fold, unit_in_word
from lipscribe.phonetics.spans import Span

TICKS_PER_SECOND = 100
OTHER_WORD = 1
_LEAST_EXAMPLES, _MOST_WORDS = 4, 500


def _phonemes_in_words(utterance: Utterance) -> Iterator[tuple[Span, str, str]]:
    """Each phoneme with its word and its unit in that word; both are empty where unknown."""
    places: Counter[Span] = Counter()
    for span in utterance.phoneme_times:
        word = next((w for w in utterance.word_times if w.start <= span.middle < w.end), None)
        if word:
            yield span, word.label, unit_in_word(word.label, places[word], fold(span.label))
            places[word] += 1
        else:
            yield span, "", ""


def frequent_words(utterances: Sequence[Utterance]) -> tuple[list[str], list[str]]:
    """The word units, and the words, that are seen often enough for outputs of their own."""
    counts = Counter(w.label for u in utterances if u.phoneme_times for w in u.word_times)
    words = {word for word, count in counts.most_common(_MOST_WORDS) if count >= _LEAST_EXAMPLES}
    units = {unit for u in utterances for _, word, unit in _phonemes_in_words(u) if word in words}
    return sorted(units), sorted(words)


class Labeller:
    def __init__(self, word_units: Sequence[str], words: Sequence[str]) -> None:
        self._units = {unit: number for number, unit in enumerate(word_units, OTHER_WORD + 1)}
        self._words = {word: number for number, word in enumerate(words, OTHER_WORD + 1)}

    def __call__(self, utterance: Utterance) -> NDArray[np.int16]:
        """(ticks, 3): the phoneme, the word unit and the word. Silence is 0 in each."""
        ticks = np.zeros((round(utterance.seconds * TICKS_PER_SECOND), 3), np.int16)
        for span, word, unit in _phonemes_in_words(utterance):
            ticks[round(span.start * TICKS_PER_SECOND) : round(span.end * TICKS_PER_SECOND)] = (
                UNITS.index(fold(span.label)),
                self._units.get(unit, OTHER_WORD),
                self._words.get(word, OTHER_WORD),
            )
        return ticks
