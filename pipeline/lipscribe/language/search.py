"""From phoneme scores to words, with Kaldi's lattice decoder. Both routes use this one search."""

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any, Literal, NamedTuple

import kaldi_decoder
import kaldifst
import numpy as np
from numpy.typing import NDArray

from lipscribe.language.word_graph import WordGraph
from lipscribe.phonetics.dictionary import Lexicon
from lipscribe.phonetics.phonemes import UNITS, unit_in_word

# (frames, units) log-probabilities. Under "ctc", unit 0 is the blank as well as silence.
Scores = NDArray[np.float32]
Topology = Literal["frames", "ctc"]

FLOOR = -12.0
N_BEST = 10
_LATTICE_BEAM = 7.0
# A large graph gets a narrower beam. If no sentence survives, all but a huge one get a wide one.
_BEAM, _NARROW_BEAM, _WIDE_BEAM = 20.0, 13.0, 200.0
_LARGE_GRAPH, _HUGE_GRAPH = 3_000, 20_000
_SILENCE = 1  # Label 0 is OpenFst's "nothing", so unit n has label n + 1.


class Word(NamedTuple):
    text: str
    first_frame: int
    end_frame: int
    confidence: float


class Hypothesis(NamedTuple):
    words: tuple[str, ...]
    probability: float


class Decoded(NamedTuple):
    words: list[Word]
    alternatives: list[Hypothesis]
    # The unit that the best path gives each frame.
    units: NDArray[np.int64]
    # Whether the path is a whole sentence of the language.
    complete: bool

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


class Units(NamedTuple):
    """What the columns of the scores mean."""

    topology: Topology
    names: Sequence[str] = UNITS


def _compile(graph: WordGraph, lexicon: Lexicon, units: Units, weight: float) -> Any:
    """Spell every word out as states that each last one frame or more."""
    ids = {word: number for number, word in enumerate(lexicon, 1)}
    label = {unit: number for number, unit in enumerate(units.names, 1)}
    spellings = {
        word: [
            tuple(label.get(unit_in_word(word, n, p), label[p]) for n, p in enumerate(said))
            for said in variants
        ]
        for word, variants in lexicon.items()
    }
    lines = [f"{state} {state} {_SILENCE} 0" for state in range(graph.states)]
    entries: dict[tuple[tuple[int, ...], int], int] = {}
    free = graph.states

    def spell(labels: tuple[int, ...], target: int) -> int:
        nonlocal free
        first, free = free, free + 2 * len(labels)
        for state, unit, following in zip(
            range(first, free, 2), labels, [*labels[1:], 0], strict=True
        ):
            lines.append(f"{state} {state} {unit} 0")
            if units.topology == "frames" or following != unit:
                lines.append(f"{state} {state + 2 if following else target} {following} 0")
            if units.topology == "ctc" and following:
                blank = state + 1
                lines.extend(f"{source} {blank} {_SILENCE} 0" for source in (state, blank))
                lines.append(f"{blank} {state + 2} {following} 0")
        return first

    for source, target, word, cost in graph.arcs:
        if word is None:
            lines.append(f"{source} {target} 0 0 {cost * weight}")
            continue
        for said in spellings.get(word, []):
            if (said, target) not in entries:
                entries[said, target] = spell(said, target)
            entry = entries[said, target]
            lines.append(f"{source} {entry} {said[0]} {ids[word]} {cost * weight}")
    lines += [f"{state} {cost * weight}" for state, cost in graph.final_costs.items()]
    return kaldifst.compile("\n".join(lines))


def _labels(path: Any) -> Iterator[tuple[int, int]]:
    """The unit label and word label of each arc. kaldifst shows a lattice's arcs only as text."""
    rows = (line.split() for line in path.to_str().splitlines())
    arcs = {int(cells[0]): tuple(map(int, cells[1:4])) for cells in rows if len(cells) > 3}
    state = path.start
    while state in arcs:
        state, unit, word = arcs[state]
        yield unit, word


class Search:
    """`rescore` gives a sentence's gain in log-probability under a better language model."""

    def __init__(
        self,
        graph: WordGraph,
        lexicon: Lexicon,
        units: Units,
        weight: float = 1.0,
        rescore: Callable[[Sequence[str]], float] | None = None,
    ) -> None:
        self.lexicon, self.units = lexicon, units
        self._fst = _compile(graph, lexicon, units, weight)
        self._beam = _BEAM if self._fst.num_states < _LARGE_GRAPH else _NARROW_BEAM
        self._words = ["", *lexicon]
        self._weight, self._rescore = weight, rescore

    def limited_to(self, phrases: Sequence[Sequence[str]]) -> "Search":
        graph = WordGraph.of_phrases(phrases)
        lexicon = {word: self.lexicon[word] for word in sorted(graph.words) if word in self.lexicon}
        return Search(graph, lexicon, self.units)

    def _run(self, scores: Scores, beam: float) -> Any:
        config = kaldi_decoder.LatticeSimpleDecoderConfig(beam, _LATTICE_BEAM)
        decoder = kaldi_decoder.LatticeSimpleDecoder(self._fst, config)
        decoder.decode(kaldi_decoder.DecodableCtc(scores))
        return decoder

    def decode(self, scores: Scores) -> Decoded:
        """The best sentence, with its rivals."""
        # No single frame may veto a word.
        scores = np.maximum(scores, FLOOR, dtype=np.float32)
        decoder = self._run(scores, self._beam)
        if np.isinf(decoder.final_relative_cost()) and self._fst.num_states < _HUGE_GRAPH:
            decoder = self._run(scores, _WIDE_BEAM)
        words, units = self._timed(decoder.get_best_path()[1])
        if np.isinf(decoder.final_relative_cost()):
            return Decoded(words, [], units, complete=False)
        rivals = self._n_best(decoder.get_raw_lattice()[1])
        if self._rescore and rivals[0].words != tuple(word.text for word in words):
            words, _, units, _ = self.limited_to([rivals[0].words]).decode(scores)
        return Decoded(_with_confidence(words, rivals), rivals, units, complete=True)

    def decode_so_far(self, scores: Scores) -> Decoded:
        """The best opening of a sentence that is still being said."""
        decoder = kaldi_decoder.FasterDecoder(
            self._fst, kaldi_decoder.FasterDecoderOptions(self._beam)
        )
        decoder.decode(kaldi_decoder.DecodableCtc(np.maximum(scores, FLOOR, dtype=np.float32)))
        words, units = self._timed(decoder.get_best_path(False)[1])
        return Decoded(words, [], units, complete=False)

    def _timed(self, path: Any) -> tuple[list[Word], NDArray[np.int64]]:
        words: list[Word] = []
        units: list[int] = []
        for unit, word in _labels(path):
            if word:
                words.append(Word(self._words[word], len(units), len(units), 0))
            if unit:
                units.append(unit - 1)
            if unit > _SILENCE:
                words[-1] = words[-1]._replace(end_frame=len(units))
        return words, np.array(units, np.int64)

    def _n_best(self, lattice: Any) -> list[Hypothesis]:
        """Paths that differ only in timing are merged, by determinising on the words alone."""
        lines = []
        for line in lattice.to_str().splitlines():
            cells = line.split()
            cost = sum(map(float, cells.pop().split(","))) if "," in cells[-1] else 0
            lines.append(f"{' '.join(cells[:2] + cells[3:])} {cost}")
        sentences = kaldifst.compile("\n".join(lines), acceptor=True)
        kaldifst.rmepsilon(sentences)
        best = kaldifst.shortest_path(kaldifst.determinize(sentences), N_BEST)
        found = {}
        for path in kaldifst.convert_nbest_to_vector(best):
            _, _, ids, cost = kaldifst.get_linear_symbol_sequence(path)
            words = tuple(self._words[number] for number in ids)
            found[words] = (
                self._weight * self._rescore(words) if self._rescore else 0
            ) - cost.value
        totals = np.array(list(found.values()))
        odds = np.exp(totals - totals.max())
        rivals = map(Hypothesis, found, (odds / odds.sum()).tolist())
        return sorted(rivals, key=lambda rival: -rival.probability)


def _with_confidence(words: list[Word], rivals: list[Hypothesis]) -> list[Word]:
    """A word's confidence is the probability of the rivals that keep it in its place."""
    shares, said = np.zeros(len(words)), [word.text for word in words]
    for rival in rivals:
        for start, _, length in SequenceMatcher(
            None, said, rival.words, False
        ).get_matching_blocks():
            shares[start : start + length] += rival.probability
    return [w._replace(confidence=min(1.0, float(s))) for w, s in zip(words, shares, strict=True)]
