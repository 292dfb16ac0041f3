"""Deciding which words of a path may be shown, and how likely each is to be right."""

from typing import NamedTuple

import numpy as np

from lipscribe.language.search import Part
from lipscribe.language.search_graph import SKIP
from lipscribe.reading.framewise.calibration import Calibration, Evidence, log_odds
from lipscribe.reading.framewise.evidence import SHORT_PAUSE, Fit

# In a sentence that is damaged or blurred, a word must be this sure.
_SURE = 0.9
# A word of a listed phrase needs this much less presence: the rest of the phrase speaks for it.
_LISTED_PRESENCE = 2.0
# Elsewhere, a word may be this many times as uneven: a word that hides in it is only left out, and
# does not turn the whole into another phrase.
_UNLISTED_UNEVENNESS = 1.7


class Verdict(NamedTuple):
    part: Part
    confidence: float = 0.0
    readable: bool = False


Sentence = list[Verdict]


def is_whole(sentence: Sentence) -> bool:
    return all(verdict.readable for verdict in sentence)


def withheld(sentence: Sentence) -> Sentence:
    return [verdict._replace(readable=False) for verdict in sentence]


class Judge(NamedTuple):
    calibration: Calibration
    # A listed phrase is shown whole or not at all.
    whole_phrases: bool

    def __call__(self, fit: Fit) -> list[Sentence]:
        sentences = list(fit.sentences())
        worded = [parts for parts in sentences if any(part.text for part in parts)]
        if worded and not fit.decoded.complete and worded[-1][-1].text:
            end = worded[-1][-1].end_frame
            worded[-1].append(Part(SKIP, "", end, end))
        judged = [self._sentence(fit, parts) for parts in sentences]
        return _whole_or_nothing(judged) if self.whole_phrases else judged

    def so_far(self, fit: Fit) -> list[Sentence]:
        """Without the word that is being said."""
        settled = ([p for p in parts if p.end_frame < len(fit.scores)] for parts in fit.sentences())
        return [self._sentence(fit, parts) for parts in settled if any(p.text for p in parts)]

    def is_an_opening(self, fit: Fit) -> bool:
        """Whether the last sentence reads well as far as it goes, and lacks only its end."""
        *_, parts = fit.sentences()
        said = list(parts)
        while said and said[-1].kind == SKIP:
            said.pop()
        readable = [verdict.readable for verdict in self._sentence(fit, said)]
        is_unfinished = len(said) < len(parts) or not fit.decoded.complete
        # A short last word can be squeezed in before the pause, though it is yet to be said.
        return any(readable) and (is_unfinished or not readable[-1])

    def _sentence(self, fit: Fit, parts: list[Part]) -> Sentence:
        limits, words = self.calibration, [part for part in parts if part.text]
        if not words:
            return list(map(Verdict, parts))
        evidence = fit.evidence(words, limits.usual_frames)
        confidence = (1 / (1 + np.exp(-log_odds(evidence, limits.confidence_weights)))).tolist()
        fitting = [
            w for w, e in zip(words, evidence, strict=True) if e.surprise <= limits.most_surprise
        ]
        is_blurred = evidence[0].sentence_surprise > limits.usual_surprise
        least_confidence = _SURE if is_blurred or len(fitting) < len(parts) else 0
        shown = [
            word
            for word, own, chance in zip(words, evidence, confidence, strict=True)
            if word in fitting and self._stands_alone(own) and chance >= least_confidence
        ]
        if self._is_chance(fit, parts, shown) or fit.misfit(fitting, shown) > limits.most_misfit:
            shown = []
        chances = dict(zip(words, confidence, strict=True))
        return [Verdict(part, chances.get(part, 0), part in shown) for part in parts]

    def _is_chance(self, fit: Fit, parts: list[Part], shown: list[Part]) -> bool:
        """Among many words that do not fit, a few will. Gaps let the path pick out such words."""
        if len(shown) < len(parts) / 2 or fit.speech_frames(shown) < fit.speech_frames(parts) / 2:
            return True
        has_gap = not all(part.text for part in parts)
        return has_gap and fit.mean_surprise(shown) > self.calibration.usual_surprise

    def _stands_alone(self, word: Evidence) -> bool:
        """Whether it is neither squeezed in between others, nor hides another."""
        least, most = self.calibration.least_presence, self.calibration.most_unevenness
        if self.whole_phrases:
            return word.presence >= least - _LISTED_PRESENCE and word.unevenness <= most
        return word.presence >= least and word.unevenness <= most * _UNLISTED_UNEVENNESS


def _whole_or_nothing(sentences: list[Sentence]) -> list[Sentence]:
    """What runs on from a phrase without a pause may change its meaning, so they stand or fall
    together."""
    breaths: list[list[Sentence]] = []
    for sentence in sentences:
        end = breaths[-1][-1][-1].part.end_frame if breaths else -SHORT_PAUSE
        if sentence[0].part.first_frame - end >= SHORT_PAUSE:
            breaths.append([])
        breaths[-1].append(sentence)
    return [s if all(map(is_whole, breath)) else withheld(s) for breath in breaths for s in breath]
