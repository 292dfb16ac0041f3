"""CTC's part in a search, and the frames on which it puts a sentence's tokens."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BLANK = 0
# Stands for the logarithm of zero, from which other scores can still be subtracted.
_NEVER = -1e10
_TINY = np.finfo(float).tiny


class Prefixes(NamedTuple):
    """For each hypothesis: the log-probability that the first 0, 1, 2... frames spell it, and end
    on its last token or on a blank; that token; and the log-probability of all that begins so."""

    on_token: NDArray[np.float64]
    on_blank: NDArray[np.float64]
    last: NDArray[np.int64]
    score: NDArray[np.float64]


class PrefixScorer:
    """The prefix score of Watanabe et al. (2017). Its recursion over the frames is linear, so it is
    worked out by cumulative sums, and only for the hypotheses that are kept."""

    def __init__(self, posteriors: NDArray[np.float32]) -> None:
        self._logs = np.ascontiguousarray(posteriors.T, float)  # (tokens, time)
        self._chances = np.exp(self._logs)

    def start(self) -> Prefixes:
        on_blank = _running_sum(self._logs[None, BLANK])
        return Prefixes(np.full_like(on_blank, _NEVER), on_blank, np.array([BLANK]), np.zeros(1))

    def scores(self, prefixes: Prefixes, tokens: NDArray[np.int64]) -> NDArray[np.float64]:
        """Of each hypothesis, followed by each of its row of `tokens`."""
        either = np.logaddexp(prefixes.on_token, prefixes.on_blank)[:, :-1]
        scores = self._entering(either, tokens)
        # The same token again needs a blank in between.
        again = self._entering(prefixes.on_blank[:, :-1], prefixes.last[:, None])
        return np.where(tokens == prefixes.last[:, None], again, scores)

    def _entering(self, before: NDArray, tokens: NDArray[np.int64]) -> NDArray[np.float64]:
        peak = before.max(1, keepdims=True)
        chances = np.einsum("hct,ht->hc", self._chances[tokens], np.exp(before - peak))
        return peak + np.log(chances + _TINY)

    @staticmethod
    def ended(prefixes: Prefixes) -> NDArray[np.float64]:
        """Of each hypothesis as a whole sentence."""
        return np.logaddexp(prefixes.on_token[:, -1], prefixes.on_blank[:, -1])

    def extended(
        self, prefixes: Prefixes, parents: NDArray, tokens: NDArray, scores: NDArray
    ) -> Prefixes:
        on_token, on_blank, last, _ = (column[parents] for column in prefixes)
        before = np.where((tokens == last)[:, None], on_blank, np.logaddexp(on_token, on_blank))
        on_token = _staying(before, self._logs[tokens])
        return Prefixes(on_token, _staying(on_token, self._logs[None, BLANK]), tokens, scores)


def _running_sum(logs: NDArray) -> NDArray:
    return np.pad(logs.cumsum(1), ((0, 0), (1, 0)))


def _staying(before: NDArray, logs: NDArray) -> NDArray:
    """Of entering a symbol from `before` at any frame, and staying on it until each frame."""
    total = _running_sum(logs)
    entered = np.logaddexp.accumulate((before - total)[:, :-1], axis=1)
    return np.pad(entered + total[:, 1:], ((0, 0), (1, 0)), constant_values=_NEVER)


def align(posteriors: NDArray[np.float32], tokens: list[int]) -> NDArray[np.int64]:
    """The likeliest path that spells the tokens: for each frame, the place of its token among
    them, or -1 for a blank."""
    symbols = np.full(2 * len(tokens) + 1, BLANK)
    symbols[1::2] = tokens
    may_skip = symbols[2:] != symbols[:-2]
    ways, steps = np.full((3, len(symbols)), -np.inf), []
    total = np.where(np.arange(len(symbols)), -np.inf, 0)
    for row in posteriors[:, symbols]:
        ways[0], ways[1, 1:] = total, total[:-1]
        ways[2, 2:] = np.where(may_skip, total[:-2], -np.inf)
        steps.append(ways.argmax(0))
        total = ways.max(0) + row
    path = [len(symbols) - 1 - int(total[::-1][:2].argmax())]
    for step in steps[:0:-1]:
        path.append(path[-1] - step[path[-1]])
    states = np.array(path[::-1])
    return np.where(states % 2, states // 2, -1)
