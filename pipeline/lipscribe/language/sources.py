"""The files that say what may be said, in a project's language/ folder or in a model folder."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lipscribe import layout
from lipscribe.errors import LipscribeError
from lipscribe.files import MAX_TEXT_BYTES, digest, visible_entries
from lipscribe.language.jsgf import read_jsgf
from lipscribe.language.ngram import read_ngram
from lipscribe.language.phrases import read_phrases
from lipscribe.language.search import Kind, Search
from lipscribe.language.word_graph import PackedGraph, TooManyLinks, WordGraph
from lipscribe.layout import Project
from lipscribe.phonetics.dictionary import Lexicon, guesses, look_up, pronunciations
from lipscribe.phonetics.phonemes import Units
from lipscribe.storage.user_cache import remembered

GRAMMAR, PHRASES, TEXT, ARPA = "grammar.jsgf", "phrases.txt", "text.txt", "model.arpa"
KINDS: dict[str, Kind] = {
    GRAMMAR: "grammar",
    PHRASES: "phrases",
    TEXT: "lm",
    ARPA: "lm",
    f"{ARPA}.gz": "lm",
}
NEURAL = "neural.safetensors"
_SMALLEST_CACHED_BYTES, _MOST_GUESSES = 100_000, 300


class Language(NamedTuple):
    kind: Kind
    path: Path
    order: int = 2
    weight: float = 1.0
    neural: Path | None = None
    # The user's file that this one was made from, for messages.
    origin: Path | None = None

    @classmethod
    def in_folder(cls, folder: Path, order: int = 2, weight: float = 1.0) -> "Language | None":
        entries = visible_entries(folder) if folder.is_dir() else []
        files = [entry for entry in entries if entry.name.lower() in KINDS]
        if len(files) > 1:
            names = " and ".join(file.name for file in files)
            raise LipscribeError(f"{folder}: holds both {names}. Keep one of them.")
        if not files:
            return None
        neural = folder / NEURAL if (folder / NEURAL).exists() else None
        return cls(KINDS[files[0].name.lower()], files[0], order, weight, neural)

    @classmethod
    def of_project(cls, project: Project) -> "Language | None":
        """A misnamed file must not be passed over in silence."""
        folder = project.locate(layout.LANGUAGE)
        for entry in visible_entries(folder) if folder.is_dir() else ():
            known = entry.name.lower() in KINDS or entry.name == layout.PRONUNCIATIONS.name
            if not known and entry.suffix.lower() in (
                ".txt",
                ".jsgf",
                ".gram",
                ".arpa",
                ".lm",
                ".gz",
            ):
                raise LipscribeError(f"{entry}: is not used. Name it one of {', '.join(KINDS)}.")
        return cls.in_folder(folder)

    def graph(self) -> WordGraph:
        if self.kind == "lm":
            return read_ngram(self.path, self.order).graph()
        if self.kind == "grammar":
            return read_jsgf(self.path)
        return WordGraph.of_phrases(read_phrases(self.path))

    def _parsed(self) -> PackedGraph:
        try:
            return self.graph().packed()
        except TooManyLinks:
            raise LipscribeError(
                f"{self.path}: has too many optional parts in a row. Use a language model instead."
            ) from None

    def packed(self) -> PackedGraph:
        """A large file is parsed only once."""
        size = self.path.stat().st_size if self.path.is_file() else 0
        if not _SMALLEST_CACHED_BYTES <= size <= MAX_TEXT_BYTES:
            return self._parsed()
        contents = digest(self.path, layout.PACKAGE / "language", layout.PACKAGE / "phonetics")
        return remembered(
            "graphs", f"{self.kind}{self.order}-{contents}", self._parsed, PackedGraph.load
        )

    def search(self, own: Lexicon, units: Units) -> Search:
        graph, source = self.packed(), self.origin or self.path
        words = set(graph.words) - {"<unk>"}
        unknown = {word for word in words if not pronunciations(word, own)}
        # A large language model's rare words are not worth the wait.
        guessed = (
            guesses(unknown, own) if self.kind != "lm" or len(unknown) <= _MOST_GUESSES else {}
        )
        if guessed:
            listed = "; ".join(
                f"{word} {' '.join(guessed[word][0])}" for word in list(guessed)[:10]
            )
            warnings.warn(
                f"{source}: guessed how to say {len(guessed)} words: {listed}.", stacklevel=1
            )
        if self.kind == "lm" and (lost := sorted(unknown.difference(guessed))):
            words.difference_update(lost)
            warnings.warn(
                f"{source}: {len(lost)} words have no pronunciation and cannot be read, "
                f"such as {', '.join(lost[:5])}.",
                stacklevel=1,
            )
        if not words:
            raise LipscribeError(f"{source}: holds no words that can be said. Add some.")
        rescore = _Rescorer(self, self.neural) if self.neural else None
        lexicon = look_up(words, own | guessed, source)
        written = read_phrases(self.path) if self.kind == "phrases" else {}
        return Search(self.kind, graph, lexicon, units, self.weight, rescore, written)


class _Rescorer:
    """Hands half of the n-gram's say to the neural model."""

    def __init__(self, language: Language, neural: Path) -> None:
        from lipscribe.language.neural import NeuralModel

        self._ngram = read_ngram(language.path, language.order)
        self._neural = NeuralModel.load(neural)

    def __call__(self, words: Sequence[str]) -> float:
        return (self._neural.log_probability(words) - self._ngram.log_probability(words)) / 2
