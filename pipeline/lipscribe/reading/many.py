"""Reading many videos on all cores, where one bad file does not stop the others."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from lipscribe.errors import LipscribeError
from lipscribe.files import visible_entries
from lipscribe.reading.reader import Reader
from lipscribe.reading.transcript import Transcript
from lipscribe.threads import allowed_cores, use_one_thread_per_task
from lipscribe.video.decode import is_video

_worker: tuple[Reader, dict[str, Any]]


def find_videos(paths: Iterable[Path]) -> list[Path]:
    """Files as given, and the videos under each folder. An empty folder stays, to be reported."""

    def under(path: Path) -> Iterator[Path]:
        if is_video(path):
            yield path
        elif path.is_dir():
            for entry in visible_entries(path):
                yield from under(entry)

    return [video for path in paths for video in list(under(path)) or [path]]


def output_paths(
    videos: list[Path], folder: Path, suffix: str, overwrite: bool
) -> dict[Path, Path]:
    """The videos' own folder structure, under `folder`."""
    common = os.path.commonpath([Path(os.path.abspath(video)).parent for video in videos])
    targets: dict[Path, Path] = {}
    for video in dict.fromkeys(videos):
        target = (folder / os.path.relpath(video, common)).with_suffix(f".{suffix}")
        if target in targets:
            raise LipscribeError(f"{target}: is the name for two videos. Read them one at a time.")
        if target.exists() and not overwrite:
            raise LipscribeError(
                f"{target}: would be overwritten. Add --overwrite, or choose another --output."
            )
        targets[target] = video
    return {video: target for target, video in targets.items()}


def _attempt(
    reader: Reader, video: Path, options: dict[str, Any], threads: int
) -> Transcript | str:
    try:
        return reader.transcribe(video, threads=threads, **options)
    except LipscribeError as error:
        return str(error)


def _start_worker(load: Callable[[], Reader], options: dict[str, Any]) -> None:
    global _worker
    use_one_thread_per_task()
    with warnings.catch_warnings(action="ignore"):  # The parent has given them.
        _worker = load(), options


def _work(video: Path) -> Transcript | str:
    return _attempt(_worker[0], video, _worker[1], threads=1)


def transcribe_all(
    load: Callable[[], Reader], videos: list[Path], **options: Any
) -> Iterator[Transcript | str]:
    """For each video in order, its transcript or the reason why there is none."""
    use_one_thread_per_task()
    reader = load()
    if reader.is_large or len(videos) < 4:
        yield from (_attempt(reader, video, options, threads=0) for video in videos)
    else:
        workers = min(len(videos) // 2, allowed_cores())
        with ProcessPoolExecutor(workers, None, _start_worker, (load, options)) as pool:
            yield from pool.map(_work, videos)
