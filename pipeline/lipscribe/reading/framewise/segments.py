"""From judged sentences to segments: a run of words that were read, or a stretch that was not."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from lipscribe.language.search import Decoded, is_same_word
from lipscribe.reading.framewise.judge import Sentence, Verdict
from lipscribe.reading.transcript import N_BEST, Alternative, Segment, TimedWord
from lipscribe.video.picture import FRAME_RATE

# Neighbouring frames say much the same, so their summed scores overstate a lead.
_LAG_WEIGHT = 0.5


def segments_of(sentence: Sentence, decoded: Decoded, first_frame: int) -> Iterator[Segment]:
    """Withheld words leave no trace."""
    for number, (readable, run) in enumerate(groupby(sentence, lambda v: v.readable)):
        yield _segment(list(run), decoded if readable else None, first_frame, number > 0)


def guessed_segments(
    sentence: Sentence, guess: Sequence[Verdict], decoded: Decoded, first_frame: int
) -> Iterator[Segment]:
    """The same segments, with the best guess's words in each unreadable one."""
    shown = [verdict.part for verdict in sentence if verdict.readable]
    spare = [v for v in guess if not any(is_same_word(v.part, word) for word in shown)]
    runs = [list(run) for _, run in groupby(sentence, lambda verdict: verdict.readable)]
    unread = [run for run in runs if not run[0].readable]
    for number, run in enumerate(runs):
        own = [v for v in spare if unread and min(unread, key=lambda r: _distance(v, r)) is run]
        has_words = run[0].readable or own
        yield _segment(own or run, decoded if has_words else None, first_frame, number > 0)


def _distance(verdict: Verdict, run: Sentence) -> float:
    middle = (verdict.part.first_frame + verdict.part.end_frame) / 2
    return max(run[0].part.first_frame - middle, middle - run[-1].part.end_frame)


def _segment(run: Sentence, decoded: Decoded | None, first_frame: int, continues: bool) -> Segment:
    def seconds(frame: int) -> float:
        return (first_frame + frame) / FRAME_RATE

    first, end = run[0].part.first_frame, run[-1].part.end_frame
    if decoded is None:
        return Segment(seconds(first), seconds(end), continues=continues)
    words = [
        TimedWord(p.text, seconds(p.first_frame), seconds(p.end_frame), round(chance, 3), heard)
        for p, chance, _, heard in run
    ]
    text = " ".join(word.word for word in words)
    return Segment(
        start=seconds(first),
        end=seconds(end),
        text=text,
        confidence=round(sum(word.confidence for word in words) / len(words), 3),
        readable=run[0].readable,
        words=words,
        alternatives=_alternatives(decoded, first, end),
        continues=continues,
    )


def _alternatives(decoded: Decoded, first: int, end: int) -> list[Alternative]:
    odds: dict[str, float] = defaultdict(float)
    for rival in decoded.hypotheses:
        inside = [p for p in rival.parts if 2 * first <= p.first_frame + p.end_frame <= 2 * end]
        if inside and all(part.text for part in inside):
            text = " ".join(part.text for part in inside)
            odds[text] = max(odds[text], math.exp(-_LAG_WEIGHT * rival.lag))
    best = sorted(odds, key=lambda text: -odds[text])[:N_BEST]
    total = sum(odds[text] for text in best)
    return [Alternative(text, round(odds[text] / total, 3)) for text in best]
