"""Holding a search to a grammar or a list of phrases, or favouring some words in it.

Both go by letters, so the model spells each word with whichever tokens it prefers.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lipscribe.errors import LipscribeError
from lipscribe.language.word_graph import PackedGraph, offsets
from lipscribe.reading.attention.vocabulary import Vocabulary

# For each way that a hypothesis may go on: the letters left of a word, and the state after it.
Place = frozenset[tuple[str, int]]
# In nats. The language model charges a rare name about 13, at a weight of 0.3; a term gets that
# back, letter by letter so that it stays in the beam. A short one gets less, as it fits by chance.
_MOST_BONUS, _BONUS_OF_A_LETTER = 4.0, 0.5
_REMEMBERED_STATES = 2000


def _spelt(vocabulary: Vocabulary, word: str, source: Path) -> str:
    if (spelling := vocabulary.spelling(word)) is None:
        raise LipscribeError(
            f"{source}: this model has no letters for {word!r}. Spell it another way."
        )
    return spelling


class HeldTo:
    most_to_gain = 0.0

    def __init__(self, graph: PackedGraph, vocabulary: Vocabulary, source: Path) -> None:
        self._graph, self._vocabulary = graph, vocabulary
        self.spellings = {word: _spelt(vocabulary, word, source) for word in graph.words}
        self._arcs, states = np.argsort(graph.source, kind="stable"), len(graph.final_cost)
        self._first_arc = offsets(graph.source[self._arcs], states)
        self._first_link = offsets(graph.link_source, states)
        self._moves = lru_cache(_REMEMBERED_STATES)(self._moves_from)
        opening = vocabulary.opening
        self.start = frozenset((w.removeprefix(opening), to) for w, to in self._words_from(0))

    def _linked(self, state: int) -> NDArray[np.int32]:
        return self._graph.link_target[self._first_link[state] : self._first_link[state + 1]]

    def _words_from(self, state: int) -> Iterator[tuple[str, int]]:
        graph = self._graph
        for source in self._linked(state):
            for arc in self._arcs[self._first_arc[source] : self._first_arc[source + 1]]:
                yield self.spellings[graph.words[graph.word[arc]]], graph.target.item(arc)

    def _moves_from(self, place: Place) -> dict[int, Place]:
        moves = defaultdict[int, set[tuple[str, int]]](set)
        for left, state in place:
            if not left and np.isfinite(self._graph.final_cost[self._linked(state)]).any():
                moves[self._vocabulary.end] = set()
            for letters, target in [(left, state)] if left else self._words_from(state):
                for token, length in self._vocabulary.starts_of(letters):
                    moves[token].add((letters[length:], target))
        return {token: frozenset(ways) for token, ways in moves.items()}

    def bonuses(self, state: Place) -> NDArray[np.float32]:
        bonuses = np.full(len(self._vocabulary.letters), -np.inf, np.float32)
        bonuses[list(self._moves(state))] = 0
        return bonuses

    def after(self, state: Place, token: int) -> Place:
        return self._moves(state)[token]


class Favouring:
    """A hypothesis's state is the start of a term that it ends with. It gains with each letter of
    that, and loses it all again unless the term is finished."""

    most_to_gain = _MOST_BONUS

    def __init__(
        self, terms: Iterable[Sequence[str]], vocabulary: Vocabulary, source: Path
    ) -> None:
        self._vocabulary = vocabulary
        self._terms = {"".join(_spelt(vocabulary, w, source) for w in term) for term in terms}
        # For the start of a term: each token that goes on with it, and the state that this gives.
        self._onward = defaultdict[str, dict[int, str]](dict)
        for term in self._terms:
            for done in range(len(term)):
                for token, length in vocabulary.starts_of(term[done:]):
                    self._onward[term[:done]][token] = term[: done + length]
        self._parts_words = np.array(
            [own.startswith(vocabulary.space) for own in vocabulary.letters]
        )
        self._parts_words[vocabulary.end] = True
        self.start = vocabulary.opening
        self.bonuses = lru_cache(_REMEMBERED_STATES)(self._bonuses)

    def _gain(self, state: str) -> float:
        letters = len(state.strip())
        # A character of Mandarin is a whole syllable.
        return min(_MOST_BONUS, _BONUS_OF_A_LETTER * letters * (1 if self._vocabulary.space else 3))

    def _bonuses(self, state: str) -> NDArray[np.float32]:
        is_kept = self._parts_words & (state in self._terms)
        bonuses = np.where(is_kept, 0, -self._gain(state)).astype(np.float32)
        for token, begun in self._onward[""].items():
            bonuses[token] += self._gain(begun)
        for token, longer in self._onward.get(state, {}).items():
            bonuses[token] = self._gain(longer) - self._gain(state)
        return bonuses

    def after(self, state: str, token: int) -> str:
        return self._onward.get(state, {}).get(token) or self._onward[""].get(token, "")
