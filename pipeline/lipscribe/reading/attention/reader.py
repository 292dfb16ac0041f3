"""A published model, or another of its family, ready to read."""

import warnings
from functools import partial
from pathlib import Path

from lipscribe.errors import LipscribeError
from lipscribe.language.phrases import Phrases, read_phrases
from lipscribe.reading import model_folder
from lipscribe.reading.attention.features import FEATURES, UNCHECKED
from lipscribe.reading.attention.folder import read_info
from lipscribe.reading.attention.guides import Favouring, HeldTo
from lipscribe.reading.attention.networks import Networks
from lipscribe.reading.attention.recogniser import Recogniser
from lipscribe.reading.attention.search import Guide
from lipscribe.reading.attention.stream import (
    LONGEST,
    PAUSE,
    PAUSE_IN_A_CLIP,
    SentenceStream,
    Utterance,
)
from lipscribe.reading.attention.vocabulary import Vocabulary
from lipscribe.reading.attention.writing import Writer
from lipscribe.reading.reader import FILE_BATCH, LanguageFiles, Reader, Request
from lipscribe.reading.speech import SpeechDetector
from lipscribe.reading.transcript import Segment
from lipscribe.video.crop import Cropper
from lipscribe.video.decode import seconds_of
from lipscribe.video.detectors import find_detector
from lipscribe.video.picture import FRAME_RATE
from lipscribe.video.research_crops import WINDOW, AlreadyCropped, ResearchCropper
from lipscribe.video.spectrogram import Spectrogram


class AttentionReader(Reader):
    is_large = True

    def __init__(self, folder: Path, files: LanguageFiles) -> None:
        self.folder, self.info = folder, read_info(folder)
        self.is_checked, confidence = bool(self.info.confidence), self.info.confidence or UNCHECKED
        if not confidence.features <= FEATURES:
            raise model_folder.damaged(folder / model_folder.DESCRIPTION)
        vocabulary = Vocabulary(self.info.tokens)
        guide: Guide | None = None
        phrases = self._phrases_in(files.phrases) if files.phrases else {}
        terms = self._phrases_in(files.words) if files.words else {}
        if language := files.language():
            guide = HeldTo(language.packed(), vocabulary, language.path)
        elif files.words:
            guide = Favouring(terms, vocabulary, files.words)

        terms = {vocabulary.as_its_words(words): written for words, written in terms.items()}
        write = Writer(self.info.language, vocabulary.space, terms)
        listed = {
            vocabulary.space.join(vocabulary.as_its_words(words)): (" ".join(words), written)
            for words, written in phrases.items()
        }
        self.written, self.detector = dict(listed.values()), SpeechDetector()
        networks = Networks(folder, self.info.shape)
        self.recogniser = Recogniser(
            networks, vocabulary, self.info.search, confidence, write, guide, listed
        )

    def _phrases_in(self, path: Path) -> Phrases:
        phrases = read_phrases(path)
        numbered = (text for text in phrases.values() if any(map(str.isdigit, text)))
        if self.info.language != "en" and (text := next(numbered, None)):
            raise LipscribeError(f"{path}: only English numbers are known. Spell out {text!r}.")
        return phrases

    def write(self, text: str) -> str:
        return self.written.get(text) or self.recogniser.write(text.split())

    def cropper(self, face: int | None = None) -> Cropper:
        return ResearchCropper(find_detector("yunet").for_thread(), face)

    def cropper_of_crops(self) -> Cropper:
        return AlreadyCropped(WINDOW)

    def stream(
        self, batch: int = FILE_BATCH, best_guess: bool = False, sound: Spectrogram | None = None
    ) -> SentenceStream:
        read = partial(self.recogniser.read, best_guess=best_guess)
        return SentenceStream(read, self.detector, batch, PAUSE)

    def stream_for(self, request: Request) -> SentenceStream:
        seconds = min(seconds_of(Path(request.video)), request.end) - request.start
        read = partial(self.recogniser.read, best_guess=request.best_guess)
        return SentenceStream(read, self.detector, FILE_BATCH, self._pause_for(seconds))

    def utterances(self, video: Path, cropped: bool = False) -> list[Utterance]:
        """What `transcribe` would give the network."""
        found = list[Utterance]()

        def keep(utterance: Utterance) -> list[Segment]:
            found.append(utterance)
            return []

        stream = SentenceStream(keep, self.detector, FILE_BATCH, self._pause_for(seconds_of(video)))
        list(stream.read((self.cropper_of_crops() if cropped else self.cropper()).crops(video)))
        return found

    def _pause_for(self, seconds: float) -> int:
        is_a_clip = seconds * FRAME_RATE <= LONGEST and not self.recogniser.is_held
        return PAUSE_IN_A_CLIP if is_a_clip else PAUSE


def load(folder: Path, files: LanguageFiles) -> AttentionReader:
    if file := files.lm or files.pronunciations:
        raise LipscribeError(
            f"{file}: {folder} spells words itself, by its own language model. "
            "Leave it out; --words favours names and terms."
        )
    if files.words and (held := files.grammar or files.phrases):
        raise LipscribeError(f"{files.words}: {held} says all that may be said. Give one of them.")
    reader = AttentionReader(folder, files)
    if not reader.is_checked:
        warnings.warn(
            f"{folder.name}: its words are unchecked, and may not have been said. "
            "`lipscribe calibrate` fits its confidence on labelled videos.",
            stacklevel=1,
        )
    return reader
