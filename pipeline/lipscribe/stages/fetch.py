from lipscribe import layout
from lipscribe.corpora.catalogue import corpus_folder, corpus_of
from lipscribe.errors import LipscribeError
from lipscribe.files import write_text
from lipscribe.settings import Settings


def run(settings: Settings) -> None:
    # DVC warns of an empty folder at every stage.
    write_text(
        settings.project / layout.FETCHED / "README.txt", "What `fetch` draws or downloads.\n"
    )
    if settings.corpus.is_fetched:
        fetch = corpus_of(settings).fetch
        if fetch is None:
            raise LipscribeError("params.yaml: corpus.root is not set. Point it at your videos.")
        fetch(settings, corpus_folder(settings))
