"""The crops again, as heavy compression leaves them, for training on videos as users bring them."""

import shutil
from collections.abc import Iterable

import numpy as np
from filelock import FileLock

from lipscribe.data.dataset import Dataset
from lipscribe.files import digest_of
from lipscribe.sourcecode import code_digest
from lipscribe.video.compression import compressed
from lipscribe.video.picture import Grey

LIGHTEST_CRF, HEAVIEST_CRF = 27, 40
_MOST_COPIES = 2


class CompressedCrops:
    """Laid out like the crop store, in the cache. A video is compressed when it is first asked
    for, and always alike, so that trials, ranks and workers can all share the file."""

    def __init__(self, data: Dataset) -> None:
        self._data, parent = data, data.project.cache / "compressed"
        code = code_digest("video/compression.py"), LIGHTEST_CRF, HEAVIEST_CRF
        folder = parent / digest_of((data.crops.digest, data.tables.digest, code))
        parent.mkdir(parents=True, exist_ok=True)
        sizes = {"frames.u8": data.crops.frames.nbytes, "done.u8": len(data.tables.ids)}
        with FileLock(f"{parent}.lock"):
            folder.mkdir(exist_ok=True)
            folder.touch()
            for old in sorted(parent.iterdir(), key=lambda p: p.stat().st_mtime)[:-_MOST_COPIES]:
                shutil.rmtree(old, ignore_errors=True)
            for name, size in sizes.items():
                with (folder / name).open("ab") as file:
                    file.truncate(size)
            self._path, self._done = folder / "frames.u8", np.memmap(folder / "done.u8", np.uint8)
            self._frames = np.asarray(
                np.memmap(self._path, mode="r", shape=data.crops.frames.shape)
            )

    def with_videos(self, numbers: Iterable[int]) -> Grey:
        """All the frames, of which at least these videos' are filled in."""
        for number in (number for number in numbers if not self._done[number]):
            first = self._data.first_frames[number]
            count = self._data.tables.videos[number]["frames"]
            crf = LIGHTEST_CRF + number % (HEAVIEST_CRF - LIGHTEST_CRF + 1)
            frames = compressed(self._data.crops.frames[first : first + count], crf)
            # Through the file, where a full disk is an error and not a crash.
            with self._path.open("r+b") as file:
                file.seek(first * frames[0].nbytes)
                file.write(frames.tobytes())
            self._done[number] = True
        return self._frames

    def __reduce__(self) -> tuple:
        return CompressedCrops, (self._data,)
