"""A trained model, ready to read: a network's scores, searched for words."""

from functools import cached_property
from pathlib import Path

from lipscribe.errors import LipscribeError
from lipscribe.language.sources import GRAMMAR, Language
from lipscribe.phonetics.dictionary import read_lexicon
from lipscribe.reading import model_folder
from lipscribe.reading.framewise import listener
from lipscribe.reading.framewise.features import HEARD, SEEN
from lipscribe.reading.framewise.folder import read_info
from lipscribe.reading.framewise.hearing import Ear
from lipscribe.reading.framewise.listener import Listener
from lipscribe.reading.framewise.recogniser import SentenceRecogniser
from lipscribe.reading.framewise.stream import ScoreStream
from lipscribe.reading.onnx_network import OnnxNetwork
from lipscribe.reading.reader import FILE_BATCH, LanguageFiles, Reader
from lipscribe.reading.transcript import Segment
from lipscribe.video.crop import Crop, Cropper
from lipscribe.video.picture import Grey
from lipscribe.video.research_crops import WINDOW, AlreadyCropped
from lipscribe.video.spectrogram import Spectrogram


class TrainedReader(Reader):
    def __init__(
        self, folder: Path, language: Language | None = None, pronunciations: Path | None = None
    ) -> None:
        self.folder, self.info = folder, read_info(folder)
        calibration = self.info.calibration
        if not (calibration.seen.features <= SEEN and calibration.heard.features <= HEARD):
            raise model_folder.damaged(folder / model_folder.DESCRIPTION)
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
        self.written = {" ".join(words): text for words, text in self.search.written.items()}
        self.scores = OnnxNetwork(folder / model_folder.NETWORK)
        self.synthetic = self.info.synthetic

    def cropper(self, face: int | None = None) -> Cropper:
        return Cropper(
            self.info.detector_in(self.folder).for_thread(), self.info.region.window, face
        )

    def cropper_of_crops(self) -> Cropper:
        window = self.info.region.window
        return AlreadyCropped(window) if window.span <= WINDOW.span else super().cropper_of_crops()

    @property
    def can_listen(self) -> bool:
        return (self.folder / listener.NETWORK).exists() and self.info.units.topology == "frames"

    @cached_property
    def listener(self) -> Listener:
        return Listener(self.folder, self.info.units.names)

    def stream(
        self, batch: int = FILE_BATCH, best_guess: bool = False, sound: Spectrogram | None = None
    ) -> ScoreStream:
        ear = None if sound is None else Ear(self.listener, sound)
        recogniser = SentenceRecogniser(
            self.search, self.info.calibration, best_guess, ear.hear if ear else None
        )
        return ScoreStream(self.scores, self.info.past, self.info.ahead, recogniser, batch, ear)

    def read_crops(self, crops: Grey, best_guess: bool = False) -> list[Segment]:
        """Exactly as `transcribe` reads a video with these crops."""
        return list(self.stream(best_guess=best_guess).read(map(Crop, range(len(crops)), crops)))


def load(folder: Path, files: LanguageFiles) -> TrainedReader:
    if files.words:
        raise LipscribeError(
            f"{files.words}: {folder} reads only the words of its language. "
            "Put them in a list, a grammar or a text, and give that instead."
        )
    return TrainedReader(folder, files.language(), files.pronunciations)
