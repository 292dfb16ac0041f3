"""Fitting, on validation videos, the numbers by which the reader's words are judged.

They are fitted in the corpus's own language, so they hold whatever language is used later.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lipscribe.data.dataset import Dataset
from lipscribe.data.utterances import Utterance
from lipscribe.evaluation.word_errors import WordErrors
from lipscribe.language.search import FLOOR, Scores, Search
from lipscribe.reading.framewise.calibration import Calibration, Evidence
from lipscribe.reading.framewise.evidence import Fit
from lipscribe.video.compression import compressed
from lipscribe.video.picture import FRAME_RATE, Grey

_MOST_VIDEOS, _MOST_RIVALS, _HEAVY_CRF = 200, 30, 38
# A sentence with more of its words wrong than this misleads more than it helps.
_MISREAD = 0.5
# How much a compressed video's words count, and how hard the weights are held to the usual ones.
_COMPRESSED_WEIGHT, _PRIOR_STRENGTH = 0.2, 3.0
_USUAL = Calibration(FLOOR)


class Case(NamedTuple):
    """One video's best guess."""

    misfit: float
    evidence: list[Evidence]
    right: list[bool]
    error_rate: float


def usual_frames(data: Dataset, words: Sequence[str]) -> dict[str, float]:
    spans, wanted = data.tables.words[data.is_in("train")[data.tables.words["video"]]], set(words)
    frames = (spans["end"] - spans["start"]) * FRAME_RATE
    return {
        word: round(float(np.median(own)), 2)
        for number, word in enumerate(data.tables.vocabulary)
        if word in wanted and len(own := frames[spans["word"] == number])
    }


def choose_limit(should_read: Sequence[float], should_withhold: Sequence[float]) -> float:
    """The middle of the lowest range of limits that make the fewest mistakes.

    A model that is mostly wrong makes the fewest by showing nothing.
    """
    good, bad = np.sort(should_read), np.sort(should_withhold)
    edges = np.unique([*good, *bad])
    limits = np.array([FLOOR, *(edges[1:] + edges[:-1]) / 2, *edges[-1:]])
    withheld = len(good) - np.searchsorted(good, limits, "right")
    return float(limits[np.argmin(withheld + np.searchsorted(bad, limits, "right"))])


def fit_weights(
    evidence: NDArray, right: NDArray, counts: NDArray, usual: Sequence[float]
) -> list[float]:
    """Logistic regression by Newton's method. With few words, it stays near the usual weights."""
    x, weights = np.column_stack([evidence, np.ones(len(evidence))]), np.array(usual, float)
    for _ in range(50):
        chance = 1 / (1 + np.exp(-x @ weights))
        slope = x.T @ (counts * (chance - right)) + _PRIOR_STRENGTH * (weights - usual)
        curve = (x.T * counts * chance * (1 - chance)) @ x + _PRIOR_STRENGTH * np.eye(len(usual))
        step = np.linalg.solve(curve, slope)
        weights -= step / max(1, np.abs(step).max() * 2)
    return weights.round(4).tolist()


def _case(video: Utterance, scores: Scores, search: Search, frames: Mapping[str, float]) -> Case:
    decoded = search.start(scores).result()
    fit, errors = Fit(scores, decoded), WordErrors([video], [decoded.text])
    if not decoded.words:
        return Case(-2 * FLOOR, [], [], 1.0)
    misfit = fit.misfit(decoded.words, decoded.words)
    return Case(misfit, fit.evidence(decoded.words, frames), errors.are_right(), errors.rate)


def _forced_misfit(scores: Scores, search: Search) -> float:
    decoded = search.best_guess(scores)
    return (
        Fit(scores, decoded).misfit(decoded.words, decoded.words) if decoded.words else -2 * FLOOR
    )


def _unlike(
    video: Utterance, videos: Sequence[Utterance], search: Search
) -> Iterator[tuple[str, ...]]:
    for words in dict.fromkeys(tuple(other.words) for other in videos):
        is_unlike = len(set(words) - set(video.words)) >= _MISREAD * len(words)
        if is_unlike and search.lexicon.keys() >= set(words):
            yield words


def calibrate(
    data: Dataset, score: Callable[[Grey], Scores], search: Search, frames: dict[str, float]
) -> Calibration:
    """Validation holds no foreign speech, so some is made: each video is played backwards, and
    is read against sentences quite unlike its own."""
    videos = data.transcribed("val")
    videos = videos[:: len(videos) // _MOST_VIDEOS + 1]
    cases, foreign = defaultdict[str, list[Case]](list), []
    for video in videos:
        crops = data.crops_of(video)
        cases["clean"].append(_case(video, scores := score(crops), search, frames))
        cases["compressed"].append(
            _case(video, score(compressed(crops, _HEAVY_CRF)), search, frames)
        )
        foreign.append(_forced_misfit(score(np.ascontiguousarray(crops[::-1])), search))
        if rivals := list(_unlike(video, videos, search))[:_MOST_RIVALS]:
            foreign.append(_forced_misfit(scores, search.limited_to(rivals)))
    read = [case for case in cases["clean"] if case.error_rate <= _MISREAD]
    misread = [case.misfit for case in cases["clean"] if case.error_rate > _MISREAD]
    # Each video gives one real case and two made-up ones, so the real one counts twice.
    most_misfit = choose_limit(2 * [case.misfit for case in read], 2 * misread + foreign)
    calibration = _USUAL._replace(most_misfit=most_misfit, usual_frames=frames)
    if not read:
        return calibration
    weights = _confidence_weights(cases["clean"], cases["compressed"])
    return _with_word_limits(calibration._replace(confidence_weights=weights), read)


def for_strangers(calibration: Calibration) -> Calibration:
    """A network is as sure of its mistakes on a new face as of its readings of a known one. So its
    confidence is lowered, and a sentence that is at all blurred needs more than is then left."""
    *weights, bias = calibration.confidence_weights
    return calibration._replace(
        usual_surprise=0.6, confidence_weights=[*weights, round(bias - 2, 4)]
    )


def _confidence_weights(clean: list[Case], blurred: list[Case]) -> list[float]:
    words = [
        (evidence, right, count)
        for cases, count in ((clean, 1.0), (blurred, _COMPRESSED_WEIGHT))
        for case in cases
        for evidence, right in zip(case.evidence, case.right, strict=True)
    ]
    evidence, right, counts = map(np.array, zip(*words, strict=True))
    return fit_weights(evidence, right, counts, _USUAL.confidence_weights)


def _with_word_limits(calibration: Calibration, read: list[Case]) -> Calibration:
    """The usual limits, widened as far as this model needs to show the words that it reads."""
    right = [
        e
        for case in read
        for e, is_right in zip(case.evidence, case.right, strict=True)
        if is_right
    ]
    high = Evidence(*np.percentile(right, 97, axis=0).tolist())
    presence = np.percentile([evidence.presence for evidence in right], 2)
    blur = np.median([case.evidence[0].sentence_surprise for case in read])
    return calibration._replace(
        usual_surprise=round(float(2 * max(blur, 0.3)), 3),
        most_surprise=round(max(calibration.most_surprise, 1.1 * high.surprise), 3),
        most_unevenness=round(max(calibration.most_unevenness, 1.1 * high.unevenness), 3),
        least_presence=round(min(calibration.least_presence, float(presence)), 3),
    )
