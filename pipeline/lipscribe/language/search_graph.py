"""A word graph as the flat arrays that the beam search walks."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from lipscribe.language.word_graph import NO_WORD, PackedGraph, TooManyLinks, Ways, fan_out, offsets
from lipscribe.phonetics.dictionary import Lexicon
from lipscribe.phonetics.phonemes import Units, unit_in_word

# What a path can hold besides words: a pause, speech that fits no word, and the step from one
# sentence into the next. Real words are numbered after them.
PAUSE, FILLER, NEXT_SENTENCE, FIRST_WORD = range(4)
# A word that the language wants and the lips do not show. It takes no time.
SKIP = -1
# In nats, like the scores. Skipping a word costs this much more than the word itself.
FILLER_COST, SKIP_COST, NEXT_SENTENCE_COST, UNFINISHED_COST = 10.0, 1.0, 8.0, 14.0
# A best guess has no filler, and would explain what fits badly as one more sentence.
_NEXT_GUESS_COST = 40.0
_MOST_SKIPS_IN_A_ROW, _SKIP_LINKS_PER_LINK = 8, 50


class Spellings:
    """Every pronunciation as a run of positions, each of which lasts one frame or more."""

    def __init__(self, lexicon: Lexicon, units: Units) -> None:
        self.words = [""] * FIRST_WORD + list(lexicon)
        filler_column = len(units.names)
        spelt = [(PAUSE, [0]), *((kind, [filler_column]) for kind in range(FILLER, FIRST_WORD))]
        column = {unit: number for number, unit in enumerate(units.names)}
        for number, (word, variants) in enumerate(lexicon.items(), FIRST_WORD):
            for said in variants:
                own = [column.get(unit_in_word(word, n, p), column[p]) for n, p in enumerate(said)]
                spelt.append((number, _with_blanks(own) if units.topology == "ctc" else own))
        words = np.array([word for word, _ in spelt])
        lengths = np.array([len(columns) for _, columns in spelt])
        ends = np.cumsum(lengths)
        # For each pronunciation, in the order of the words.
        self.start = ends - lengths
        self.first_variant = offsets(words, len(self.words))
        # For each position.
        self.unit = np.array([column for _, columns in spelt for column in columns])
        self.word = np.repeat(words, lengths)
        hashes = np.random.default_rng(0).integers(1, 2**48, len(self.words))
        self.word_hash = np.where(self.word == PAUSE, 0, hashes[self.word])
        self.is_last = np.isin(np.arange(len(self.unit)), ends - 1)
        # Whether it may stay, go one on, or jump over a blank that parts two different phonemes.
        over_blank = (np.roll(self.unit, -1) == 0) & (np.roll(self.unit, -2) != self.unit)
        self.moves = np.stack(
            [self.word != NEXT_SENTENCE, ~self.is_last, ~self.is_last & over_blank], axis=1
        )


def _with_blanks(columns: list[int]) -> list[int]:
    return [column for phoneme in columns for column in (0, phoneme)][1:]


class SearchGraph:
    """Arcs, each into the first position of one pronunciation, and links, which take no time.

    Any state may pause. Unless `strict`, any state may also hold speech that fits no word and
    may end the utterance, and with `skips` links also pass over words.
    """

    def __init__(
        self, graph: PackedGraph, spellings: Spellings, weight: float, strict: bool, skips: bool
    ) -> None:
        self.spellings, self.can_end = spellings, np.isfinite(graph.final_cost)
        self.final_cost = np.full(len(self.can_end), np.inf if strict else UNFINISHED_COST)
        self.final_cost[self.can_end] = graph.final_cost[self.can_end] * weight
        self._add_arcs(graph, weight, strict)
        if not strict:
            self.final_cost[0] = 0  # Nothing need have been said.
        links = graph.links._replace(cost=graph.link_cost * weight)
        self._add_links([links, *(_skips(graph, links, weight) if skips else ())])

    def _add_arcs(self, graph: PackedGraph, weight: float, strict: bool) -> None:
        numbers = {word: number for number, word in enumerate(self.spellings.words)}
        word = np.array([numbers.get(word, NO_WORD) for word in graph.words])[graph.word]
        known = word != NO_WORD
        every = np.arange(len(self.can_end))
        ends = self.can_end.nonzero()[0]
        next_sentence = _NEXT_GUESS_COST if strict else NEXT_SENTENCE_COST
        kinds: list[tuple] = [
            (graph.source[known], graph.target[known], word[known], graph.cost[known] * weight),
            (every, every, PAUSE, 0.0),
            (ends, 0, NEXT_SENTENCE, self.final_cost[ends] + next_sentence),
            *([] if strict else [(every, every, FILLER, FILLER_COST)]),
        ]
        columns = zip(*(np.broadcast_arrays(*kind) for kind in kinds), strict=True)
        source, target, word, cost = map(np.concatenate, columns)
        order = np.argsort(source, kind="stable")
        arc, variant = fan_out(self.spellings.first_variant, word[order])
        arc = order[arc]
        self.first_arc = offsets(source[arc], len(every))
        self.arc_target = target[arc].astype(np.int32)
        self.arc_position = self.spellings.start[variant].astype(np.int32)
        self.arc_cost = cost[arc].astype(np.float32)

    def _add_links(self, by_skips: list[Ways]) -> None:
        source, target, cost = map(np.concatenate, zip(*by_skips, strict=True))
        skips = np.repeat(range(len(by_skips)), [len(ways.source) for ways in by_skips])
        order = np.argsort(source, kind="stable")
        self.first_link = offsets(source[order], len(self.can_end))
        self.link_target, self.link_cost, self.link_skips = target[order], cost[order], skips[order]


def _skips(graph: PackedGraph, links: Ways, weight: float) -> Iterator[Ways]:
    """The ways that pass over one word, over two, and so on, while they are few."""
    states, most = len(graph.final_cost), _SKIP_LINKS_PER_LINK * len(links.source)
    over_a_word = Ways(graph.source, graph.target, graph.cost * weight + SKIP_COST).cheapest()
    ways = links
    with suppress(TooManyLinks):
        for _ in range(_MOST_SKIPS_IN_A_ROW):
            yield (ways := ways.then(over_a_word, states, most).then(links, states, most))
