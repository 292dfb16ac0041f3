"""Cropping a whole corpus into a store."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2

from lipscribe.corpora.catalogue import corpus_folder
from lipscribe.corpora.facts import read_facts
from lipscribe.corpora.manifest import Recording
from lipscribe.data.store import write_store
from lipscribe.files import digest
from lipscribe.per_video import Job, Tally, run_jobs
from lipscribe.settings import Settings
from lipscribe.sourcecode import code_digest
from lipscribe.video.crop import crop_video
from lipscribe.video.detectors import DetectorSpec, find_detector
from lipscribe.video.picture import Grey, Window
from lipscribe.video.regions import REGIONS


def _crop(video: Path, spec: DetectorSpec, window: Window) -> Grey:
    cv2.setNumThreads(1)  # Each core has a video of its own.
    return crop_video(video, spec.for_thread(), window)


def crop_corpus(recordings: Sequence[Recording], settings: Settings, folder: Path) -> Tally:
    spec = find_detector(settings.crop.detector_or(read_facts(settings.project).detector))
    region, root = REGIONS[settings.crop.region], corpus_folder(settings)
    code = code_digest("video/crop.py"), digest(Path(__file__), *filter(None, [spec.weights]))
    jobs = {
        found.id: Job(
            (found.digest, spec.name, tuple(region), code),
            partial(_crop, root / found.video, spec, region.window),
        )
        for found in recordings
    }
    tally = Tally(settings.project, "crop")

    def counted() -> Iterator[tuple[str, Grey]]:
        for result in run_jobs(jobs, tally):
            tally.kept += 1
            yield result

    write_store(folder, counted(), region, spec)
    return tally
