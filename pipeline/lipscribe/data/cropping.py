"""Cropping a whole corpus into a store."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2

from lipscribe.corpora.catalogue import corpus_folder
from lipscribe.corpora.facts import read_facts
from lipscribe.corpora.manifest import Recording, by_long_video
from lipscribe.data.long_videos import cues_crops
from lipscribe.data.store import write_store
from lipscribe.errors import LipscribeError
from lipscribe.files import digest
from lipscribe.per_video import Job, Tally, run_jobs
from lipscribe.settings import Settings
from lipscribe.sourcecode import code_digest
from lipscribe.video.crop import crop_video
from lipscribe.video.detectors import DetectorSpec, find_detector
from lipscribe.video.picture import FRAME_RATE, Grey, Window
from lipscribe.video.regions import REGIONS

# A label file may outlast its video by this many seconds.
_LABEL_SLACK = 1.0


def _crop(video: Path, spec: DetectorSpec, window: Window) -> Grey:
    cv2.setNumThreads(1)  # Each core has a video of its own.
    return crop_video(video, spec.for_thread(), window)


def _checked(found: Recording, crops: Grey, root: Path) -> Grey:
    seconds = len(crops) / FRAME_RATE
    labelled = max(
        [found.labelled_seconds, *(s.end for s in found.word_times + found.phoneme_times)]
    )
    if labelled > seconds + _LABEL_SLACK:
        raise LipscribeError(
            f"{root / found.video}: lasts {seconds:.1f} s, but its labels {labelled:.1f} s. "
            "Give the labels of this very video."
        )
    return crops


def crop_corpus(recordings: Sequence[Recording], settings: Settings, folder: Path) -> Tally:
    spec = find_detector(settings.crop.detector_or(read_facts(settings.project).detector))
    region, root = REGIONS[settings.crop.region], corpus_folder(settings)
    weights = spec.weights and digest(spec.weights)
    method = spec.name, weights, tuple(region), code_digest("video/crop.py", "data/long_videos.py")
    whole = {found.id: found for found in recordings if not found.cue}
    jobs = {
        name: Job((found.digest, method), partial(_crop, root / found.video, spec, region.window))
        for name, found in whole.items()
    }
    tally = Tally(settings.project, "crop")

    def attempts() -> Iterator[tuple[str, Callable[[], Grey]]]:
        for name, crops in run_jobs(jobs, tally):
            yield name, partial(_checked, whole[name], crops, root)
        yield from cues_crops(by_long_video(recordings), root, spec, region.window, method, tally)

    def kept() -> Iterator[tuple[str, Grey]]:
        for name, attempt in attempts():
            try:
                crops = attempt()
            except LipscribeError as error:
                tally.skipped[name] = str(error)
            else:
                tally.kept += 1
                yield name, crops

    write_store(folder, kept(), region, spec)
    return tally
