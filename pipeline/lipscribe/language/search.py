"""From phoneme scores to words. Every network uses this one search."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lipscribe.language.beam import BEAM, RIVAL_BEAM, Beam, Path
from lipscribe.language.search_graph import (
    FILLER,
    FIRST_WORD,
    NEXT_SENTENCE,
    PAUSE,
    SKIP,
    SearchGraph,
    Spellings,
)
from lipscribe.language.word_graph import PackedGraph, WordGraph
from lipscribe.phonetics.dictionary import Lexicon
from lipscribe.phonetics.phonemes import Units

# (frames, units) log-probabilities.
Scores = NDArray[np.float32]
Kind = Literal["grammar", "phrases", "lm"]

# No single frame may veto a word.
FLOOR = -12.0
# What a frame scores as speech that fits no word, and how far a silent one lags behind a pause.
FILLER_SCORE, _FILLER_IN_SILENCE = -3.0, -0.5
# A frame in which no unit scores better than the first, as behind a hand, fits it better.
_IN_DOUBT, _FILLER_IN_DOUBT = -2.5, -1.0
# A best guess must reach the end of a sentence, however badly that fits.
_STRICT_BEAM = 200.0


class Part(NamedTuple):
    """A word, or else a FILLER, a SKIP or a NEXT_SENTENCE, which have no text."""

    kind: int
    text: str
    first_frame: int
    end_frame: int

    def moved(self, frames: int) -> "Part":
        return Part(self.kind, self.text, self.first_frame + frames, self.end_frame + frames)


class Hypothesis(NamedTuple):
    parts: list[Part]
    # How much more it costs than the best.
    lag: float

    @property
    def words(self) -> list[Part]:
        return [part for part in self.parts if part.text]


class Decoded(NamedTuple):
    """`hypotheses` come best first. `units` has the best one's unit for each frame, or -1."""

    hypotheses: list[Hypothesis]
    units: NDArray[np.int64]
    # Whether the best one ends where a sentence of the language may.
    complete: bool

    @property
    def parts(self) -> list[Part]:
        return self.hypotheses[0].parts

    @property
    def words(self) -> list[Part]:
        return self.hypotheses[0].words

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    def margin(self, word: Part) -> float:
        """How much worse the best hypothesis without this word is."""
        return next((rival.lag for rival in self._without(word)), RIVAL_BEAM)

    def necessity(self, word: Part) -> float:
        """The same, among those that put no other word in its place."""
        count = len(self.words)
        return next((r.lag for r in self._without(word) if len(r.words) < count), RIVAL_BEAM)

    def _without(self, word: Part) -> Iterator[Hypothesis]:
        for rival in self.hypotheses[1:]:
            if not any(is_same_word(word, other) for other in rival.parts):
                yield rival


def is_same_word(a: Part, b: Part) -> bool:
    return a.text == b.text and a.first_frame < b.end_frame and b.first_frame < a.end_frame


class Search:
    """`rescore` gives a sentence's gain in log-probability under a better language model, and
    `written` has listed phrases as their user wrote them."""

    def __init__(
        self,
        kind: Kind,
        graph: PackedGraph,
        lexicon: Lexicon,
        units: Units,
        weight: float = 1.0,
        rescore: Callable[[Sequence[str]], float] | None = None,
        written: Mapping[tuple[str, ...], str] | None = None,
    ) -> None:
        self.written = written or {}
        self.kind, self.lexicon, self.units = kind, lexicon, units
        self.weight, self.rescore = weight, rescore
        self._graph, self._spellings = graph, Spellings(lexicon, units)

    @cached_property
    def _lenient(self) -> SearchGraph:
        skips = self.kind != "lm"  # A language model can go on from any word.
        return SearchGraph(self._graph, self._spellings, self.weight, strict=False, skips=skips)

    @cached_property
    def _strict(self) -> SearchGraph:
        return SearchGraph(self._graph, self._spellings, self.weight, strict=True, skips=False)

    def limited_to(self, phrases: Iterable[Sequence[str]]) -> "Search":
        graph = WordGraph.of_phrases(phrases).packed()
        return Search("phrases", graph, {w: self.lexicon[w] for w in graph.words}, self.units)

    def with_units(self, units: Units) -> "Search":
        return Search(self.kind, self._graph, self.lexicon, units, self.weight, self.rescore)

    def start(self, scores: Iterable[Scores] = ()) -> "Decoding":
        """A search that leaves unread what fits no word."""
        return Decoding(self, Beam(self._lenient, BEAM), scores)

    def best_guess(self, scores: Scores) -> Decoded:
        """The best whole sentences, whether or not they fit."""
        return Decoding(self, Beam(self._strict, _STRICT_BEAM), scores).result()


class Decoding:
    """One utterance's search, which can be asked for its result after any frame."""

    def __init__(self, search: Search, beam: Beam, scores: Iterable[Scores]) -> None:
        self._search, self._beam, self._spellings = search, beam, beam.graph.spellings
        for row in scores:
            self.push(row)

    def push(self, row: Scores) -> None:
        filler = _FILLER_IN_DOUBT if row.max() < _IN_DOUBT else FILLER_SCORE
        filler = max(filler, row[0] + _FILLER_IN_SILENCE)
        self._beam.push(np.fmax(np.concatenate([row, [filler]]), FLOOR))

    def so_far(self) -> Decoded:
        """The best opening of a sentence that is still being said."""
        path = self._beam.so_far()
        return Decoded([Hypothesis(self._parts(path), 0)], self._units(path), complete=False)

    def result(self) -> Decoded:
        found = [(path, self._parts(path)) for path in self._beam.paths()]
        costs = [path.cost - self._gain(parts) for path, parts in found]
        order = np.argsort(costs, kind="stable")
        best = found[order[0]][0]
        hypotheses = [Hypothesis(found[n][1], float(costs[n] - min(costs))) for n in order]
        complete = best.end_state is not None and self._beam.graph.can_end[best.end_state]
        return Decoded(hypotheses, self._units(best), bool(complete))

    def _gain(self, parts: list[Part]) -> float:
        rescore, weight = self._search.rescore, self._search.weight
        return weight * rescore([part.text for part in parts if part.text]) if rescore else 0

    def _units(self, path: Path) -> NDArray[np.int64]:
        words = self._spellings.word[path.positions]
        unread = (words == FILLER) | (words == NEXT_SENTENCE)
        return np.where(unread, -1, self._spellings.unit[path.positions])

    def _parts(self, path: Path) -> list[Part]:
        starts = np.flatnonzero(path.begins).tolist()
        parts = [Part(SKIP, "", frame, frame) for frame in path.skips]
        for start, end in zip(starts, [*starts[1:], len(path.begins)], strict=False):
            word = self._spellings.word.item(path.positions[start])
            if word != PAUSE:
                parts.append(Part(min(word, FIRST_WORD), self._spellings.words[word], start, end))
        return sorted(parts, key=lambda part: (part.first_frame, part.end_frame))
