"""Cutting a stream of scores into utterances, and deciding which of them can be read."""

import math

import numpy as np

from lipscribe.language.search import Decoded, Scores, Search
from lipscribe.reading.misfit import misfit
from lipscribe.reading.transcript import Alternative, Segment, TimedWord
from lipscribe.video.picture import FRAME_RATE

# In frames. A short pause ends an utterance that reads well; a long one ends any.
SHORT_PAUSE, LONG_PAUSE = 6, 25
LEAD = 5
LONGEST = 30 * FRAME_RATE
LEAST_SPEECH = {"frames": 4, "ctc": 2}
_RESTARTS = 3
_SILENT = math.log(0.5)


class Segmenter:
    def __init__(self, search: Search, most_misfit: float) -> None:
        self._search, self._most_misfit = search, most_misfit
        self._rows: list[Scores] = []
        self._first_frame = 0
        # Places in `_rows` where speech began after a pause.
        self._starts: list[int] = []
        self._quiet = LONG_PAUSE

    def push(self, scores: Scores, first_frame: int) -> list[Segment]:
        if not self._rows:
            self._first_frame = first_frame
        found = []
        for row in scores:
            if row[0] < _SILENT and (self._quiet >= SHORT_PAUSE or not self._starts):
                self._starts.append(max(0, len(self._rows) - LEAD))
            self._quiet = 0 if row[0] < _SILENT else self._quiet + 1
            self._rows.append(row)
            if not self._starts:
                self._drop(len(self._rows) - LEAD)
            elif self._quiet == SHORT_PAUSE:
                found += self._read()
            elif self._quiet == LONG_PAUSE or len(self._rows) >= LONGEST:
                found += self.finish()
        return found

    def finish(self) -> list[Segment]:
        """End the utterance here, as when the face leaves or the video stops."""
        found = self._read() if self._quiet < SHORT_PAUSE else []
        found += self._unreadable(len(self._rows))
        self._drop(len(self._rows))
        return found

    def so_far(self) -> str:
        """The words of the utterance under way, as long as they fit the lips."""
        if not self._starts:
            return ""
        scores = np.stack(self._rows)
        decoded = self._search.decode_so_far(scores)
        settled = [word.text for word in decoded.words if word.end_frame < len(scores)]
        return " ".join(settled) if misfit(scores, decoded) <= self._most_misfit else ""

    def _drop(self, count: int) -> None:
        if count > 0:
            del self._rows[:count]
            self._first_frame += count
            self._starts = []

    def _read(self) -> list[Segment]:
        """The longest ending that reads well. A twitch before it must not spoil a sentence."""
        for start in dict.fromkeys(self._starts[:1] + self._starts[-_RESTARTS:]):
            scores = np.stack(self._rows[start:])
            if (
                len(self._speech(start, len(self._rows)))
                < LEAST_SPEECH[self._search.units.topology]
            ):
                break
            decoded = self._search.decode(scores)
            if decoded.complete and misfit(scores, decoded) <= self._most_misfit:
                found = [*self._unreadable(start), _segment(decoded, self._first_frame + start)]
                self._drop(len(self._rows))
                return found
        return []

    def _speech(self, start: int, end: int) -> list[int]:
        return [self._first_frame + n for n in range(start, end) if self._rows[n][0] < _SILENT]

    def _unreadable(self, end: int) -> list[Segment]:
        frames = self._speech(0, end)
        if len(frames) < 2 * LEAST_SPEECH[self._search.units.topology]:
            return []
        return [Segment(frames[0] / FRAME_RATE, (frames[-1] + 1) / FRAME_RATE)]


def _segment(decoded: Decoded, first_frame: int) -> Segment:
    words = [
        TimedWord(
            text, (first_frame + a) / FRAME_RATE, (first_frame + b) / FRAME_RATE, round(sure, 3)
        )
        for text, a, b, sure in decoded.words
    ]
    return Segment(
        start=words[0].start,
        end=words[-1].end,
        text=" ".join(word.word for word in words),
        confidence=round(sum(word.confidence for word in words) / len(words), 3),
        readable=True,
        words=words,
        alternatives=[Alternative(" ".join(w), round(p, 3)) for w, p in decoded.alternatives],
    )
