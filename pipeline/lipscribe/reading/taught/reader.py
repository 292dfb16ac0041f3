"""A taught model, ready to read."""

import copy
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from lipscribe.errors import LipscribeError
from lipscribe.reading.reader import FILE_BATCH, LanguageFiles, Reader, Request
from lipscribe.reading.taught.folder import phrases_of, read_contents
from lipscribe.reading.taught.measuring import Measurer
from lipscribe.reading.taught.stream import PhraseStream
from lipscribe.reading.transcript import Segment, Transcript
from lipscribe.video.crop import Cropper
from lipscribe.video.spectrogram import Spectrogram

# How many utterances tell whether a video is mirrored, and the seconds of rest read after them.
_TELLING, _REST = 4, 1.0


class TaughtReader(Reader):
    def __init__(self, folder: Path) -> None:
        contents = read_contents(folder)
        if not contents.takes:
            raise LipscribeError(f"{folder}: knows no phrase. Teach it some.")
        self.folder, self.measurer = folder, Measurer(folder)
        self.phrases = phrases_of(folder, contents)
        self.written = {phrase.text: phrase.written for phrase in contents.phrases}

    def cropper(self, face: int | None = None) -> Cropper:
        return self.measurer.cropper(face)

    def stream(
        self, batch: int = FILE_BATCH, best_guess: bool = False, sound: Spectrogram | None = None
    ) -> PhraseStream:
        return PhraseStream(self.measurer, self.phrases, best_guess)

    @cached_property
    def in_a_mirror(self) -> "TaughtReader":
        other = copy.copy(self)
        other.measurer = Measurer(self.folder, mirrored=True)
        return other

    def read_file(self, request: Request) -> Transcript:
        """A phone may save a selfie mirrored. If the first phrases read badly, they are tried the
        other way round."""
        plain = super().read_file(request)
        first, later = plain.segments[:_TELLING], plain.segments[_TELLING:]
        if 2 * _shown(first) > len(first) or not first:
            return plain
        opening = (
            request._replace(end=min(request.end, first[-1].end + _REST)) if later else request
        )
        mirrored = Reader.read_file(self.in_a_mirror, opening)
        if _shown(mirrored.segments[:_TELLING]) <= _shown(first):
            return plain
        return Reader.read_file(self.in_a_mirror, request) if later else mirrored


def _shown(segments: Sequence[Segment]) -> int:
    return sum(segment.readable for segment in segments)


def load(folder: Path, files: LanguageFiles) -> TaughtReader:
    if file := next(filter(None, files), None):
        raise LipscribeError(f"{file}: {folder} reads only what it was taught. Leave it out.")
    return TaughtReader(folder)
