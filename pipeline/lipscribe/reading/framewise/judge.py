"""Deciding which words of a path may be shown, and how likely each is to be right."""

from typing import NamedTuple

from lipscribe.language.search import FILLER_SCORE, Kind, Part
from lipscribe.language.search_graph import SKIP
from lipscribe.reading.framewise.calibration import Calibration
from lipscribe.reading.framewise.features import sentence_features
from lipscribe.reading.framewise.fit import PAUSE, Fit


class Verdict(NamedTuple):
    part: Part
    confidence: float = 0.0
    readable: bool = False
    # Whether the word is from the sound, and the lips do not confirm it.
    heard: bool = False


Sentence = list[Verdict]


def is_whole(sentence: Sentence) -> bool:
    return all(verdict.readable for verdict in sentence)


def withheld(sentence: Sentence) -> Sentence:
    return [verdict._replace(readable=False) for verdict in sentence]


def legibility(fit: Fit, sentences: list[Sentence]) -> float:
    """The share of the speech that is expected to be read rightly."""
    verdicts = (verdict for sentence in sentences for verdict in sentence)
    right = sum(verdict.confidence * fit.speech_frames([verdict.part]) for verdict in verdicts)
    return right / max(1, int(fit.is_speech.sum()))


def sentences_of(fit: Fit) -> list[list[Part]]:
    """A sentence that breaks off lacks a word at its end."""
    sentences = list(fit.sentences())
    worded = [parts for parts in sentences if any(part.text for part in parts)]
    if worded and not fit.decoded.complete and worded[-1][-1].text:
        end = worded[-1][-1].end_frame
        worded[-1].append(Part(SKIP, "", end, end))
    return sentences


class Judge(NamedTuple):
    calibration: Calibration
    language: Kind

    def __call__(self, fit: Fit) -> list[Sentence]:
        judged = [self._sentence(fit, parts) for parts in sentences_of(fit)]
        # A listed phrase is shown whole or not at all.
        return _whole_or_nothing(judged) if self.language == "phrases" else judged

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
        features = sentence_features(fit, parts, self.calibration.usual_frames, self.language)
        confidence = self.calibration.heard if fit.hearing else self.calibration.seen

        def verdict(word: Part) -> Verdict:
            chance = confidence.chance(features[word])
            return Verdict(word, chance, confidence.shows(chance), _is_only_heard(fit, word))

        return [verdict(part) if part.text else Verdict(part) for part in parts]


def _is_only_heard(fit: Fit, word: Part) -> bool:
    """Whether, to the lips alone, it fits no better than speech that is no word."""
    return fit.hearing is not None and fit.mean_nll([word], fit.hearing.seen) > -FILLER_SCORE


def _whole_or_nothing(sentences: list[Sentence]) -> list[Sentence]:
    """What runs on from a phrase without a pause may change its meaning, so they stand or fall
    together."""
    breaths: list[list[Sentence]] = []
    for sentence in sentences:
        end = breaths[-1][-1][-1].part.end_frame if breaths else -PAUSE
        if sentence[0].part.first_frame - end >= PAUSE:
            breaths.append([])
        breaths[-1].append(sentence)
    return [s if all(map(is_whole, breath)) else withheld(s) for breath in breaths for s in breath]
