from lipscribe import layout
from lipscribe.corpora.catalogue import corpus_folder
from lipscribe.corpora.manifest import read_manifest
from lipscribe.data.sounds import write_sounds
from lipscribe.data.store import CropStore
from lipscribe.files import read_jsonl
from lipscribe.settings import Settings
from lipscribe.threads import use_one_thread_per_task
from lipscribe.video.picture import FRAME_RATE


def run(settings: Settings) -> None:
    use_one_thread_per_task()
    project = settings.project
    offsets = {
        row["id"]: round(row["sound_offset"] * FRAME_RATE)
        for row in read_jsonl(project / layout.ALIGNMENTS)
        if row["phoneme_times"]
    }
    recordings, crops = read_manifest(project / layout.MANIFEST), CropStore(project / layout.CROPS)
    write_sounds(project / layout.SOUNDS, recordings, corpus_folder(settings), crops, offsets)
