"""What may be said, as a weighted graph of words. Grammars, lists and n-grams all become one."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Arc(NamedTuple):
    """`word` is None on an arc that says nothing. `cost` is a negative natural logarithm."""

    source: int
    target: int
    word: str | None
    cost: float


@dataclass
class WordGraph:
    """Sentences start in state 0."""

    states: int = 1
    arcs: list[Arc] = field(default_factory=list)
    final_costs: dict[int, float] = field(default_factory=dict)

    @property
    def words(self) -> set[str]:
        return {arc.word for arc in self.arcs if arc.word}

    def add_state(self) -> int:
        self.states += 1
        return self.states - 1

    def add_words(self, source: int, target: int, words: Sequence[str], cost: float) -> None:
        for word in words[:-1]:
            self.arcs.append(Arc(source, source := self.add_state(), word, 0))
        self.arcs.append(Arc(source, target, words[-1] if words else None, cost))

    @classmethod
    def of_phrases(cls, phrases: Iterable[Sequence[str]]) -> "WordGraph":
        """Equally likely phrases, which share their openings."""
        graph, distinct = cls(), dict.fromkeys(map(tuple, phrases))
        after: dict[tuple[int, str], int] = {}
        for phrase in distinct:
            state = 0
            for word in phrase:
                if (state, word) not in after:
                    after[state, word] = graph.add_state()
                    graph.arcs.append(Arc(state, after[state, word], word, 0))
                state = after[state, word]
            graph.final_costs[state] = math.log(len(distinct))
        return graph

    def random_sentences(self, count: int, rng: random.Random, longest: int = 30) -> list[str]:
        """Up to `count` different sentences."""
        leaving: dict[int, list[Arc | None]] = defaultdict(list)
        for arc in self.arcs:
            leaving[arc.source].append(arc)
        for state in self.final_costs:
            leaving[state].append(None)
        found: dict[str, None] = {}
        for _ in range(20 * count):
            state, words = 0, list[str]()
            while len(words) <= longest and (step := rng.choice(leaving[state])):
                state, words = step.target, [*words, *filter(None, [step.word])]
            if 0 < len(words) <= longest and len(found) < count:
                found[" ".join(words)] = None
        return list(found)
