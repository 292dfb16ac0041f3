"""Times for a whole corpus: its true ones, or a forced alignment of each recording's sound."""

import statistics
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from lipscribe.corpora.manifest import Recording
from lipscribe.errors import LipscribeError
from lipscribe.per_video import Job, Tally, run_jobs
from lipscribe.phonetics.alignment import force_align
from lipscribe.phonetics.dictionary import Lexicon, look_up
from lipscribe.phonetics.phonemes import fold
from lipscribe.phonetics.spans import Alignment, Span
from lipscribe.sourcecode import code_digest
from lipscribe.video.decode import sound


def _align(path: Path, words: list[str], lexicon: Lexicon) -> Alignment:
    samples = sound(path)
    if samples is None:
        return Alignment([], [])
    found = force_align(samples, words, lexicon)
    if not found.words:
        raise LipscribeError(
            f"{path}: its sound does not fit {' '.join(words)[:80]!r}. "
            "Correct the transcript, or remove the sound to train on the words alone."
        )
    return found


def _folded(phonemes: list[Span]) -> list[Span]:
    """TIMIT's labels as the 39. A stop's closure and release become one phoneme."""
    found: list[Span] = []
    for place, span in enumerate(phonemes):
        before = phonemes[place - 1]
        closure = {"CH": "TCL", "JH": "DCL"}.get(span.label, f"{span.label}CL")
        released = place and before.label == closure and before.end == span.start
        found.append(
            Span(fold(span.label), found.pop().start if released else span.start, span.end)
        )
    return found


def time_corpus(
    recordings: Sequence[Recording], root: Path, own: Lexicon, keep_timit: bool, tally: Tally
) -> dict[str, Alignment]:
    """A recording without sound is kept with no times: the reader learns from its words."""
    code = code_digest("corpora/timing.py")
    times, jobs = {}, {}
    for found in recordings:
        try:
            lexicon = look_up(found.words, own, root / found.video)
        except LipscribeError as error:
            tally.skipped[found.id] = str(error)
            continue
        if true := found.phoneme_times:
            times[found.id] = Alignment(found.word_times, true if keep_timit else _folded(true))
        else:
            call = partial(_align, root / (found.sound or found.video), found.words, lexicon)
            jobs[found.id] = Job((found.digest, repr((found.words, lexicon)), code), call)
    times |= dict(run_jobs(jobs, tally))
    tally.kept = len(times)
    return dict(sorted(times.items()))


def median_edge_error(
    recordings: Sequence[Recording], times: Mapping[str, Alignment]
) -> float | None:
    """Seconds between our word edges and the corpus's own, where it has them."""
    errors = []
    for found in recordings:
        ours = times[found.id].words if found.id in times and not found.phoneme_times else []
        if [span.label for span in ours] == [span.label for span in found.word_times]:
            for aligned, true in zip(ours, found.word_times, strict=True):
                errors += [abs(aligned.start - true.start), abs(aligned.end - true.end)]
    return round(statistics.median(errors), 4) if errors else None
