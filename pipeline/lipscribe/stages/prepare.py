from pathlib import Path

from lipscribe import layout
from lipscribe.corpora.catalogue import corpus_folder, corpus_of
from lipscribe.corpora.facts import CorpusFacts
from lipscribe.corpora.listing import list_corpus
from lipscribe.corpora.manifest import write_manifest
from lipscribe.files import write_json
from lipscribe.per_video import Tally
from lipscribe.settings import Settings


def run(settings: Settings) -> None:
    project, corpus = settings.project, corpus_of(settings)
    tally = Tally(project, "prepare")
    recordings = list_corpus(corpus, corpus_folder(settings), settings.corpus, tally)
    tally.report(settings.max_skipped, model_labelled=sum(r.model_labelled for r in recordings))
    write_manifest(project / layout.MANIFEST, recordings)
    facts = {name: getattr(corpus, name) for name in CorpusFacts._fields[1:]}
    write_json(project / layout.CORPUS, {"name": Path(settings.corpus.name).stem} | facts)
