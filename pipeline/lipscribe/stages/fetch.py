from lipscribe import layout
from lipscribe.corpora.catalogue import fetch
from lipscribe.settings import Settings


def run(settings: Settings) -> None:
    layout.FETCHED.mkdir(parents=True, exist_ok=True)
    if settings.corpus.is_fetched:
        fetch(settings.corpus)
