from lipscribe import layout
from lipscribe.clips.cropping import crop_corpus
from lipscribe.corpora.manifest import read_manifest
from lipscribe.settings import Settings


def run(settings: Settings) -> None:
    crop_corpus(read_manifest(layout.MANIFEST), settings, layout.CROPS).report(settings.max_skipped)
