from lipscribe import layout
from lipscribe.corpora.manifest import read_manifest
from lipscribe.data.store import CropStore
from lipscribe.data.tables import write_tables
from lipscribe.data.utterances import utterance_from
from lipscribe.files import read_jsonl
from lipscribe.settings import Settings


def run(settings: Settings) -> None:
    project = settings.project
    crops = CropStore(project / layout.CROPS)
    times = {row["id"]: row for row in read_jsonl(project / layout.ALIGNMENTS)}
    utterances = [
        utterance_from(
            times[found.id]
            | {"speaker": found.speaker, "phrase": found.phrase, "words": found.words}
            | {"frames": len(crops[found.id]), "digest": found.digest, "part": found.part}
        )
        for found in read_manifest(project / layout.MANIFEST)
        if found.id in times and found.id in crops.places
    ]
    write_tables(project / layout.CLIPS, utterances)
