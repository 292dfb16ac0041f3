"""What speaks for and against each word of a sentence having been said.

NLL is the negative log-likelihood of what the path puts at a frame, in nats.
"""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lipscribe.language.search import Kind, Part
from lipscribe.reading.confidence import Features
from lipscribe.reading.framewise.fit import PAUSE, Fit
from lipscribe.reading.framewise.hearing import Hearing, VoiceFeatures


class WordFeatures(NamedTuple):
    # How much worse the best reading without it is, and the best that has no word in its place.
    margin: float
    necessity: float
    # The margin times its sentence's NLL: a lead means less where everything fits badly.
    blurred_margin: float
    # Its frames' mean NLL, and how far that exceeds its sentence's.
    nll: float
    excess_nll: float
    # How much worse its worst two frames fit than its best one: a sign of another word inside.
    uneven_nll: float
    # The logarithm of how many times faster than usual it is said; and the square of the same for
    # it and its neighbours together, as when it is squeezed in between them.
    haste: float
    crowding: float


class SentenceFeatures(NamedTuple):
    sentence_nll: float
    sentence_margin: float
    # The logarithm of its frames, and how far its words' lengths are from their usual ones.
    sentence_length: float
    odd_lengths: float
    # The share of its parts that are no word. Gaps let the path pick out words that fit by chance.
    gaps: float
    # These are 0 for other kinds of language. A listed phrase has few rivals, and is false if any
    # one word is; while among all the words of a language model, some fit anything.
    is_listed: float
    listed_worst_nll: float
    is_open: float
    open_nll: float


class ListedFeatures(NamedTuple):
    """Signs that a listed phrase hides one more word. They are 0 for other kinds of language."""

    # The worst two frames, also of its pauses, beyond its mean; and the most uneven of its words.
    peak_nll: float
    most_uneven_nll: float


class HeardFeatures(NamedTuple):
    """A stream's regret is by how many nats a frame it alone prefers something else. A stream that
    is in doubt has none."""

    sound_regret: float
    sentence_sound_regret: float
    legibility: float
    # The lips' regret, as far as they are legible: a sign of a dubbed word.
    conflict: float


SEEN = {*WordFeatures._fields, *SentenceFeatures._fields, *ListedFeatures._fields}
HEARD = {*SEEN, *HeardFeatures._fields, *VoiceFeatures._fields}


def sentence_features(
    fit: Fit, parts: Sequence[Part], usual_frames: Mapping[str, float], language: Kind
) -> dict[Part, Features]:
    """For each of the parts that is a word."""
    words = [part for part in parts if part.text]
    if not words:
        return {}
    frames = np.array([word.end_frame - word.first_frame for word in words])
    usual = np.array([usual_frames.get(w.text, n) for w, n in zip(words, frames, strict=True)])
    nll, length = fit.mean_nll(words), math.log(frames.sum())
    own = [
        _of_word(fit, word, usual[place], _crowding(frames, usual, place), nll)
        for place, word in enumerate(words)
    ]
    is_listed, is_open = language == "phrases", language == "lm"
    shared = SentenceFeatures(
        sentence_nll=_compressed(nll),
        sentence_margin=fmean(word.margin for word in own),
        sentence_length=length,
        odd_lengths=fmean(abs(word.haste) for word in own),
        gaps=1 - len(words) / len(parts),
        is_listed=float(is_listed),
        listed_worst_nll=is_listed * max(word.nll for word in own),
        is_open=float(is_open),
        open_nll=is_open * _compressed(nll),
    )._asdict()
    shared |= ListedFeatures(
        peak_nll=is_listed * (_worst_two(fit, words[0].first_frame, words[-1].end_frame) - nll),
        most_uneven_nll=is_listed * max(word.uneven_nll for word in own),
    )._asdict()
    found = {word: shared | mine._asdict() for word, mine in zip(words, own, strict=True)}
    if fit.hearing is None:
        return dict(found)
    # An utterance may hold one sentence of the person's own, and then someone else's.
    around = slice(max(0, parts[0].first_frame - PAUSE), parts[-1].end_frame + PAUSE)
    voice = fit.hearing.part(around).voice_features()._asdict()
    regret = fit.regret(fit.hearing.heard, words)
    return {w: found[w] | voice | _heard(fit, fit.hearing, w, regret)._asdict() for w in words}


def _compressed(nll: float) -> float:
    """Like a logarithm, but it also takes zero."""
    return math.asinh(2 * nll)


def _worst_two(fit: Fit, first: int, end: int) -> float:
    return float(np.convolve(fit.nll[max(0, first - 1) : end + 1], [0.5, 0.5]).max())


def _crowding(frames: NDArray, usual: NDArray, place: int) -> float:
    near = slice(max(0, place - 1), place + 2)
    return math.log(max(1, usual[near].sum() / frames[near].sum())) ** 2


def _of_word(
    fit: Fit, word: Part, usual_frames: float, crowding: float, sentence_nll: float
) -> WordFeatures:
    first, end = word.first_frame, word.end_frame
    margin, nll = fit.decoded.margin(word), fit.mean_nll([word])
    return WordFeatures(
        margin=margin,
        necessity=fit.decoded.necessity(word),
        blurred_margin=margin * _compressed(sentence_nll),
        nll=nll,
        excess_nll=_compressed(nll) - _compressed(sentence_nll),
        uneven_nll=_worst_two(fit, first, end) - float(fit.nll[first:end].min()),
        haste=math.log(max(1, usual_frames) / (end - first)),
        crowding=crowding,
    )


def _heard(fit: Fit, hearing: Hearing, word: Part, sentence_regret: float) -> HeardFeatures:
    return HeardFeatures(
        sound_regret=fit.regret(hearing.heard, [word]),
        sentence_sound_regret=sentence_regret,
        legibility=hearing.legibility,
        conflict=fit.regret(hearing.seen, [word]) * hearing.legibility,
    )
