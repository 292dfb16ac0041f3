from lipscribe import layout
from lipscribe.corpora.catalogue import CORPORA, read_corpus
from lipscribe.corpora.facts import CorpusFacts
from lipscribe.corpora.manifest import write_manifest
from lipscribe.files import write_json
from lipscribe.per_video import Tally
from lipscribe.settings import Settings


def run(settings: Settings) -> None:
    tally, name = Tally("prepare"), settings.corpus.name
    recordings = read_corpus(settings.corpus, tally)
    tally.report(settings.max_skipped, model_labelled=sum(r.model_labelled for r in recordings))
    write_manifest(layout.MANIFEST, recordings)
    facts = CorpusFacts(name, name == "demo", CORPORA[name].slots, CORPORA[name].pronunciations)
    write_json(layout.CORPUS, facts._asdict())
