"""A taught model, ready to read."""

from pathlib import Path

from lipscribe.reading.reader import FILE_BATCH, Reader
from lipscribe.reading.taught.folder import read_contents, read_take
from lipscribe.reading.taught.measuring import Measurer
from lipscribe.reading.taught.phrases import Phrases
from lipscribe.reading.taught.stream import PhraseStream
from lipscribe.video.crop import Cropper
from lipscribe.video.spectrogram import Spectrogram


class TaughtReader(Reader):
    def __init__(self, folder: Path) -> None:
        phrases, takes = read_contents(folder)
        self.folder, self.measurer = folder, Measurer(folder)
        self.phrases = Phrases(phrases, list(takes.values()), [read_take(folder, n) for n in takes])
        self.written = {phrase.text: phrase.written for phrase in phrases}

    def cropper(self, face: int | None = None) -> Cropper:
        return self.measurer.cropper(face)

    def stream(
        self, batch: int = FILE_BATCH, best_guess: bool = False, sound: Spectrogram | None = None
    ) -> PhraseStream:
        return PhraseStream(self.measurer, self.phrases, best_guess)
