"""A saved model, ready to read."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from lipscribe.errors import LipscribeError
from lipscribe.reading import model_folder
from lipscribe.reading.stream import Stream
from lipscribe.reading.transcript import Transcript
from lipscribe.video.crop import BRIDGE, Cropper
from lipscribe.video.sound import has_sound_track, sound_pieces
from lipscribe.video.spectrogram import Spectrogram

File = str | PathLike[str]
FILE_BATCH = 200
# Each kind of model has a package here, whose `reader.load` opens it.
_PACKAGES = {"trained": "framewise", "taught": "taught"}


class Request(NamedTuple):
    """The arguments of `transcribe`."""

    video: File
    face: int | None
    threads: int
    best_guess: bool
    start: float
    end: float
    sound: bool


class Reader(ABC):
    """Reads lips with a trained or a taught model. One reader may serve several threads."""

    folder: Path
    # Listed phrases as their user wrote them, by their spoken words.
    written: Mapping[str, str]
    synthetic = False

    @staticmethod
    def load(
        folder: File,
        *,
        grammar: File | None = None,
        phrases: File | None = None,
        lm: File | None = None,
        pronunciations: File | None = None,
    ) -> "Reader":
        """`grammar`, `phrases` or `lm` replaces the model's own idea of what may be said."""
        folder = model_folder.named(folder)
        kind = _PACKAGES[model_folder.read_description(folder)[0].kind]
        module = import_module(f"lipscribe.reading.{kind}.reader")
        return module.load(folder, grammar, phrases, lm, pronunciations)

    @property
    def can_listen(self) -> bool:
        return False

    def require_listener(self) -> None:
        if not self.can_listen:
            raise LipscribeError(
                f"{self.folder}: this model cannot use sound, as it was not trained on any. "
                "Read without it, or train a model on videos with sound."
            )

    @abstractmethod
    def cropper(self, face: int | None = None) -> Cropper: ...

    @abstractmethod
    def stream(
        self, batch: int = FILE_BATCH, best_guess: bool = False, sound: Spectrogram | None = None
    ) -> Stream:
        """A network may score up to `batch` frames at once, which is faster and answers later."""

    def transcribe(
        self,
        video: File,
        face: int | None = None,
        threads: int = 0,
        best_guess: bool = False,
        start: float = 0,
        end: float = math.inf,
        sound: bool = False,
    ) -> Transcript:
        """Read a video file or a folder of frames.

        `face` counts from 1 at the left; the default is the largest. `threads` decode the video,
        and 0 lets FFmpeg choose. With `best_guess`, unreadable segments have words too.
        `start` and `end` choose a part, in seconds; times still count from the file's start.
        With `sound`, what is heard counts too, as far as it is this face's voice.
        """
        if face is not None and face < 1:
            raise LipscribeError(f"face {face} does not exist. Count from 1, at the left.")
        if not 0 <= start < end:
            raise LipscribeError(
                f"{start:g} to {end:g} s is no part of a video. Start before the end."
            )
        if sound := sound and has_sound_track(Path(video)):
            self.require_listener()
        return self.read_file(Request(video, face, threads, best_guess, start, end, sound))

    def read_file(self, request: Request) -> Transcript:
        video, face, threads, best_guess, start, end, sound = request
        heard = Spectrogram(sound_pieces(Path(video))) if sound else None
        cropper, stream = self.cropper(face), self.stream(best_guess=best_guess, sound=heard)
        segments = list(stream.read(cropper.crops(Path(video), threads, start, end)))
        unread = [(round(a, 2), round(b, 2)) for a, b in cropper.follower.unread if b - a > BRIDGE]
        return Transcript(str(video), segments, cropper.follower.most_faces, unread)
