"""What a reader made of labelled videos: as shown, and at its best guess."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from lipscribe.evaluation.word_errors import Transcribed, WordErrors
from lipscribe.reading.transcript import Segment

_CONFIDENCE_EDGES = (0, 0.5, 0.7, 0.9, 0.99, 0.999, 1.001)


class Readings:
    """`segments` are each video's, read with `best_guess`, so that one reading serves both."""

    def __init__(self, videos: Sequence[Transcribed], segments: Sequence[list[Segment]]) -> None:
        shown = [[segment for segment in found if segment.readable] for found in segments]
        self.shown, self.guessed = (
            WordErrors(videos, [" ".join(s.text for s in found if s.text) for found in part])
            for part in (shown, segments)
        )
        self._confidence = np.array([w.confidence for f in shown for s in f for w in s.words])
        self._right = np.array(self.shown.are_right(), bool)

    def figures(self, slots: Sequence[str] = ()) -> dict[str, Any]:
        figures = self.shown.figures(slots)
        for name, own in figures["speakers"].items():
            own["best_guess_wer"] = self.guessed.of_speaker(name).rate
        doubtful = (self._confidence >= 0.9) & (self._confidence <= 0.999)
        return figures | {
            "best_guess_wer": self.guessed.rate,
            "best_guess_wer_interval": self.guessed.totals()["wer_interval"],
            "withheld": self.shown.read.count("") / len(self.shown.read),
            "shown_wrongly": _share(~self._right),
            "confident_but_wrong": _share(~self._right[doubtful]),
        }

    def reliability(self) -> list[dict[str, float]]:
        bins = []
        for low, high in pairwise(_CONFIDENCE_EDGES):
            if (inside := (low <= self._confidence) & (self._confidence < high)).any():
                claimed, right = self._confidence[inside].mean(), self._right[inside].mean()
                bins.append({"confidence": claimed, "right": right, "words": int(inside.sum())})
        return bins


def _share(flags: np.ndarray) -> float | None:
    return float(flags.mean()) if len(flags) else None
