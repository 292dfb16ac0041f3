from lipscribe import layout
from lipscribe.clips.store import CropStore
from lipscribe.clips.utterances import utterance_from, write_clips
from lipscribe.corpora.manifest import read_manifest
from lipscribe.files import read_jsonl
from lipscribe.settings import Settings
from lipscribe.video.picture import FRAME_RATE


def run(settings: Settings) -> None:
    crops = CropStore(layout.CROPS)
    times = {row["id"]: row for row in read_jsonl(layout.ALIGNMENTS)}
    utterances = [
        utterance_from(
            times[found.id]
            | {"speaker": found.speaker, "phrase": found.phrase, "words": found.words}
            | {"seconds": len(crops[found.id]) / FRAME_RATE}
        )
        for found in read_manifest(layout.MANIFEST)
        if found.id in times and found.id in crops.places
    ]
    write_clips(layout.CLIPS, utterances)
