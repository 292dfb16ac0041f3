"""Joint CTC and attention beam search (Watanabe et al. 2017), with ESPnet's hypotheses.

It leaves out only work that cannot change the best of them.
"""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from lipscribe.reading.attention.ctc import BLANK, Prefixes, PrefixScorer
from lipscribe.reading.attention.folder import SearchSettings

N_BEST = 5
# ESPnet's constants. The decoder's best tokens, this many times the beam, go on to CTC. A search
# is over when sentences of three lengths in a row all lag this far behind the best.
_PRE_BEAM, _HOPELESS_LAG = 1.5, 10.0
# A hypothesis that CTC scores lower has more tokens than the frames can hold.
_IMPOSSIBLE = -1e9

# From each hypothesis's parent and last token, to the log-probability of each next token.
NextToken = Callable[[NDArray[np.int64], NDArray[np.int64]], NDArray]


class Guide(Protocol):
    """Favours or forbids tokens, by a state that it keeps for each hypothesis."""

    @property
    def start(self) -> Hashable: ...

    @property
    def most_to_gain(self) -> float:
        """What one token can add to a score."""

    def bonuses(self, state: Any) -> NDArray[np.float32]:
        """For each token."""

    def after(self, state: Any, token: int) -> Hashable: ...


class Hypothesis(NamedTuple):
    tokens: list[int]
    score: float
    # Log-probabilities, before their weights: the decoder's of each token and of the end, and the
    # others' of the whole sentence.
    decoder: list[float]
    ctc: float
    language: float
    state: Hashable = None


class BeamSearch:
    """Of one utterance."""

    def __init__(
        self,
        settings: SearchSettings,
        posteriors: NDArray[np.float32],
        decoder: NextToken,
        language: NextToken | None = None,
        guide: Guide | None = None,
    ) -> None:
        self._settings, self._decoder, self._language = settings, decoder, language
        self._guide, self._ctc = guide, PrefixScorer(posteriors)
        self._frames, self._end = posteriors.shape[0], posteriors.shape[1] - 1
        self._scores_only_fall = not (settings.length_bonus or (guide and guide.most_to_gain))
        self._running = [Hypothesis([], 0, [], 0, 0, guide.start if guide else None)]
        self._ended = list[Hypothesis]()

    def best(self) -> list[Hypothesis]:
        """The likeliest sentences, best first. A guide may leave none."""
        parents, tokens, prefixes = np.array([0]), np.array([self._end]), self._ctc.start()
        for length in range(self._frames + 1):
            parents = self._step(parents, tokens, prefixes)
            if not self._running or self._is_hopeless(length):
                break
            tokens = np.array([hypothesis.tokens[-1] for hypothesis in self._running])
            scores = np.array([hypothesis.ctc for hypothesis in self._running])
            prefixes = self._ctc.extended(prefixes, parents, tokens, scores)
        return self._ended[:N_BEST]

    def _step(self, parents: NDArray, last: NDArray, prefixes: Prefixes) -> NDArray[np.int64]:
        """Makes each hypothesis a token longer, and gives the parents of those that run on."""
        chosen, guide, running = self._settings, self._guide, self._running
        decoder = self._decoder(parents, last)
        language = self._language(parents, last) if self._language else np.zeros_like(decoder)
        guided = (1 - chosen.ctc_weight) * decoder
        if guide:
            guided += np.array([guide.bonuses(hypothesis.state) for hypothesis in running])

        # The end, in the last column, is always tried.
        count = min(int(_PRE_BEAM * chosen.beam), self._end + 1)
        likely = np.argpartition(guided, -count, axis=1)[:, -count:]
        ctc = self._ctc.scores(prefixes, likely)
        ctc[(likely == BLANK) | (likely == self._end)] = -np.inf
        ctc = np.column_stack([ctc, self._ctc.ended(prefixes)])
        tokens = np.column_stack([likely, np.full(len(running), self._end)])

        rows = np.arange(len(running))[:, None]
        totals = guided[rows, tokens] + chosen.language_weight * language[rows, tokens]
        totals = totals + chosen.ctc_weight * (ctc - prefixes.score[:, None]) + chosen.length_bonus
        totals += [[hypothesis.score] for hypothesis in running]
        totals[ctc < _IMPOSSIBLE] = -np.inf

        self._running, kept = [], []
        for place in np.argsort(-totals, axis=None, kind="stable")[: chosen.beam].tolist():
            row, column = divmod(place, totals.shape[1])
            if totals[row, column] <= self._least_that_matters():
                break
            parent, token = running[row], tokens.item(row, column)
            child = parent._replace(
                score=totals.item(row, column),
                decoder=[*parent.decoder, decoder.item(row, token)],
                ctc=ctc.item(row, column),
                language=parent.language + language.item(row, token),
            )
            if token == self._end:
                self._ended = sorted([*self._ended, child], key=lambda ended: -ended.score)
            else:
                state = guide.after(parent.state, token) if guide else None
                self._running.append(child._replace(tokens=[*parent.tokens, token], state=state))
                kept.append(row)
        return np.array(kept)

    def _least_that_matters(self) -> float:
        is_full = self._scores_only_fall and len(self._ended) >= N_BEST
        return self._ended[N_BEST - 1].score if is_full else -np.inf

    def _is_hopeless(self, step: int) -> bool:
        # ESPnet counts the start and the end in a sentence's length.
        best = {len(ended.tokens) + 2: ended.score for ended in reversed(self._ended)}
        recent = [best.get(step - back, np.inf) for back in range(3)]
        return bool(self._ended) and max(recent) < self._ended[0].score - _HOPELESS_LAG
