from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from lipscribe import layout
from lipscribe.corpora.catalogue import corpus_folder
from lipscribe.corpora.facts import read_facts
from lipscribe.corpora.manifest import Recording, read_manifest
from lipscribe.corpora.timing import Timing, median_edge_error, possible_words, time_corpus
from lipscribe.data.store import CropStore
from lipscribe.files import digest, digest_of, write_jsonl
from lipscribe.per_video import Job, Tally, run_jobs
from lipscribe.phonetics.dictionary import Lexicon, guesses, pronunciations
from lipscribe.reading.framewise.offsets import evidence, offsets
from lipscribe.reading.model_folder import BASE, WEIGHTS
from lipscribe.settings import Settings
from lipscribe.sourcecode import code_digest
from lipscribe.video.picture import FRAME_RATE, Seconds
from lipscribe.video.regions import REGIONS


def run(settings: Settings) -> None:
    project = settings.project
    recordings, tally = read_manifest(project / layout.MANIFEST), Tally(project, "align")
    own = read_facts(project).lexicon(project)
    guessed = guesses({word for found in recordings for word in possible_words(found)}, own)
    own |= guessed
    keep_timit = settings.align.phonemes == "timit"
    times = time_corpus(recordings, corpus_folder(settings), own, keep_timit, tally)
    late = _sound_offsets(recordings, times, CropStore(project / layout.CROPS), tally)
    tally.report(
        settings.max_skipped,
        guessed={word: " ".join(said) for word, (said,) in guessed.items()},
        without_sound=sum(not found.phonemes for found in times.values()),
        median_word_edge_error_seconds=median_edge_error(recordings, times),
        sound_offsets={name: seconds for name, seconds in late.items() if seconds},
    )
    if guessed:
        print(f"align: guessed how to say {len(guessed)} words, which its report lists.")
    rows = (
        _row(found, times[found.id], own, late.get(found.id, 0.0))
        for found in recordings
        if found.id in times
    )
    write_jsonl(project / layout.ALIGNMENTS, rows)


def _sound_offsets(
    recordings: Sequence[Recording], times: Mapping[str, Timing], crops: CropStore, tally: Tally
) -> dict[str, Seconds]:
    """For the recordings whose times were found here. base knows only the mouth's crop."""
    aligned = [
        r for r in recordings if r.id in times and r.id in crops.places and not r.phoneme_times
    ]
    method = (
        crops.region,
        crops.detector.name,
        digest(BASE / WEIGHTS),
        code_digest("reading/framewise/offsets.py"),
    )
    jobs = {}
    for found in aligned if crops.region == REGIONS["mouth"] else ():
        start = found.window[0] if found.cue else 0
        if phonemes := [span.moved(-start) for span in times[found.id].phonemes]:
            key = found.identity, digest_of(phonemes), method
            jobs[found.id] = Job(key, partial(evidence, crops[found.id], phonemes))
    seen = dict(run_jobs(jobs, Tally(tally.project, "synchrony")))
    chosen = offsets(seen, {found.id: found.speaker for found in aligned})
    return {name: frames / FRAME_RATE for name, frames in chosen.items()}


def _row(found: Recording, timing: Timing, own: Lexicon, late: Seconds) -> dict[str, Any]:
    """Its words are those that the sound showed, and its times are the picture's."""
    words = [span.label for span in timing.words] or found.words
    return {
        "id": found.id,
        "words": words,
        "word_times": [span.moved(-late) for span in timing.words],
        "phoneme_times": [span.moved(-late) for span in timing.phonemes],
        "phonemes": [unit for word in words for unit in pronunciations(word, own)[0]],
        "room": timing.room and [round(time - late, 4) for time in timing.room],
        "sound_offset": late,
    }
