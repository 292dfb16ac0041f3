"""Measuring how well a path fits the lips: word by word, pause by pause, and as a whole."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from lipscribe.language.search import FLOOR, Decoded, Part, Scores
from lipscribe.language.search_graph import FILLER, NEXT_SENTENCE
from lipscribe.reading.framewise.calibration import Evidence

SILENT = math.log(0.5)
SHORT_PAUSE = 6
_WORD_FRAMES = 6
# How far the pace of the rest of a sentence foretells that of three of its words.
_SHARED_PACE = 0.3
# A pause whose frames are this surprising in all hides something.
_MOST_SURPRISE_IN_A_PAUSE = 7.0


class Fit:
    def __init__(self, scores: Scores, decoded: Decoded) -> None:
        self.scores, self.decoded, self.is_speech = scores, decoded, scores[:, 0] < SILENT
        chosen = np.fmax(scores[np.arange(len(scores)), decoded.units], FLOOR)
        self._surprise = np.where(decoded.units < 0, 0, -chosen)

    def sentences(self) -> Iterator[list[Part]]:
        """Each sentence's parts. Speech that fits no word stands alone if a pause parts it from
        the sentence; a pause that does not look like one counts as such speech."""
        sentence: list[Part] = []
        for part in self._parts():
            is_apart = sentence and part.first_frame - sentence[-1].end_frame >= SHORT_PAUSE
            if part.kind == NEXT_SENTENCE or (is_apart and all(p.kind == FILLER for p in sentence)):
                yield from _without_a_late_filler(sentence)
                sentence = []
            sentence += [part] if part.kind != NEXT_SENTENCE else []
        yield from _without_a_late_filler(sentence)

    def _parts(self) -> Iterator[Part]:
        edges = [Part(0, "", frame, frame) for frame in (0, len(self._surprise))]
        for before, part in pairwise([edges[0], *self.decoded.parts, edges[1]]):
            pause = slice(before.end_frame, part.first_frame)
            speech = np.flatnonzero(self.is_speech[pause])
            if self._surprise[pause][speech].sum() > _MOST_SURPRISE_IN_A_PAUSE:
                yield Part(FILLER, "", pause.start + speech[0], pause.start + speech[-1] + 1)
            if part is not edges[1]:
                yield part

    def speech_frames(self, parts: Sequence[Part]) -> int:
        return sum(int(self.is_speech[part.first_frame : part.end_frame].sum()) for part in parts)

    def _of(self, words: Sequence[Part]) -> np.ndarray:
        return np.concatenate([self._surprise[w.first_frame : w.end_frame] for w in words])

    def mean_surprise(self, words: Sequence[Part]) -> float:
        """Over the frames of speech. CTC's blanks fit any word."""
        is_speech = self.is_speech | (self.decoded.units > 0)
        frames = np.concatenate([np.arange(w.first_frame, w.end_frame) for w in words])
        return float(self._surprise[frames[is_speech[frames]]].mean())

    def misfit(self, words: Sequence[Part], shown: Sequence[Part]) -> float:
        """High when the network is unsure, as on a stranger's face, and when it is sure of
        phonemes that the words do not have, as on speech outside the language."""
        worst = np.convolve(self._of(shown), np.full(_WORD_FRAMES, 1 / _WORD_FRAMES)).max()
        return self.mean_surprise(words) + float(worst) / 4

    def evidence(self, words: Sequence[Part], usual_frames: Mapping[str, float]) -> list[Evidence]:
        sentence, found = self.mean_surprise(words), []
        frames = np.array([word.end_frame - word.first_frame for word in words])
        usual = np.array([usual_frames.get(w.text, n) for w, n in zip(words, frames, strict=True)])
        for place, word in enumerate(words):
            first, end = word.first_frame, word.end_frame
            around = self._surprise[max(0, first - 1) : end + 1]
            worst = np.convolve(around, [0.5, 0.5]).max()
            found.append(
                Evidence(
                    margin=math.log1p(self.decoded.margin(word)),
                    necessity=math.log1p(self.decoded.necessity(word)),
                    surprise=self.mean_surprise([word]),
                    sentence_surprise=sentence,
                    unevenness=float(worst - self._surprise[first:end].min()),
                    length=math.log(end - first),
                    haste=math.log(max(1, usual[place] / frames[place])),
                    crowding=_crowding(frames, usual, place),
                )
            )
        return found


def _crowding(frames: np.ndarray, usual: np.ndarray, place: int) -> float:
    near = abs(np.arange(len(frames)) - place) <= 1
    pace = math.log(
        (usual[~near].sum() + _WORD_FRAMES / 2) / (frames[~near].sum() + _WORD_FRAMES / 2)
    )
    return math.log(usual[near].sum() / frames[near].sum()) - _SHARED_PACE * pace


def _without_a_late_filler(sentence: list[Part]) -> Iterator[list[Part]]:
    for place in range(1, len(sentence)):
        is_apart = sentence[place].first_frame - sentence[place - 1].end_frame >= SHORT_PAUSE
        if is_apart and all(part.kind == FILLER for part in sentence[place:]):
            yield from (sentence[:place], sentence[place:])
            return
    if sentence:
        yield sentence
