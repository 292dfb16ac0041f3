"""A saved model, ready to read."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from lipscribe.errors import LipscribeError
from lipscribe.language.sources import Kind, Language
from lipscribe.reading import model_folder
from lipscribe.reading.stream import Stream
from lipscribe.reading.transcript import Transcript
from lipscribe.video.crop import BRIDGE, Cropper
from lipscribe.video.sound import has_sound_track, sound_pieces
from lipscribe.video.spectrogram import Spectrogram

File = str | PathLike[str]
FILE_BATCH = 200
# Each kind of model has a package here, whose `reader.load` opens it.
_PACKAGES = {"trained": "framewise", "taught": "taught", "attention": "attention"}


class Request(NamedTuple):
    """The arguments of `transcribe`."""

    video: File
    face: int | None
    threads: int
    best_guess: bool
    start: float
    end: float
    sound: bool
    cropped: bool


class LanguageFiles(NamedTuple):
    """The arguments of `load`, which say what may be said."""

    grammar: Path | None = None
    phrases: Path | None = None
    lm: Path | None = None
    pronunciations: Path | None = None
    words: Path | None = None

    def language(self) -> Language | None:
        given: dict[Kind, Path | None] = {
            "grammar": self.grammar,
            "phrases": self.phrases,
            "lm": self.lm,
        }
        languages = [Language(kind, file) for kind, file in given.items() if file]
        if len(languages) > 1:
            raise LipscribeError("grammar, phrases and lm each say what may be said. Give one.")
        return next(iter(languages), None)


class Reader(ABC):
    """Reads lips with any kind of model. One reader may serve several threads."""

    folder: Path
    # Listed phrases as their user wrote them, by their spoken words.
    written: Mapping[str, str]
    synthetic = False
    # Whether its confidence has been fitted on labelled videos.
    is_checked = True
    # Whether one copy of it keeps all cores busy, and fills a good part of a laptop's memory.
    is_large = False

    @staticmethod
    def load(
        folder: File,
        *,
        grammar: File | None = None,
        phrases: File | None = None,
        lm: File | None = None,
        pronunciations: File | None = None,
        words: File | None = None,
    ) -> "Reader":
        """`grammar`, `phrases` or `lm` replaces the model's own idea of what may be said.
        A published model favours the names and terms in `words`."""
        given = (grammar, phrases, lm, pronunciations, words)
        files = LanguageFiles(*(Path(file) if file else None for file in given))
        folder = model_folder.named(folder)
        kind = _PACKAGES[model_folder.read_description(folder)[0].kind]
        module = import_module(f"lipscribe.reading.{kind}.reader")
        return module.load(folder, files)

    def write(self, text: str) -> str:
        """Spoken words as a caption."""
        return self.written.get(text, text)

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

    def cropper_of_crops(self) -> Cropper:
        """For video that shows only the mouth."""
        raise LipscribeError(
            f"{self.folder}: this model needs the whole face. Give video that is not cropped."
        )

    @abstractmethod
    def stream(
        self, batch: int = FILE_BATCH, best_guess: bool = False, sound: Spectrogram | None = None
    ) -> Stream:
        """A network may score up to `batch` frames at once, which is faster and answers later."""

    def stream_for(self, request: Request) -> Stream:
        heard = Spectrogram(sound_pieces(Path(request.video))) if request.sound else None
        return self.stream(best_guess=request.best_guess, sound=heard)

    def transcribe(
        self,
        video: File,
        face: int | None = None,
        threads: int = 0,
        best_guess: bool = False,
        start: float = 0,
        end: float = math.inf,
        sound: bool = False,
        cropped: bool = False,
    ) -> Transcript:
        """Read a video file or a folder of frames.

        `face` counts from 1 at the left; the default is the largest. `threads` decode the video,
        and 0 lets FFmpeg choose. With `best_guess`, unreadable segments have words too.
        `start` and `end` choose a part, in seconds; times still count from the file's start.
        With `sound`, what is heard counts too, as far as it is this face's voice.
        With `cropped`, the video is already a crop of the mouth, as research data is shared.
        """
        if face is not None and face < 1:
            raise LipscribeError(f"face {face} does not exist. Count from 1, at the left.")
        if not 0 <= start < end:
            raise LipscribeError(
                f"{start:g} to {end:g} s is no part of a video. Start before the end."
            )
        if sound := sound and has_sound_track(Path(video)):
            self.require_listener()
        return self.read_file(Request(video, face, threads, best_guess, start, end, sound, cropped))

    def read_file(self, request: Request) -> Transcript:
        video, face, threads, _, start, end, _, cropped = request
        cropper = self.cropper_of_crops() if cropped else self.cropper(face)
        crops = cropper.crops(Path(video), threads, start, end)
        segments = list(self.stream_for(request).read(crops))
        unread = [(round(a, 2), round(b, 2)) for a, b in cropper.follower.unread if b - a > BRIDGE]
        return Transcript(
            str(video), segments, cropper.follower.most_faces or 1, unread, self.is_checked
        )
