from lipscribe import layout
from lipscribe.corpora.manifest import read_manifest
from lipscribe.data.store import CropStore
from lipscribe.data.tables import write_tables
from lipscribe.data.trimming import utterances_of
from lipscribe.files import read_jsonl
from lipscribe.settings import Settings


def run(settings: Settings) -> None:
    project = settings.project
    crops = CropStore(project / layout.CROPS)
    times = {row["id"]: row for row in read_jsonl(project / layout.ALIGNMENTS)}
    frames = {name: end - first for name, (first, end) in crops.places.items()}
    utterances = utterances_of(read_manifest(project / layout.MANIFEST), times, frames)
    write_tables(project / layout.CLIPS, utterances)
