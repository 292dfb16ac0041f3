"""What may be said in this project: the user's file, or else what suits the corpus."""

from pathlib import Path

from lipscribe import layout
from lipscribe.clips.dataset import Dataset
from lipscribe.clips.splits import repeats_sentences
from lipscribe.errors import LipscribeError
from lipscribe.files import read_text, write_text
from lipscribe.language import sources
from lipscribe.language.grammar import slot_grammar
from lipscribe.language.ngram import NGram, read_sentences
from lipscribe.language.sources import Language
from lipscribe.settings import LanguageSettings
from lipscribe.training.neural_language import train_neural_model


def write_language(data: Dataset, settings: LanguageSettings, folder: Path) -> Language:
    """Only training transcripts are used, so that no test sentence is given away."""
    auto = settings.source == "auto"
    own = Language.of_project() if auto else None
    training = [video for video in data.videos("train") if video.words]
    sentences = [video.words for video in training]
    said = [(video.speaker, " ".join(video.words)) for video in data.utterances]
    if own and own.path.name.lower() != sources.TEXT:
        own.graph()  # So that a fault is reported in the user's file, not in the copy.
        write_text(folder / own.path.name.lower(), read_text(own.path))
    elif auto and not own and data.corpus.slots:
        write_text(folder / sources.GRAMMAR, slot_grammar(data.corpus.slots))
    elif auto and not own and repeats_sentences(said):
        phrases = sorted({" ".join(words) for words in sentences})
        write_text(folder / sources.PHRASES, "\n".join(phrases) + "\n")
    else:
        sentences = read_sentences(own.path) if own else sentences
        write_text(folder / sources.ARPA, NGram.estimate(sentences, settings.order).arpa())
        if settings.neural:
            train_neural_model(sentences).save(folder / sources.NEURAL)
    language = Language.in_folder(folder, settings.order, settings.weight)
    if language is None or (settings.neural and not language.neural):
        raise LipscribeError(
            "params.yaml: language.neural needs text to learn from. "
            f"Give {layout.LANGUAGE / sources.TEXT}, or set language.source to transcripts."
        )
    return language
