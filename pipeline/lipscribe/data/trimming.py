"""From recordings, their times and their crops to utterances. A cue is trimmed to its speech."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from lipscribe.corpora.manifest import Recording, by_long_video
from lipscribe.data.utterances import Utterance
from lipscribe.phonetics.spans import with_spans
from lipscribe.video.picture import FRAME_RATE, Seconds

# How much is kept either side of a cue's speech, where no other speech is nearer.
_MARGIN: Seconds = 0.6


def _speech(found: Recording, row: Mapping[str, Any]) -> tuple[Seconds, Seconds]:
    assert found.cue
    words = row["word_times"]
    return (words[0].start, words[-1].end) if words else found.cue


def _own_spans(
    cues: Sequence[Recording], rows: Mapping[str, Any]
) -> Iterator[tuple[str, list[Seconds]]]:
    """Neighbours share no frame: the pause between them is halved."""
    speech = {found.id: _speech(found, rows[found.id]) for found in cues}
    spans = {}
    for found in cues:
        (start, end), (since, until) = speech[found.id], rows[found.id]["room"] or found.window
        spans[found.id] = [max(since, start - _MARGIN), min(until, end + _MARGIN)]
    for before, after in pairwise(sorted(speech, key=speech.__getitem__)):
        middle = (speech[before][1] + speech[after][0]) / 2
        spans[before][1] = min(spans[before][1], middle)
        spans[after][0] = max(spans[after][0], middle)
    yield from spans.items()


def utterances_of(
    recordings: Sequence[Recording], times: Mapping[str, Any], frames: Mapping[str, int]
) -> list[Utterance]:
    """`times` holds rows of alignments.jsonl, and `frames` the count of each recording's crops."""
    usable = [found for found in recordings if found.id in times and found.id in frames]
    rows = {found.id: with_spans(times[found.id]) for found in usable}
    spans = dict(span for cues in by_long_video(usable) for span in _own_spans(cues, rows))
    utterances = []
    for found in usable:
        row, first, count, origin = rows[found.id], 0, frames[found.id], 0.0
        if found.cue:
            window, start, end = (
                round(t * FRAME_RATE) for t in (found.window[0], *spans[found.id])
            )
            first, origin = start - window, start / FRAME_RATE
            count = min(count - first, end - start)
        if count > 0:
            utterances.append(
                Utterance(
                    found.id,
                    found.speaker,
                    found.phrase,
                    row["words"],
                    count,
                    [span.moved(-origin) for span in row["word_times"]],
                    [span.moved(-origin) for span in row["phoneme_times"]],
                    row["phonemes"],
                    first,
                    found.identity,
                    found.part,
                    found.passage,
                    found.text,
                )
            )
    return utterances
