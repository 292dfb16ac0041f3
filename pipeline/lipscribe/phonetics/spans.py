"""Words and phonemes with their times."""

from typing import Any, NamedTuple


class Span(NamedTuple):
    label: str
    start: float
    end: float

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    def moved(self, seconds: float) -> "Span":
        return Span(self.label, round(self.start + seconds, 4), round(self.end + seconds, 4))


class Alignment(NamedTuple):
    """Pauses are the gaps between spans. A list is empty where its times are not known."""

    words: list[Span]
    phonemes: list[Span]


def with_spans(row: dict[str, Any]) -> dict[str, Any]:
    """A row of JSON, with its lists of times as spans again."""
    return row | {
        key: [Span(*span) for span in row[key]] for key in ("word_times", "phoneme_times")
    }
