"""When each word of a hypothesis is said, and what speaks for and against it.

A regret is by how many nats CTC prefers its own best path to the one that spells the hypothesis.
The decoder can invent a fluent sentence, but CTC, which judges each frame alone, does not follow.
"""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lipscribe.reading.attention.ctc import BLANK, align
from lipscribe.reading.attention.search import Hypothesis
from lipscribe.reading.attention.vocabulary import Vocabulary
from lipscribe.reading.confidence import Confidence, Features, Regression
from lipscribe.video.picture import FRAME_RATE

# CTC marks a token on a frame or two. Unless another word follows, its sound lasts this many more.
_AFTER_THE_MARK = 5
# A rival that is missing from the best few counts as lagging by this many nats.
_MOST_MARGIN = 10.0


class WordFeatures(NamedTuple):
    regret_nll: float
    decoder_nll: float
    # How much worse the best hypothesis is that has the word less often.
    margin: float
    # The seconds between it and the nearest frame on which the lips speak.
    rest: float


class SentenceFeatures(NamedTuple):
    # The means over its words, and the logarithm of their count.
    sentence_regret_nll: float
    sentence_decoder_nll: float
    sentence_length: float
    # These are 0 unless the search was held to a list or a grammar, which leaves it few rivals.
    is_held: float
    held_regret_nll: float


FEATURES = {*WordFeatures._fields, *SentenceFeatures._fields}
# For a model that has not been calibrated, so set by reasoning. A word is withheld if CTC finds it
# 1,000 times less likely than its own best, or if the lips rest for half a second around it. A
# sentence is, if its words are 100 times less likely on average: that is as good as no support.
UNCHECKED = Confidence(
    {
        "foreign": Regression({"sentence_regret_nll": -1}, math.log(100)),
        "mistaken": Regression({"regret_nll": -1, "rest": -2 * math.log(1000)}, math.log(1000)),
    },
    limit=0.5,
)


class SeenWord(NamedTuple):
    text: str
    first_frame: int
    end_frame: int
    features: Features


def words_of(
    hypotheses: Sequence[Hypothesis],
    posteriors: NDArray[np.float32],
    is_speech: NDArray[np.bool_],
    vocabulary: Vocabulary,
    is_held: bool,
) -> list[SeenWord]:
    """Those of the first hypothesis."""
    if not (hypotheses and (words := vocabulary.words(hypotheses[0].tokens))):
        return []
    best = hypotheses[0]
    places = align(posteriors, best.tokens)
    symbols = np.where(places < 0, BLANK, np.array(best.tokens)[places])
    regrets = posteriors.max(1) - posteriors[np.arange(len(symbols)), symbols]
    marks = [np.flatnonzero((word.first <= places) & (places < word.end)) for word in words]
    firsts = [int(own[0]) for own in marks]
    nexts = [*firsts[1:], len(places)]
    ends = [min(int(own[-1]) + 1 + _AFTER_THE_MARK, n) for own, n in zip(marks, nexts, strict=True)]
    rivals = [([w.text for w in vocabulary.words(h.tokens)], h.score) for h in hypotheses]

    def margin(text: str) -> float:
        count = rivals[0][0].count(text)
        lags = (best.score - score for texts, score in rivals if texts.count(text) < count)
        return min(next(lags, _MOST_MARGIN), _MOST_MARGIN)

    own = [
        WordFeatures(
            # What CTC sees in a gap, and the hypothesis lacks, counts against the word before it.
            regret_nll=float(regrets[firsts[n] if n else 0 : nexts[n]].sum()),
            decoder_nll=-sum(best.decoder[word.first : word.end]),
            margin=margin(word.text),
            rest=_rest(is_speech, firsts[n], ends[n]),
        )
        for n, word in enumerate(words)
    ]
    regret = fmean(word.regret_nll for word in own)
    shared = SentenceFeatures(
        sentence_regret_nll=regret,
        sentence_decoder_nll=-sum(best.decoder) / len(words),
        sentence_length=math.log(len(words)),
        is_held=float(is_held),
        held_regret_nll=is_held * max(word.regret_nll for word in own),
    )._asdict()
    return [
        SeenWord(word.text, first, end, shared | features._asdict())
        for word, first, end, features in zip(words, firsts, ends, own, strict=True)
    ]


def _rest(is_speech: NDArray[np.bool_], first: int, end: int) -> float:
    speech = np.flatnonzero(is_speech)
    apart = np.maximum(first - speech, speech - (end - 1)).clip(0)
    return float(apart.min(initial=len(is_speech))) / FRAME_RATE
