"""Fitting, on validation videos, the chance that a word is right, and the limit on it.

It is fitted in the corpus's own language, so it holds whatever language is used later.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

import jiwer
import numpy as np
from msgspec.structs import replace

from lipscribe.data.dataset import Dataset
from lipscribe.data.utterances import Utterance
from lipscribe.language.search import Part, Scores, Search
from lipscribe.reading.confidence import Confidence
from lipscribe.reading.framewise.calibration import Calibration, usual_calibration
from lipscribe.reading.framewise.features import SentenceFeatures, sentence_features
from lipscribe.reading.framewise.fit import Fit
from lipscribe.reading.framewise.hearing import Hearing
from lipscribe.reading.framewise.judge import sentences_of
from lipscribe.reading.framewise.reader import TrainedReader
from lipscribe.recipes.confidence import Example, Faults, fit_confidence, limit_for_shown
from lipscribe.recipes.reader.damage import Rng, Said, damages_for, excerpt
from lipscribe.video.picture import FRAME_RATE

# The ways in which a word is false, and what tells of each: its sentence is mostly not what was
# said; nothing was said in its place; another word was.
FAULTS = {
    "foreign": SentenceFeatures._fields,
    "filled_in": ("necessity", "excess_nll", "haste", "crowding", "gaps", "is_listed"),
    "mistaken": ("margin", "blurred_margin", "nll", "sentence_nll", "is_listed"),
}
REAL = "real"
# Each damaged video is read some twenty times, so only a few are.
_MOST_VIDEOS, MOST_DAMAGED, _LISTED = 200, 24, 20
Item = TypeVar("Item")
# Damage is rarer in use than here, so each kind counts for this share of the real videos. A word
# where nothing like it was said is worse than a look-alike, so those faults count for more.
_DAMAGED = 0.3
_COSTS: dict[str | None, float] = {"foreign": 2, "filled_in": 5}
_COST_OF_NOTHING_SAID = 8


class Trial(NamedTuple):
    """One reading, and what was truly said."""

    kind: str
    fit: Fit
    said: Sequence[str]
    is_listed: bool
    # Whether the sound is someone else's.
    is_dubbed: bool = False

    @classmethod
    def of(
        cls,
        kind: str,
        search: Search,
        scores: Scores,
        said: Sequence[str],
        hearing: Hearing | None = None,
    ) -> "Trial":
        fit = Fit(scores, search.start(scores).result(), hearing)
        return cls(kind, fit, said, search.kind == "phrases")

    def examples(self, usual_frames: Mapping[str, float]) -> Iterator[Example]:
        """Each word that a high confidence would show."""
        faults, is_complete = self._faults()
        for parts in sentences_of(self.fit):
            found = sentence_features(self.fit, parts, usual_frames, self.is_listed)
            if self.is_listed and len(found) < len(parts):
                continue
            wrong = sum(word in faults for word in found)
            is_foreign = (wrong or not is_complete) if self.is_listed else 2 * wrong > len(found)
            for word, features in found.items():
                fault = "foreign" if is_foreign else faults.get(word)
                yield Example(features, "dubbed" if self.is_dubbed else fault)

    def _faults(self) -> tuple[dict[Part, str], bool]:
        """Those of the false words, and whether no word that was said is missing."""
        words = self.fit.decoded.words
        read = jiwer.process_words(" ".join(self.said), self.fit.decoded.text)
        faults = {
            word: "filled_in" if chunk.type == "insert" else "mistaken"
            for chunk in read.alignments[0]
            if chunk.type != "equal"
            for word in words[chunk.hyp_start_idx : chunk.hyp_end_idx]
        }
        return faults, not read.deletions


def usual_frames(data: Dataset, words: Sequence[str]) -> dict[str, float]:
    spans, wanted = data.tables.words[data.is_in("train")[data.tables.words["video"]]], set(words)
    frames = (spans["end"] - spans["start"]) * FRAME_RATE
    return {
        word: round(float(np.median(own)), 2)
        for number, word in enumerate(data.tables.vocabulary)
        if word in wanted and len(own := frames[spans["word"] == number])
    }


def _lists(
    words: Sequence[str], others: Sequence[Sequence[str]], rng: Rng
) -> Iterator[tuple[str, list[Sequence[str]]]]:
    """Lists that hold the words, that do not, and that have a word more, less or changed."""
    unlike = [other for other in others if len(set(other) - set(words)) >= len(other) / 2]
    unlike = [unlike[number] for number in rng.permutation(len(unlike))[:_LISTED]]
    place, added = (
        int(rng.integers(len(words))),
        str(rng.choice([w for own in others for w in own])),
    )
    yield "listed", [words, *unlike]
    yield "not_listed", unlike
    yield "listed_with_more", [[*words[:place], added, *words[place:]]]
    if added != words[place]:
        yield "listed_with_another", [[*words[:place], added, *words[place + 1 :]]]
    yield "listed_with_less", [[*words[:place], *words[place + 1 :]]]


def _against_lists(
    search: Search, scores: Scores, said: Said, others: Sequence[Said], rng: Rng
) -> Iterator[Trial]:
    sentences = list(dict.fromkeys(tuple(other.words) for other in others))
    for kind, phrases in _lists(said.words, sentences, rng):
        if phrases and all(p and search.lexicon.keys() >= set(p) for p in phrases):
            words = [] if kind == "not_listed" else said.words
            yield Trial.of(kind, search.limited_to(phrases), scores, words)


def trials(
    reader: TrainedReader, videos: Sequence[Said], rng: Rng, most_damaged: int = MOST_DAMAGED
) -> Iterator[Trial]:
    search = reader.search
    for video in videos:
        yield Trial.of(REAL, search, reader.scores(video.crops), video.words)
    for video in (damaged := spread_over(videos, most_damaged)):
        yield from _against_lists(search, reader.scores(video.crops), video, videos, rng)
        for damage in damages_for(video):
            crops, words, _ = damage(video, rng)
            yield Trial.of(damage.__name__, search, reader.scores(crops), words)
    # Another language may have far shorter sentences than the corpus, in a list or in a grammar.
    excerpts = [excerpt(video, rng) for video in damaged if video.spans]
    for short in excerpts:
        for trial in _against_lists(search, reader.scores(short.crops), short, excerpts, rng):
            yield trial._replace(kind=f"short_{trial.kind}", is_listed=rng.random() < 0.5)


def validation_videos(data: Dataset) -> list[Utterance]:
    return spread_over(data.transcribed("val"), _MOST_VIDEOS)


def spread_over(items: Sequence[Item], most: int) -> list[Item]:
    return list(items[:: (len(items) - 1) // most + 1] if items else [])


def fit_trials(
    found: Iterable[Trial],
    faults: Faults,
    frames: Mapping[str, float],
    false_words: float,
    prior: Confidence | None,
) -> Confidence:
    """Its limit lets `false_words` through, as a share of what the real videos show."""
    found = list(found)
    counts = Counter(trial.kind for trial in found)
    kinds = [(trial, example) for trial in found for example in trial.examples(frames)]
    weighted = [e._replace(weight=_weight(trial, e.fault, counts)) for trial, e in kinds]
    confidence = fit_confidence(weighted, faults, prior)
    real = [example for trial, example in kinds if trial.kind == REAL]
    chances = np.array([confidence.chance(example.features) for example in real])
    is_false = np.array([example.fault is not None for example in real], bool)
    return replace(confidence, limit=limit_for_shown(chances, is_false, false_words))


def _weight(trial: Trial, fault: str | None, counts: Mapping[str, int]) -> float:
    cost = (
        _COST_OF_NOTHING_SAID
        if not trial.said
        else 1
        if trial.fit.hearing
        else _COSTS.get(fault, 1)
    )
    return cost * (1 if trial.kind == REAL else _DAMAGED * counts[REAL] / counts[trial.kind])


def calibrate(
    reader: TrainedReader, data: Dataset, frames: dict[str, float], false_words: float
) -> Calibration:
    videos = [Said.of(video, data.crops_of(video)) for video in validation_videos(data)]
    found, usual = trials(reader, videos, np.random.default_rng(0)), usual_calibration()
    return Calibration(
        fit_trials(found, FAULTS, frames, false_words, usual.seen), usual.heard, frames
    )
