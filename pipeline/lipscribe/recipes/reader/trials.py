"""Readings of real and of damaged videos, with what is false in each."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lipscribe.language.search import Kind, Part, Scores, Search
from lipscribe.language.word_graph import WordGraph
from lipscribe.phonetics.dictionary import cmudict, look_up
from lipscribe.reading.framewise.features import sentence_features
from lipscribe.reading.framewise.fit import Fit
from lipscribe.reading.framewise.judge import sentences_of
from lipscribe.reading.framewise.reader import TrainedReader
from lipscribe.recipes.confidence import Example
from lipscribe.recipes.faults import faults_of, lists_for
from lipscribe.recipes.reader.damage import (
    Rng,
    Said,
    another_camera,
    another_face,
    backwards,
    damages_for,
    excerpt,
)
from lipscribe.sampling import spread_over

REAL = "real"
# Each damaged video is read some twenty times, so only a few are.
MOST_DAMAGED = 24
_OTHER_WORDS = 400


class Trial(NamedTuple):
    """One reading, and what was truly said."""

    kind: str
    fit: Fit
    said: Sequence[str]
    language: Kind
    # Whether the sound is someone else's.
    is_dubbed: bool = False

    @classmethod
    def of(cls, kind: str, search: Search, scores: Scores, said: Sequence[str]) -> "Trial":
        return cls(kind, Fit(scores, search.start(scores).result()), said, search.kind)

    def examples(self, usual_frames: Mapping[str, float]) -> Iterator[Example]:
        """Each word that a high confidence would show."""
        faults, is_complete = self._faults()
        is_listed = self.language == "phrases"
        for parts in sentences_of(self.fit):
            found = sentence_features(self.fit, parts, usual_frames, self.language)
            if is_listed and len(found) < len(parts):
                continue
            wrong, shared = sum(word in faults for word in found), None
            if self.is_dubbed:
                shared = "dubbed"
            elif wrong > (0 if is_listed else len(found) / 2):
                shared = "foreign"
            elif is_listed and not is_complete:
                shared = "incomplete"
            for word, features in found.items():
                yield Example(features, shared or faults.get(word))

    def _faults(self) -> tuple[dict[Part, str], bool]:
        """Those of the false words, and whether no word that was said is missing."""
        words = self.fit.decoded.words
        faults, is_complete = faults_of([word.text for word in words], self.said)
        return {word: f for word, f in zip(words, faults, strict=True) if f}, is_complete


def _against_lists(
    search: Search, scores: Scores, said: Said, others: Sequence[Said], rng: Rng
) -> Iterator[Trial]:
    sentences = list(dict.fromkeys(tuple(other.words) for other in others))
    for kind, phrases in lists_for(said.words, sentences, rng):
        if phrases and all(p and search.lexicon.keys() >= set(p) for p in phrases):
            words = [] if kind == "not_listed" else said.words
            yield Trial.of(kind, search.limited_to(phrases), scores, words)


def _any_words(search: Search, rng: Rng) -> Search:
    """Like a language model of English: in any order, its own words and many short ones."""
    short = [w for w, said in cmudict().items() if w.isalpha() and len(said[0].split()) <= 3]
    others = look_up(rng.choice(short, _OTHER_WORDS, replace=False).tolist(), {}, "CMUdict")
    own = {word: search.lexicon[word] for word in spread_over(list(search.lexicon), _OTHER_WORDS)}
    graph = WordGraph(final_costs={0: 0})
    for words in (own, others):
        for word in words:
            graph.add_words(0, 0, [word], math.log(2 * len(words)))
    return Search("lm", graph.packed(), others | own, search.units)


def trials(
    reader: TrainedReader, videos: Sequence[Said], rng: Rng, most_damaged: int = MOST_DAMAGED
) -> Iterator[Trial]:
    search, any_words = reader.search, _any_words(reader.search, rng)
    for video in videos:
        yield Trial.of(REAL, search, reader.scores(video.crops), video.words)
    for video in (damaged := spread_over(videos, most_damaged)):
        yield from _against_lists(search, reader.scores(video.crops), video, videos, rng)
        for damage in damages_for(video):
            crops, words, _ = damage(video, rng)
            yield Trial.of(damage.__name__, search, scores := reader.scores(crops), words)
            if damage in (another_camera, another_face, backwards):
                yield Trial.of(f"open_{damage.__name__}", any_words, scores, words)
    # Another language may have far shorter sentences than the corpus, in a list or in a grammar.
    excerpts = [excerpt(video, rng) for video in damaged if video.spans]
    for short in excerpts:
        for trial in _against_lists(search, reader.scores(short.crops), short, excerpts, rng):
            yield trial._replace(
                kind=f"short_{trial.kind}", language="phrases" if rng.random() < 0.5 else "grammar"
            )
