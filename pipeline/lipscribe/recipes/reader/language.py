"""What may be said in this project: the user's file, or else what suits the corpus."""

import warnings
from pathlib import Path

from lipscribe import layout
from lipscribe.data.dataset import Dataset
from lipscribe.data.splits import repeats_sentences
from lipscribe.data.utterances import Utterance
from lipscribe.errors import LipscribeError
from lipscribe.files import read_text, write_text
from lipscribe.language import sources
from lipscribe.language.ngram import NGram, read_sentences
from lipscribe.language.phrases import phrases_in, slot_grammar
from lipscribe.language.sources import Language
from lipscribe.phonetics.phonemes import Units
from lipscribe.phonetics.spelling import without_notes
from lipscribe.recipes.reader.neural_language import train_neural_model
from lipscribe.settings import LanguageSettings


def _transcripts(data: Dataset) -> list[list[str]]:
    """Of training alone, so that no test sentence is given away."""
    return [video.words for video in data.utterances("train") if video.words]


def _written(folder: Path, name: str, text: str) -> Language:
    write_text(folder / name, text)
    return Language(sources.KINDS[name], folder / name)


def write_corpus_language(data: Dataset, folder: Path) -> Language:
    """Its grammar; or the phrases that it repeats; or a bigram model."""
    if data.corpus.slots:
        return _written(folder, sources.GRAMMAR, slot_grammar(data.corpus.slots))
    if _repeats_phrases(data):
        phrases = sorted(
            {
                " ".join(v.words): _as_written(v) for v in data.utterances("train") if v.words
            }.values()
        )
        return _written(folder, sources.PHRASES, "\n".join(phrases) + "\n")
    return _written(folder, sources.ARPA, NGram.estimate(_transcripts(data), 2).arpa())


def _as_written(video: Utterance) -> str:
    text = without_notes(video.text)
    is_faithful = tuple(video.words) in phrases_in([text]) and not text.startswith("#")
    return text if is_faithful else " ".join(video.words)


def _repeats_phrases(data: Dataset) -> bool:
    return repeats_sentences([(v.speaker, " ".join(v.words)) for v in data.tables.utterances])


def write_language(data: Dataset, settings: LanguageSettings, folder: Path) -> Language:
    is_auto = settings.source == "auto"
    own = Language.of_project(data.project) if is_auto else None
    if own and own.path.name.lower() != sources.TEXT:
        # So that a fault is reported in the user's file, not in the copy.
        with warnings.catch_warnings(action="ignore"):
            own.search(data.corpus.lexicon(data.project), Units("frames"))
        language = _written(folder, own.path.name.lower().removesuffix(".gz"), read_text(own.path))
    elif is_auto and not own and (data.corpus.slots or _repeats_phrases(data)):
        language = write_corpus_language(data, folder)
    else:
        sentences = read_sentences(own.path) if own else _transcripts(data)
        language = _written(folder, sources.ARPA, NGram.estimate(sentences, settings.order).arpa())
        if settings.neural:
            train_neural_model(sentences).save(folder / sources.NEURAL)
            language = language._replace(neural=folder / sources.NEURAL)
    if settings.neural and not language.neural:
        raise LipscribeError(
            "params.yaml: language.neural needs text to learn from. "
            f"Give {layout.LANGUAGE / sources.TEXT}, or set language.source to transcripts."
        )
    return language._replace(order=settings.order, weight=settings.weight, origin=own and own.path)
