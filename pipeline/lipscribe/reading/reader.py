"""A saved model, ready to read."""

import math
from os import PathLike
from pathlib import Path

import onnxruntime

from lipscribe.errors import LipscribeError
from lipscribe.language.search import Scores
from lipscribe.language.sources import GRAMMAR, Kind, Language
from lipscribe.phonetics.dictionary import read_lexicon
from lipscribe.reading import model_folder
from lipscribe.reading.segmenter import Segmenter
from lipscribe.reading.stream import Stream
from lipscribe.reading.transcript import Segment, Transcript
from lipscribe.video.crop import BRIDGE, Crop, Cropper
from lipscribe.video.picture import Grey

File = str | PathLike[str]
_FILE_BATCH = 200


class Reader:
    """Reads lips, from the picture alone. One reader may serve several threads."""

    def __init__(
        self, folder: Path, language: Language | None, pronunciations: Path | None
    ) -> None:
        self.folder, self.info = folder, model_folder.read_info(folder)
        language = language or Language.in_folder(folder)
        if language is None:
            raise model_folder.damaged(folder / GRAMMAR)
        if not (folder / model_folder.DICTIONARY).is_file():
            raise model_folder.damaged(folder / model_folder.DICTIONARY)
        own = read_lexicon(folder / model_folder.DICTIONARY)
        own |= read_lexicon(pronunciations) if pronunciations else {}
        language = language._replace(
            order=self.info.language_order, weight=self.info.language_weight
        )
        self.search = language.search(own, self.info.units)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # The network is small; other cores do better decoding.
        options.log_severity_level = 3
        onnxruntime.disable_telemetry_events()  # In case it was imported before lipscribe.
        network = (folder / model_folder.NETWORK).read_bytes()
        self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])

    @classmethod
    def load(
        cls,
        folder: File,
        *,
        grammar: File | None = None,
        phrases: File | None = None,
        lm: File | None = None,
        pronunciations: File | None = None,
    ) -> "Reader":
        """`grammar`, `phrases` or `lm` replaces the model's own idea of what may be said."""
        given: dict[Kind, File | None] = {"grammar": grammar, "phrases": phrases, "lm": lm}
        languages = [Language(kind, Path(file)) for kind, file in given.items() if file]
        if len(languages) > 1:
            raise LipscribeError("grammar, phrases and lm each say what may be said. Give one.")
        added = Path(pronunciations) if pronunciations else None
        return cls(Path(folder), next(iter(languages), None), added)

    def scores(self, crops: Grey) -> Scores:
        return self._session.run(None, {"crops": crops})[0]

    def cropper(self, face: int | None = None) -> Cropper:
        return Cropper(
            self.info.detector_in(self.folder).for_thread(), self.info.region.window, face
        )

    def stream(self, batch: int = _FILE_BATCH, best_guess: bool = False) -> Stream:
        segmenter = Segmenter(self.search, self.info.calibration, best_guess)
        return Stream(self.scores, self.info.past, self.info.ahead, segmenter, batch)

    def read_crops(self, crops: Grey, best_guess: bool = False) -> list[Segment]:
        """Exactly as `transcribe` reads a video with these crops."""
        return list(self.stream(best_guess=best_guess).read(map(Crop, range(len(crops)), crops)))

    def transcribe(
        self,
        video: File,
        face: int | None = None,
        threads: int = 0,
        best_guess: bool = False,
        start: float = 0,
        end: float = math.inf,
    ) -> Transcript:
        """Read a video file or a folder of frames.

        `face` counts from 1 at the left; the default is the largest. `threads` decode the video,
        and 0 lets FFmpeg choose. With `best_guess`, unreadable segments have words too.
        `start` and `end` choose a part, in seconds; times still count from the file's start.
        """
        if face is not None and face < 1:
            raise LipscribeError(f"face {face} does not exist. Count from 1, at the left.")
        if not 0 <= start < end:
            raise LipscribeError(
                f"{start:g} to {end:g} s is no part of a video. Start before the end."
            )
        cropper = self.cropper(face)
        segments = list(
            self.stream(best_guess=best_guess).read(cropper.crops(Path(video), threads, start, end))
        )
        unread = [(round(a, 2), round(b, 2)) for a, b in cropper.follower.unread if b - a > BRIDGE]
        return Transcript(str(video), segments, cropper.follower.most_faces, unread)
