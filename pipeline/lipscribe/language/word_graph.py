"""What may be said, as a weighted graph of words. Grammars, lists and n-grams all become one."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save_file

NO_WORD = -1
MAX_LINKS = 20_000_000


class TooManyLinks(Exception):
    pass


def offsets(sorted_rows: NDArray, count: int) -> NDArray[np.int64]:
    """Where each row's entries start, and where the last one's end."""
    return np.searchsorted(sorted_rows, np.arange(count + 1))


def fan_out(first: NDArray, rows: NDArray) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Every entry of these rows: its row's place in `rows`, and its own index."""
    starts = first[rows]
    counts = first[rows + 1] - starts
    owner = np.arange(len(rows)).repeat(counts)
    return owner, np.arange(len(owner)) + (starts - counts.cumsum() + counts)[owner]


class Ways(NamedTuple):
    """Weighted pairs of states. After `cheapest`, each pair is there once, sorted by source."""

    source: NDArray
    target: NDArray
    cost: NDArray

    def cheapest(self) -> "Ways":
        order = np.lexsort((self.cost, self.target, self.source))
        pairs = self.source[order].astype(np.int64) << 32 | self.target[order]
        kept = order[np.unique(pairs, return_index=True)[1]]
        return Ways(*(column[kept] for column in self))

    def then(self, onward: "Ways", states: int, most: int) -> "Ways":
        """One of these, followed by one of `onward`, which must be sorted."""
        first = offsets(onward.source, states)
        if np.diff(first)[self.target].sum() > most:
            raise TooManyLinks
        one, other = fan_out(first, self.target)
        cost = self.cost[one] + onward.cost[other]
        return Ways(self.source[one], onward.target[other], cost).cheapest()


class PackedGraph(NamedTuple):
    """A word graph in arrays. A state's links lead wherever it can go without a word."""

    words: list[str]
    source: NDArray[np.int32]
    target: NDArray[np.int32]
    word: NDArray[np.int32]
    cost: NDArray[np.float32]
    final_cost: NDArray[np.float32]
    link_source: NDArray[np.int32]
    link_target: NDArray[np.int32]
    link_cost: NDArray[np.float32]

    @property
    def links(self) -> Ways:
        return Ways(self.link_source, self.link_target, self.link_cost)

    def save(self, path: Path) -> None:
        arrays = dict(zip(self._fields[1:], self[1:], strict=True))
        save_file(arrays, path, {"words": " ".join(self.words)})

    @classmethod
    def load(cls, path: Path) -> "PackedGraph":
        with safe_open(path, "numpy") as file:
            return cls(file.metadata()["words"].split(" "), *map(file.get_tensor, cls._fields[1:]))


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

    def trimmed(self) -> "WordGraph":
        """Without the arcs from which no sentence can be finished."""
        arriving = defaultdict(list)
        for arc in self.arcs:
            arriving[arc.target].append(arc.source)
        alive, waiting = set(self.final_costs), list(self.final_costs)
        while waiting:
            waiting += (new := set(arriving[waiting.pop()]) - alive)
            alive |= new
        return WordGraph(self.states, [a for a in self.arcs if a.target in alive], self.final_costs)

    def packed(self) -> PackedGraph:
        words = sorted(self.words)
        number = {word: n for n, word in enumerate(words)}
        worded = [arc for arc in self.arcs if arc.word]
        source, target, cost = _columns(worded)
        word = np.array([number[str(arc.word)] for arc in worded], np.int32)
        final_cost = np.full(self.states, np.inf, np.float32)
        final_cost[list(self.final_costs)] = list(self.final_costs.values())
        links = _links([arc for arc in self.arcs if not arc.word], self.states)
        return PackedGraph(words, source, target, word, cost, final_cost, *links)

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


def _columns(arcs: Sequence[Arc]) -> tuple[NDArray, NDArray, NDArray]:
    return (
        np.array([arc.source for arc in arcs], np.int32),
        np.array([arc.target for arc in arcs], np.int32),
        np.array([arc.cost for arc in arcs], np.float32),
    )


def _links(wordless: Sequence[Arc], states: int) -> Ways:
    """The cheapest wordless way between any two states, found by doubling the ways' length."""
    every = np.arange(states, dtype=np.int32)
    stay = every, every, np.zeros(states, np.float32)
    links = Ways(*map(np.concatenate, zip(stay, _columns(wordless), strict=True))).cheapest()
    while len((longer := links.then(links, states, MAX_LINKS)).source) > len(links.source):
        links = longer
    return longer
