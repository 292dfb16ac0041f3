from lipscribe import layout
from lipscribe.corpora.manifest import read_manifest
from lipscribe.data.cropping import crop_corpus
from lipscribe.settings import Settings


def run(settings: Settings) -> None:
    recordings = read_manifest(settings.project / layout.MANIFEST)
    crop_corpus(recordings, settings, settings.project / layout.CROPS).report(settings.max_skipped)
