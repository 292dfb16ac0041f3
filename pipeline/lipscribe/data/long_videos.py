"""Cropping videos of many cues. Each is decoded once, into a file that its cues are read from."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from joblib import Parallel, cpu_count, delayed
from tqdm import tqdm

from lipscribe.corpora.manifest import Recording
from lipscribe.errors import LipscribeError
from lipscribe.files import atomic, digest_of
from lipscribe.per_video import Tally
from lipscribe.video.crop import Cropper
from lipscribe.video.detectors import DetectorSpec
from lipscribe.video.media import check_training_length
from lipscribe.video.picture import FRAME_RATE, Grey, Window

# The share of a cue's own frames that may lack the face.
_MOST_AWAY = 0.1


def _frame_type(window: Window) -> np.dtype:
    return np.dtype([("has_face", "?"), ("pixels", "u1", (window.height, window.width))])


def _crop_into(
    file: Path, video: Path, spec: DetectorSpec, window: Window, threads: int
) -> str | None:
    """Gives the reason, if it fails."""
    cv2.setNumThreads(1)
    no_face = bytes(_frame_type(window).itemsize)
    try:
        with atomic(file) as partial_file, partial_file.open("wb") as out:
            for crop in Cropper(spec.for_thread(), window).crops(video, threads):
                out.write(no_face if crop.pixels is None else b"\1" + crop.pixels.tobytes())
    except LipscribeError as error:
        return str(error)
    return None


def _cue_crops(
    file: Path, video: Path, found: Recording, window: Window, failure: str | None
) -> Grey:
    if failure or not found.cue:
        raise LipscribeError(failure)
    first, end, since, until = (round(time * FRAME_RATE) for time in (*found.window, *found.cue))
    check_training_length(Path(f"{video}, {found.when}"), (end - first) / FRAME_RATE)
    kind = _frame_type(window)
    is_inside = first * kind.itemsize < file.stat().st_size and first < end
    frames = (
        np.fromfile(file, kind, end - first, offset=first * kind.itemsize)
        if is_inside
        else np.zeros(0, kind)
    )
    seen = frames["has_face"][since - first : until - first]
    if not len(seen) or seen.mean() < 1 - _MOST_AWAY:
        cause = "the face is away" if len(seen) else "the video has no such time"
        raise LipscribeError(f"{video}, {found.when}: {cause}. Remove that cue, or leave it.")
    # A missing face holds the crop before it, or else the first.
    with_face = np.where(frames["has_face"], np.arange(len(frames)), frames["has_face"].argmax())
    return frames["pixels"][np.maximum.accumulate(with_face)]


def cues_crops(
    videos: Sequence[list[Recording]],
    root: Path,
    spec: DetectorSpec,
    window: Window,
    method: object,
    tally: Tally,
) -> Iterator[tuple[str, Callable[[], Grey]]]:
    """For each cue, a call that gives its crops or says why there are none."""
    folder = tally.project.cache / "long_videos"
    files = [folder / digest_of((cues[0].digest, method)) for cues in videos]
    new = {
        file: root / cues[0].video
        for file, cues in zip(files, videos, strict=True)
        if not file.exists()
    }
    failures = {}
    if new:
        threads = 0 if len(new) < cpu_count() else 1
        pool = Parallel(min(len(new), cpu_count()), return_as="generator")
        reasons = pool(delayed(_crop_into)(*job, spec, window, threads) for job in new.items())
        failures = dict(zip(new, tqdm(reasons, "crop", len(new), unit="long video"), strict=True))
    for file, cues in zip(files, videos, strict=True):
        tally.reused += 0 if file in new else len(cues)
        for found in cues:
            yield (
                found.id,
                partial(_cue_crops, file, root / found.video, found, window, failures.get(file)),
            )
    # Those of one other crop or corpus are kept, as in the cache of short videos.
    others = sorted(set(folder.glob("[!.]*")) - set(files), key=lambda file: -file.stat().st_mtime)
    for stale in others[len(files) :]:
        stale.unlink()
