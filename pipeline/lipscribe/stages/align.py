from lipscribe import layout
from lipscribe.corpora.catalogue import corpus_folder
from lipscribe.corpora.facts import read_facts
from lipscribe.corpora.manifest import read_manifest
from lipscribe.corpora.timing import median_edge_error, time_corpus
from lipscribe.files import write_jsonl
from lipscribe.per_video import Tally
from lipscribe.phonetics.dictionary import pronunciations
from lipscribe.settings import Settings


def run(settings: Settings) -> None:
    project = settings.project
    recordings, tally = read_manifest(project / layout.MANIFEST), Tally(project, "align")
    own = read_facts(project).lexicon(project)
    keep_timit = settings.align.phonemes == "timit"
    times = time_corpus(recordings, corpus_folder(settings), own, keep_timit, tally)
    tally.report(
        settings.max_skipped,
        without_sound=sum(not found.phonemes for found in times.values()),
        median_word_edge_error_seconds=median_edge_error(recordings, times),
    )
    rows = (
        {
            "id": found.id,
            "word_times": times[found.id].words,
            "phoneme_times": times[found.id].phonemes,
            "phonemes": [unit for word in found.words for unit in pronunciations(word, own)[0]],
        }
        for found in recordings
        if found.id in times
    )
    write_jsonl(project / layout.ALIGNMENTS, rows)
