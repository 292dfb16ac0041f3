from typing import Any

from lipscribe import layout
from lipscribe.corpora.catalogue import corpus_folder
from lipscribe.corpora.facts import read_facts
from lipscribe.corpora.manifest import Recording, read_manifest
from lipscribe.corpora.timing import Timing, median_edge_error, possible_words, time_corpus
from lipscribe.files import write_jsonl
from lipscribe.per_video import Tally
from lipscribe.phonetics.dictionary import Lexicon, guesses, pronunciations
from lipscribe.settings import Settings


def run(settings: Settings) -> None:
    project = settings.project
    recordings, tally = read_manifest(project / layout.MANIFEST), Tally(project, "align")
    own = read_facts(project).lexicon(project)
    guessed = guesses({word for found in recordings for word in possible_words(found)}, own)
    own |= guessed
    keep_timit = settings.align.phonemes == "timit"
    times = time_corpus(recordings, corpus_folder(settings), own, keep_timit, tally)
    tally.report(
        settings.max_skipped,
        guessed={word: " ".join(said) for word, (said,) in guessed.items()},
        without_sound=sum(not found.phonemes for found in times.values()),
        median_word_edge_error_seconds=median_edge_error(recordings, times),
    )
    if guessed:
        print(f"align: guessed how to say {len(guessed)} words, which its report lists.")
    rows = (_row(found, times[found.id], own) for found in recordings if found.id in times)
    write_jsonl(project / layout.ALIGNMENTS, rows)


def _row(found: Recording, timing: Timing, own: Lexicon) -> dict[str, Any]:
    """Its words are those that the sound showed."""
    words = [span.label for span in timing.words] or found.words
    return {
        "id": found.id,
        "words": words,
        "word_times": timing.words,
        "phoneme_times": timing.phonemes,
        "phonemes": [unit for word in words for unit in pronunciations(word, own)[0]],
        "room": timing.room,
    }
