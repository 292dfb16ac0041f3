"""Reading one utterance's scores: the search, then the judge."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np

from lipscribe.language.search import Decoding, Scores, Search
from lipscribe.language.search_graph import NEXT_SENTENCE
from lipscribe.reading.endpointer import Reading
from lipscribe.reading.framewise.calibration import Calibration
from lipscribe.reading.framewise.fit import PAUSE, Fit
from lipscribe.reading.framewise.hearing import Hearing, unseen_as_silence
from lipscribe.reading.framewise.judge import Judge, Sentence, is_whole, legibility, withheld
from lipscribe.reading.framewise.segments import guessed_segments, segments_of
from lipscribe.reading.transcript import Segment
from lipscribe.video.picture import FRAME_RATE

# In frames: how long speech that is not yet a sentence waits for more, and how long it does if it
# reads well as far as it goes.
_FRAGMENT_WAITS, _OPENING_WAITS = FRAME_RATE, 3 * FRAME_RATE
# Fewer frames of speech are a twitch; twice as many are needed to be called unreadable.
_LEAST_SPEECH = {"frames": 4, "ctc": 2}

Hear = Callable[[Scores, int, float], Hearing]


class Candidate(NamedTuple):
    fit: Fit
    sentences: list[Sentence]

    @property
    def worth(self) -> tuple[int, float]:
        """How many words it shows; or else, for a best guess, how many are likely right."""
        verdicts = [verdict for sentence in self.sentences for verdict in sentence]
        shown = sum(verdict.readable for verdict in verdicts)
        return shown, 0 if shown else sum(verdict.confidence for verdict in verdicts)


class SentenceRecogniser:
    pause = PAUSE

    def __init__(
        self,
        search: Search,
        calibration: Calibration,
        best_guess: bool = False,
        hear: Hear | None = None,
    ) -> None:
        self._search, self._best_guess, self._hear = search, best_guess, hear
        self._judge = Judge(calibration, search.kind)
        self._least_speech = _LEAST_SPEECH[search.units.topology]
        # The search of the lips goes on from where it was last asked, over these frames' numbers.
        self._decoding, self._decoded = search.start(), range(0)

    def read(self, frames: Sequence[Scores], first: int) -> Reading:
        # The voice may be someone else's. If both show as many words, the sound's are surer.
        candidates = reversed(self.candidates(np.stack(frames), first))
        fit, sentences = max(candidates, key=lambda candidate: candidate.worth)
        segments = self._segments(fit, sentences, first)
        if sentences and is_whole(sentences[-1]):
            return Reading(segments, is_sure=True)
        is_an_opening = bool(sentences) and self._judge.is_an_opening(fit)
        patience = _OPENING_WAITS if is_an_opening else _FRAGMENT_WAITS
        return Reading(segments, False, is_an_opening, patience)

    def finished(self, frames: Sequence[Scores], first: int) -> int:
        parts = self._lips(np.stack(frames), first).so_far().parts
        ends = [
            part.first_frame + 1
            for (before, part), after in zip(pairwise(parts), parts[2:], strict=False)
            if part.kind == NEXT_SENTENCE and before.text and after.text
            if part.end_frame < len(frames) - FRAME_RATE
        ]
        return max(ends, default=0)

    def so_far(self, frames: Sequence[Scores], first: int) -> str:
        """The words of the utterance under way, as far as the lips show them."""
        seen = np.stack(frames)
        fit = Fit(unseen_as_silence(seen), self._lips(seen, first).so_far())
        verdicts = [v for sentence in self._judge.so_far(fit) for v in sentence]
        return " ".join(v.part.text for v in takewhile(lambda v: v.readable, verdicts))

    def _lips(self, seen: Scores, first: int) -> Decoding:
        if first != self._decoded.start or len(seen) < len(self._decoded):
            self._decoding, self._decoded = self._search.start(), range(0)
        for row in unseen_as_silence(seen[len(self._decoded) :]):
            self._decoding.push(row)
        self._decoded = range(first, first + len(seen))
        return self._decoding

    def candidates(self, seen: Scores, first: int) -> list[Candidate]:
        """What the lips say; and if there is sound, what both do."""
        fit = Fit(unseen_as_silence(seen), self._lips(seen, first).result())
        lips = Candidate(fit, self._judge(fit))
        if not self._hear:
            return [lips]
        hearing = self._hear(seen, first, legibility(*lips))
        fit = Fit(scores := hearing.fused(), self._search.start(scores).result(), hearing)
        return [lips, Candidate(fit, self._judge(fit))]

    def _segments(self, fit: Fit, sentences: list[Sentence], first: int) -> list[Segment]:
        found: list[Segment] = []
        for sentence in _joined(sentences):
            speech = fit.speech_frames([verdict.part for verdict in sentence])
            if speech < self._least_speech * (1 if is_whole(sentence) else 2):
                continue
            if self._best_guess and not is_whole(sentence):
                found += self._guessed(sentence, fit, first)
            else:
                found += segments_of(sentence, fit.decoded, first)
        return [
            replace(s, written=self._search.written.get(tuple(s.text.split()), s.text))
            for s in found
        ]

    def _guessed(self, sentence: Sentence, fit: Fit, first_frame: int) -> Iterator[Segment]:
        """The best whole sentences over the same frames."""
        first = max(0, sentence[0].part.first_frame - PAUSE)
        frames = slice(first, sentence[-1].part.end_frame + PAUSE)
        scores, hearing = fit.scores[frames], fit.hearing and fit.hearing.part(frames)
        guess = Fit(scores, self._search.best_guess(scores), hearing)
        words = withheld([v for found in self._judge(guess) for v in found if v.part.text])
        shifted = [v._replace(part=v.part.moved(-first)) for v in sentence]
        return guessed_segments(shifted, words, guess.decoded, first_frame + first)


def _joined(sentences: list[Sentence]) -> list[Sentence]:
    """Where nothing could be read, neither could the end of a sentence."""
    joined: list[Sentence] = []
    for sentence in sentences:
        if joined and not any(verdict.readable for verdict in joined[-1] + sentence):
            joined[-1] = joined[-1] + sentence
        else:
            joined.append(sentence)
    return joined
