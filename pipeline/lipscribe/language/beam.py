"""Viterbi beam search, a frame at a time. Each frame's work and memory have a fixed limit."""

import heapq
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lipscribe.language.search_graph import PAUSE, SearchGraph
from lipscribe.language.word_graph import fan_out

BEAM = 40.0
# How much worse than the best path a rival may be.
RIVAL_BEAM = 20.0
MOST_TOKENS, MOST_WORD_ENDS, MOST_PATHS = 2000, 64, 40
# The position of a token that stands between two words, and takes no time.
_BETWEEN = -1


class Tokens(NamedTuple):
    """Paths as far as one step. `previous` indexes the step before. `words` sums their words'
    hashes and counts their skips, which tells a rival from another timing of the same words."""

    state: NDArray
    position: NDArray
    cost: NDArray
    previous: NDArray
    words: NDArray

    def take(self, chosen: NDArray) -> "Tokens":
        return Tokens(*[column[chosen] for column in self])


class Step(NamedTuple):
    """Where paths meet, the best goes on, and is followed in `tokens` by those that it beat."""

    tokens: Tokens
    won: NDArray[np.bool_]


class Place(NamedTuple):
    step: int
    token: int


class Path(NamedTuple):
    """For each frame, its position and whether a word begins there; and the frames before which
    words are skipped. A path that stops inside a word has no end state."""

    cost: float
    positions: list[int]
    begins: list[bool]
    skips: list[int]
    end_state: int | None

    def after(self, step: int) -> "Path":
        frame, skips = step // 2, [skip for skip in self.skips if 2 * skip >= step]
        return self._replace(
            positions=self.positions[frame:], begins=self.begins[frame:], skips=skips
        )


def _merged(tokens: Tokens, most: int, beam: float) -> Step:
    limit = tokens.cost.min(initial=np.inf) + beam
    kept = (tokens.cost <= limit).nonzero()[0]
    if len(kept) > most:
        kept = kept[np.argpartition(tokens.cost[kept], most)[:most]]
    place = tokens.state[kept].astype(np.int64) << 32 | (tokens.position[kept] + 1)
    order = np.lexsort((tokens.cost[kept], place))
    place, won = place[order], np.ones(len(kept), bool)
    won[1:] = place[1:] != place[:-1]
    return Step(tokens.take(kept[order]), won)


class Beam:
    """Each frame has two steps: the tokens between words, and then those that read the frame."""

    def __init__(self, graph: SearchGraph, beam: float = BEAM) -> None:
        self.graph, self._beam = graph, beam
        zero = np.zeros(1, np.int64)
        self._steps = [Step(Tokens(zero, zero, np.zeros(1), zero, zero), np.ones(1, bool))]

    def push(self, scores: NDArray) -> None:
        """`scores` holds one frame's log-probability for each unit, and last for the filler."""
        graph, spellings = self.graph, self.graph.spellings
        last, won = self._steps[-1]
        between = self._between_words()
        nodes = between.won.nonzero()[0]
        node, arc = fan_out(graph.first_arc, between.tokens.state[nodes])
        node, entered = nodes[node], graph.arc_position[arc]
        inside, move = (spellings.moves[last.position] & won[:, None]).nonzero()
        position = np.concatenate([last.position[inside] + move, entered])
        cost = np.concatenate([last.cost[inside], between.tokens.cost[node] + graph.arc_cost[arc]])
        new_words = between.tokens.words[node] + spellings.word_hash[entered]
        tokens = Tokens(
            np.concatenate([last.state[inside], graph.arc_target[arc]]),
            position,
            cost - scores[spellings.unit[position]],
            np.concatenate([inside, -1 - node]),  # Negative where a word begins.
            np.concatenate([last.words[inside], new_words]),
        )
        self._steps += [between, _merged(tokens, MOST_TOKENS, self._beam)]

    def _between_words(self) -> Step:
        graph, (last, won) = self.graph, self._steps[-1]
        ends = (won & graph.spellings.is_last[last.position]).nonzero()[0]
        if len(ends) > MOST_WORD_ENDS:
            ends = ends[np.argpartition(last.cost[ends], MOST_WORD_ENDS)[:MOST_WORD_ENDS]]
        end, link = fan_out(graph.first_link, last.state[ends])
        end = ends[end]
        cost = last.cost[end] + graph.link_cost[link]
        position = np.full(len(end), _BETWEEN)
        words = last.words[end] + graph.link_skips[link]
        tokens = Tokens(graph.link_target[link], position, cost, end, words)
        return _merged(tokens, MOST_TOKENS, self._beam)

    def so_far(self) -> Path:
        """The best path, wherever it stands."""
        last = self._steps[-1].tokens
        best = int(last.cost.argmin())
        ending = Path(last.cost[best], [], [], [], last.state[best])
        return self._traced(Place(len(self._steps) - 1, best), ending)[0]

    def paths(self) -> Iterator[Path]:
        """The paths that end here, best first. Each later one leaves an earlier one where that
        beat a rival, and follows the rival back to the start."""
        ends = self._between_words().tokens
        totals = ends.cost + self.graph.final_cost[ends.state]
        if not np.isfinite(totals).any():
            yield self.so_far()._replace(end_state=None)
            return
        limit, ticket = totals.min() + RIVAL_BEAM, itertools.count()
        last, waiting = len(self._steps) - 1, []
        for end in np.argsort(totals)[: min(MOST_PATHS, (totals <= limit).sum())]:
            token = ends.previous[end]
            skips = [last // 2] if ends.words[end] != self._steps[last].tokens.words[token] else []
            ending = Path(totals[end], [], [], skips, ends.state[end])
            waiting.append((ending.cost, next(ticket), Place(last, token), ending))
        seen = set()
        for _ in range(MOST_PATHS):
            if not waiting:
                return
            *_, place, ending = heapq.heappop(waiting)
            path, rivals = self._traced(place, ending)
            words = self.graph.spellings.word[path.positions][path.begins]
            if (key := (words[words != PAUSE].tobytes(), len(path.skips))) in seen:
                continue
            seen.add(key)
            yield path
            for lag, place in rivals:
                if (cost := path.cost + lag) <= limit:
                    ending = path.after(place.step)._replace(cost=cost)
                    heapq.heappush(waiting, (cost, next(ticket), place, ending))

    def _traced(self, place: Place, ending: Path) -> tuple[Path, list[tuple[float, Place]]]:
        """The path from the start to `place`, before `ending`; and the rivals that it beat, each
        with its lag, where it came closest."""
        positions, begins, skips, (step, token) = [], [], [], place
        rivals: dict[int, tuple[float, Place]] = {}
        while step:
            tokens, won = self._steps[step]
            beaten = token + 1
            while won[token] and beaten < len(won) and not won[beaten]:
                lag = tokens.cost.item(beaten) - tokens.cost.item(token)
                change = tokens.words.item(beaten) - tokens.words.item(token)
                if lag > RIVAL_BEAM:
                    break
                if change and (change not in rivals or lag < rivals[change][0]):
                    rivals[change] = lag, Place(step, beaten)
                beaten += 1
            previous = tokens.previous.item(token)
            if step % 2:
                if tokens.words.item(token) != self._steps[step - 1].tokens.words.item(previous):
                    skips.append(step // 2)
                step, token = step - 1, previous
            else:
                positions.append(tokens.position.item(token))
                begins.append(previous < 0)
                step, token = (step - 1, -1 - previous) if previous < 0 else (step - 2, previous)
        path = ending._replace(
            positions=positions[::-1] + ending.positions,
            begins=begins[::-1] + ending.begins,
            skips=skips[::-1] + ending.skips,
        )
        return path, list(rivals.values())
