"""Times for a whole corpus: its true ones, or a forced alignment of each recording's sound."""

import statistics
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lipscribe.corpora.manifest import Recording, by_long_video
from lipscribe.errors import LipscribeError
from lipscribe.files import digest_of
from lipscribe.per_video import Job, Tally, run_jobs
from lipscribe.phonetics.alignment import force_align
from lipscribe.phonetics.dictionary import Lexicon, look_up
from lipscribe.phonetics.phonemes import UNKNOWN, fold
from lipscribe.phonetics.spans import Alignment, Span
from lipscribe.phonetics.spelling import Choice, transcript_choices
from lipscribe.sourcecode import code_digest
from lipscribe.video.picture import Seconds
from lipscribe.video.sound import has_speech, sound, sound_windows

# How many words of the cues either side may reach into a cue's window.
_NEIGHBOURS_WORDS = 6


class Timing(NamedTuple):
    """On the video's clock. Without times, the lists are empty."""

    words: list[Span]
    phonemes: list[Span]
    # For a cue: from the end of the speech before it to the start of the speech after it.
    room: tuple[Seconds, Seconds] | None = None


def choices_of(found: Recording) -> list[Choice]:
    return transcript_choices(found.text) if found.text else [[[word]] for word in found.words]


def possible_words(found: Recording) -> set[str]:
    return {word for choice in choices_of(found) for way in choice for word in way}


def _misfit(where: object, found: Recording) -> str:
    return (
        f"{where}: its sound does not fit {' '.join(found.words)[:80]!r}. "
        "Correct the transcript, or remove the sound to train on the words alone."
    )


def _align(path: Path, found: Recording, lexicon: Lexicon) -> dict[str, Timing | str]:
    samples = sound(path)
    if samples is None:
        return {found.id: Timing([], [])}
    times, _ = force_align(samples, choices_of(found), lexicon)
    return {found.id: Timing(*times) if times.words else _misfit(path, found)}


def _align_cues(path: Path, cues: list[Recording], lexicon: Lexicon) -> dict[str, Timing | str]:
    """Each cue's times, or why it has none. A video with no speech at all keeps all its cues."""
    results: dict[str, Timing | str] = {}
    is_silent = True
    for place, samples in enumerate(sound_windows(path, [cue.window for cue in cues])):
        found, (start, end) = cues[place], cues[place].window
        nearby = [cue for cue in cues[max(0, place - 3) : place] if cue.window[1] > start]
        before = [word for cue in nearby for word in cue.words][-_NEIGHBOURS_WORDS:]
        nearby = [cue for cue in cues[place + 1 : place + 4] if cue.window[0] < end]
        after = [word for cue in nearby for word in cue.words][:_NEIGHBOURS_WORDS]
        results[found.id] = _misfit(f"{path}, {found.when}", found)
        if has_speech(samples):
            is_silent = False
            times, beside = force_align(samples, choices_of(found), lexicon, before, after)
            if times.words:
                results[found.id] = _on_the_clock(times, beside, found.window)
    return dict.fromkeys(results, Timing([], [])) if is_silent else results


def _on_the_clock(times: Alignment, beside: list[Span], window: tuple[Seconds, Seconds]) -> Timing:
    start, end = window
    words, phonemes, beside = ([span.moved(start) for span in spans] for spans in (*times, beside))
    since = max([start, *(span.end for span in beside if span.middle < words[0].start)])
    until = min([end, *(span.start for span in beside if span.middle > words[-1].end)])
    return Timing(words, phonemes, (since, until))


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


def _job(group: list[Recording], root: Path, lexicons: dict[str, Lexicon], code: str) -> Job:
    """For a whole recording, or for all the cues of a long video."""
    first, path = group[0], root / (group[0].sound or group[0].video)
    lexicon = {word: said for found in group for word, said in lexicons[found.id].items()}
    call = (
        partial(_align_cues, path, group, lexicon)
        if first.cue
        else partial(_align, path, first, lexicon)
    )
    labels = [(found.id, found.words, found.text, found.cue) for found in group]
    return Job((first.digest, digest_of((labels, lexicon)), code), call, len(group))


def time_corpus(
    recordings: Sequence[Recording], root: Path, own: Lexicon, keep_timit: bool, tally: Tally
) -> dict[str, Timing]:
    """A recording without sound is kept with no times: the reader learns from its words."""
    times, lexicons, true = dict[str, Timing](), dict[str, Lexicon](), dict[str, Timing]()
    for found in recordings:
        try:
            lexicon = look_up(possible_words(found), own, root / found.video)
        except LipscribeError as error:
            tally.skipped[found.id] = str(error)
            continue
        if phonemes := found.phoneme_times:
            true[found.id] = Timing(found.word_times, phonemes if keep_timit else _folded(phonemes))
        if not phonemes or _lacks_only_pronunciations(found):
            lexicons[found.id] = lexicon
    wanted = [found for found in recordings if found.id in lexicons]
    code = code_digest("corpora/timing.py")
    groups = [*([found] for found in wanted if not found.cue), *by_long_video(wanted)]
    jobs = {group[0].id: _job(group, root, lexicons, code) for group in groups}
    for _, results in run_jobs(jobs, tally):
        for name, result in results.items():
            if name in true and (isinstance(result, str) or not result.words):
                continue
            if isinstance(result, str):
                tally.skipped[name] = result
            else:
                times[name] = result
    tally.kept = len(times := true | times)
    return dict(sorted(times.items()))


def _lacks_only_pronunciations(found: Recording) -> bool:
    """Whether another aligner left words that it knew by their spelling as unknown speech."""
    unknown = [span for span in found.phoneme_times if span.label == UNKNOWN]
    return bool(unknown) and all(
        any(word.start <= span.middle <= word.end for word in found.word_times) for span in unknown
    )


def median_edge_error(recordings: Sequence[Recording], times: Mapping[str, Timing]) -> float | None:
    """Seconds between our word edges and the corpus's own, where it has them."""
    errors = []
    for found in recordings:
        ours = times[found.id].words if found.id in times and not found.phoneme_times else []
        if [span.label for span in ours] == [span.label for span in found.word_times]:
            for aligned, true in zip(ours, found.word_times, strict=True):
                errors += [abs(aligned.start - true.start), abs(aligned.end - true.end)]
    return round(statistics.median(errors), 4) if errors else None
