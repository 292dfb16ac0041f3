"""A taught model, ready to read."""

from pathlib import Path

from lipscribe.errors import LipscribeError
from lipscribe.reading.reader import FILE_BATCH, File, Reader
from lipscribe.reading.taught.folder import phrases_of, read_contents
from lipscribe.reading.taught.measuring import Measurer
from lipscribe.reading.taught.stream import PhraseStream
from lipscribe.video.crop import Cropper
from lipscribe.video.spectrogram import Spectrogram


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


def load(folder: Path, *language: File | None) -> TaughtReader:
    if file := next(filter(None, language), None):
        raise LipscribeError(f"{file}: {folder} reads only what it was taught. Leave it out.")
    return TaughtReader(folder)
