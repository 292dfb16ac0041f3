from lipscribe import layout
from lipscribe.corpora.catalogue import corpus_folder, corpus_of
from lipscribe.errors import LipscribeError
from lipscribe.settings import Settings


def run(settings: Settings) -> None:
    (settings.project / layout.FETCHED).mkdir(parents=True, exist_ok=True)
    if settings.corpus.is_fetched:
        fetch = corpus_of(settings).fetch
        if fetch is None:
            raise LipscribeError("params.yaml: corpus.root is not set. Point it at your videos.")
        fetch(settings, corpus_folder(settings))
