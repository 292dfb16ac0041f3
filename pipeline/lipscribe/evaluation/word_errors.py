"""Word error over a whole set of videos, with its interval and where in a sentence it falls."""

from collections.abc import Sequence
from typing import Any, Protocol

import jiwer
import numpy as np

from lipscribe.evaluation.intervals import bootstrap_interval


class Transcribed(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def speaker(self) -> str: ...
    @property
    def words(self) -> list[str]: ...


class WordErrors:
    """A word that was withheld is missing from what was read, and so counts as an error."""

    def __init__(self, videos: Sequence[Transcribed], read: Sequence[str]) -> None:
        self.videos, self.read = videos, read
        output = jiwer.process_words([" ".join(video.words) for video in videos], list(read))
        self._mistakes = [[c for c in chunks if c.type != "equal"] for chunks in output.alignments]
        self.lengths = np.array([len(video.words) for video in videos])
        self.counts = np.array(
            [
                sum(
                    max(c.ref_end_idx - c.ref_start_idx, c.hyp_end_idx - c.hyp_start_idx)
                    for c in chunks
                )
                for chunks in self._mistakes
            ]
        )

    @property
    def rate(self) -> float:
        return float(self.counts.sum() / self.lengths.sum())

    def are_right(self) -> list[bool]:
        """For each word that was read, in order."""
        right = [[True] * len(text.split()) for text in self.read]
        for words, chunks in zip(right, self._mistakes, strict=True):
            for chunk in chunks:
                for place in range(chunk.hyp_start_idx, chunk.hyp_end_idx):
                    words[place] = False
        return [is_right for words in right for is_right in words]

    def figures(self, slots: Sequence[str] = ()) -> dict[str, Any]:
        speakers = sorted({video.speaker for video in self.videos})
        by_speaker = {name: self.of_speaker(name).totals() for name in speakers}
        return self.totals() | {"slots": self.by_slot(slots), "speakers": by_speaker}

    def totals(self) -> dict[str, Any]:
        interval = bootstrap_interval(self.counts, self.lengths)
        return {"wer": self.rate, "wer_interval": interval, "videos": len(self.videos)}

    def of_speaker(self, speaker: str) -> "WordErrors":
        theirs = [n for n, video in enumerate(self.videos) if video.speaker == speaker]
        return WordErrors([self.videos[n] for n in theirs], [self.read[n] for n in theirs])

    def by_slot(self, slots: Sequence[str]) -> dict[str, float]:
        wrong = [
            p
            for chunks in self._mistakes
            for c in chunks
            for p in range(c.ref_start_idx, c.ref_end_idx)
        ]
        return {slot: wrong.count(place) / len(self.videos) for place, slot in enumerate(slots)}

    def listing(self) -> list[dict[str, Any]]:
        return [
            {"video": video.id, "said": " ".join(video.words), "read": read, "errors": int(count)}
            for video, read, count in zip(self.videos, self.read, self.counts, strict=True)
            if count
        ]
