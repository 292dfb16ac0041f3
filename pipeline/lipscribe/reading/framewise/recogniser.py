"""Cutting a stream of scores into utterances, and reading each as its frames arrive."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, takewhile

import numpy as np

from lipscribe.language.search import Decoding, Scores, Search
from lipscribe.language.search_graph import NEXT_SENTENCE
from lipscribe.reading.framewise.calibration import Calibration
from lipscribe.reading.framewise.evidence import SHORT_PAUSE, SILENT, Fit
from lipscribe.reading.framewise.judge import Judge, Sentence, is_whole, withheld
from lipscribe.reading.framewise.segments import guessed_segments, segments_of
from lipscribe.reading.transcript import Segment
from lipscribe.video.picture import FRAME_RATE

# In frames. A short pause ends a sentence that reads well, and a long one any speech but the
# opening of a sentence, which may wait for the longest.
LONG_PAUSE, LONGEST_PAUSE = FRAME_RATE, 3 * FRAME_RATE
LEAD = 5
# Speech without a pause is cut between sentences after this long, and anywhere after the longest.
LONG, LONGEST = 8 * FRAME_RATE, 30 * FRAME_RATE
# Fewer frames of speech are a twitch; twice as many are needed to be called unreadable.
LEAST_SPEECH = {"frames": 4, "ctc": 2}


class Segmenter:
    def __init__(self, search: Search, calibration: Calibration, best_guess: bool = False) -> None:
        self._search, self._best_guess = search, best_guess
        self._judge = Judge(calibration, whole_phrases=search.kind == "phrases")
        self._least_speech = LEAST_SPEECH[search.units.topology]
        self._rows: list[Scores] = []
        self._decoding: Decoding | None = None
        self._first_frame = self._quiet = 0

    def push(self, scores: Scores, first_frame: int) -> list[Segment]:
        if not self._rows:
            self._first_frame = first_frame
        return [segment for row in scores for segment in self._push(row)]

    def finish(self) -> list[Segment]:
        """End the utterance here, as when the face leaves or the video stops."""
        found = self._segments(self._fit(self._decoding)) if self._decoding else []
        self._drop(len(self._rows))
        return found

    @property
    def is_busy(self) -> bool:
        return self._decoding is not None

    def so_far(self) -> str:
        """The words of the utterance under way, as far as they fit the lips."""
        if not self._decoding:
            return ""
        fit = Fit(np.stack(self._rows), self._decoding.so_far())
        verdicts = [v for sentence in self._judge.so_far(fit) for v in sentence]
        return " ".join(v.part.text for v in takewhile(lambda v: v.readable, verdicts))

    def _push(self, row: Scores) -> list[Segment]:
        self._rows.append(row)
        self._quiet = 0 if row[0] < SILENT else self._quiet + 1
        if self._decoding:
            self._decoding.push(row)
        elif self._quiet:
            self._drop(len(self._rows) - LEAD)
            return []
        else:
            self._decoding = self._search.start(self._rows)
        if self._quiet in (SHORT_PAUSE, LONG_PAUSE):
            return self._at_a_pause(self._fit(self._decoding))
        if self._quiet == LONGEST_PAUSE or len(self._rows) >= LONGEST:
            return self.finish()
        if len(self._rows) >= LONG and len(self._rows) % FRAME_RATE == 0:
            return self._earlier_sentences(self._decoding)
        return []

    def _fit(self, decoding: Decoding, end: int | None = None) -> Fit:
        return Fit(np.stack(self._rows[:end]), decoding.result())

    def _at_a_pause(self, fit: Fit) -> list[Segment]:
        sentences = self._judge(fit)
        if self._quiet == SHORT_PAUSE:
            is_over = bool(sentences) and is_whole(sentences[-1])
        else:
            is_over = not (sentences and self._judge.is_an_opening(fit))
        if not is_over:
            return []
        found = self._segments(fit, sentences)
        self._drop(len(self._rows) - LEAD)
        return found

    def _earlier_sentences(self, decoding: Decoding) -> list[Segment]:
        parts = decoding.so_far().parts
        ends = [
            part.first_frame + 1
            for (before, part), after in zip(pairwise(parts), parts[2:], strict=False)
            if part.kind == NEXT_SENTENCE and before.text and after.text
            if part.end_frame < len(self._rows) - FRAME_RATE
        ]
        if not ends:
            return []
        found = self._segments(self._fit(self._search.start(self._rows[: ends[-1]]), ends[-1]))
        self._drop(ends[-1])
        self._decoding = self._search.start(self._rows)
        return found

    def _drop(self, count: int) -> None:
        count = max(0, count)
        del self._rows[:count]
        self._first_frame += count
        self._decoding = None

    def _segments(self, fit: Fit, sentences: list[Sentence] | None = None) -> list[Segment]:
        found: list[Segment] = []
        for sentence in self._joined(self._judge(fit) if sentences is None else sentences):
            speech = fit.speech_frames([verdict.part for verdict in sentence])
            if speech < self._least_speech * (1 if is_whole(sentence) else 2):
                continue
            if self._best_guess and not is_whole(sentence):
                found += self._guessed(sentence, fit)
            else:
                found += segments_of(sentence, fit.decoded, self._first_frame)
        return [
            replace(s, written=self._search.written.get(tuple(s.text.split()), s.text))
            for s in found
        ]

    @staticmethod
    def _joined(sentences: list[Sentence]) -> list[Sentence]:
        """Where nothing could be read, neither could the end of a sentence."""
        joined: list[Sentence] = []
        for sentence in sentences:
            if joined and not any(verdict.readable for verdict in joined[-1] + sentence):
                joined[-1] = joined[-1] + sentence
            else:
                joined.append(sentence)
        return joined

    def _guessed(self, sentence: Sentence, fit: Fit) -> Iterator[Segment]:
        """The best whole sentences over the same frames."""
        first = max(0, sentence[0].part.first_frame - LEAD)
        scores = fit.scores[first : sentence[-1].part.end_frame + LEAD]
        guess = Fit(scores, self._search.best_guess(scores))
        words = withheld([v for found in self._judge(guess) for v in found if v.part.text])
        shifted = [v._replace(part=v.part.moved(-first)) for v in sentence]
        return guessed_segments(shifted, words, guess.decoded, self._first_frame + first)
