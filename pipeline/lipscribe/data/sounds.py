"""Every video's sound, frame for frame with the crop store."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from lipscribe.corpora.manifest import Recording, by_long_video
from lipscribe.data.store import CropStore
from lipscribe.files import atomic, digest, read_json, write_json
from lipscribe.video.picture import FRAME_RATE
from lipscribe.video.sound import Samples, has_speech, sound_windows
from lipscribe.video.spectrogram import FRAME_SAMPLES

_SAMPLES, _INDEX = "samples.i16", "index.json"


def _heard(
    group: Sequence[Recording], root: Path, frames: Mapping[str, int], offsets: Mapping[str, int]
) -> Iterator[tuple[str, Samples]]:
    """For a whole recording, or the cues of a long one: those with speech."""
    firsts = {
        found.id: offsets[found.id] + (round(found.window[0] * FRAME_RATE) if found.cue else 0)
        for found in group
    }
    names = sorted(firsts, key=firsts.__getitem__)
    spans = [(max(0, firsts[n]) / FRAME_RATE, (firsts[n] + frames[n]) / FRAME_RATE) for n in names]
    windows = sound_windows(root / (group[0].sound or group[0].video), spans)
    for name, samples in zip(names, windows, strict=True):
        if has_speech(samples):
            samples = np.pad(samples, (max(0, -firsts[name]) * FRAME_SAMPLES, 0))
            yield name, np.pad(samples, (0, frames[name] * FRAME_SAMPLES - len(samples)))


def write_sounds(
    folder: Path,
    recordings: Iterable[Recording],
    root: Path,
    crops: CropStore,
    offsets: Mapping[str, int],
) -> None:
    """For the recordings in `offsets`, whose sound comes so many frames after the picture."""
    frames = {name: end - first for name, (first, end) in crops.places.items()}
    wanted = [found for found in recordings if found.id in offsets and found.id in frames]
    groups = [*([found] for found in wanted if not found.cue), *by_long_video(wanted)]
    with atomic(folder) as partial:
        partial.mkdir()
        names = []
        with (partial / _SAMPLES).open("wb") as file:
            for name, samples in (
                pair for g in groups for pair in _heard(g, root, frames, offsets)
            ):
                file.seek(crops.places[name][0] * FRAME_SAMPLES * samples.itemsize)
                file.write(samples.tobytes())
                names.append(name)
        write_json(
            partial / _INDEX,
            {"videos": names, "crops": crops.digest, "digest": digest(partial / _SAMPLES)},
        )


class SoundStore:
    def __init__(self, folder: Path) -> None:
        self._folder, index = folder, read_json(folder / _INDEX)
        self.digest, self.videos = index["digest"], set(index["videos"])
        self.crops_digest: str = index["crops"]
        self.samples: Samples = np.zeros(0, np.int16)
        if self.videos:
            self.samples = np.asarray(np.memmap(folder / _SAMPLES, np.int16, "r"))

    def frames(self, first: int, count: int) -> Samples:
        return self.samples[first * FRAME_SAMPLES :][: count * FRAME_SAMPLES]

    def __reduce__(self) -> tuple:
        return SoundStore, (self._folder,)  # A worker process maps the file again.
