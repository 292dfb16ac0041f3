"""Fitting, on validation videos, the chance that a word is right, and the limit on it.

It is fitted in the corpus's own language, so it holds whatever language is used later.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from lipscribe.data.dataset import Dataset
from lipscribe.data.utterances import Utterance
from lipscribe.reading.confidence import Confidence
from lipscribe.reading.framewise.calibration import for_a_looser_fit, usual_calibration
from lipscribe.reading.framewise.features import ListedFeatures, SentenceFeatures
from lipscribe.reading.framewise.folder import write_info
from lipscribe.reading.framewise.reader import TrainedReader
from lipscribe.recipes.confidence import Faults, Fitted, fit_confidence, with_limit
from lipscribe.recipes.reader.damage import Said
from lipscribe.recipes.reader.trials import REAL, Trial, trials
from lipscribe.sampling import spread_over
from lipscribe.video.picture import FRAME_RATE

# The ways in which a word is false, and what tells of each: its sentence is mostly not what was
# said; its listed phrase lacks a word that was; nothing was said in its place; another word was.
FAULTS = {
    "foreign": SentenceFeatures._fields,
    "incomplete": (*ListedFeatures._fields, "is_listed"),
    "filled_in": ("necessity", "excess_nll", "haste", "crowding", "gaps", "is_listed"),
    "mistaken": ("margin", "blurred_margin", "nll", "sentence_nll", "is_listed", "is_open"),
}
_MOST_VIDEOS = 200
# Most right readings of GRID fit better than this.
_USUAL_NLL = 0.3
# Damage is rarer in use than here, so each kind counts for this share of the real videos. A word
# where nothing like it was said is worse than a look-alike, so those faults count for more.
_DAMAGED = 0.3
_COSTS: dict[str | None, float] = {"foreign": 3, "incomplete": 6, "filled_in": 5}
_COST_OF_NOTHING_SAID = 8


def usual_frames(data: Dataset, words: Sequence[str]) -> dict[str, float]:
    spans, wanted = data.tables.words[data.is_in("train")[data.tables.words["video"]]], set(words)
    frames = (spans["end"] - spans["start"]) * FRAME_RATE
    return {
        word: round(float(np.median(own)), 2)
        for number, word in enumerate(data.tables.vocabulary)
        if word in wanted and len(own := frames[spans["word"] == number])
    }


def validation_videos(data: Dataset) -> list[Utterance]:
    return spread_over(data.transcribed("val"), _MOST_VIDEOS)


def fit_trials(
    found: Iterable[Trial],
    faults: Faults,
    frames: Mapping[str, float],
    false_words: float,
    prior: Confidence | None,
) -> Fitted:
    found = list(found)
    counts = Counter(trial.kind for trial in found)
    kinds = [(trial, example) for trial in found for example in trial.examples(frames)]
    weighted = [e._replace(weight=_weight(trial, e.fault, counts)) for trial, e in kinds]
    confidence = fit_confidence(weighted, faults, prior)
    real = [example for trial, example in kinds if trial.kind == REAL]
    return with_limit(confidence, real, false_words)


def _weight(trial: Trial, fault: str | None, counts: Mapping[str, int]) -> float:
    # With sound those faults are rare, and their cost would only withhold short words.
    cost = 1 if trial.fit.hearing else _COSTS.get(fault, 1)
    cost = cost if trial.said else _COST_OF_NOTHING_SAID
    return cost * (1 if trial.kind == REAL else _DAMAGED * counts[REAL] / counts[trial.kind])


def _looseness(found: Sequence[Trial]) -> float:
    """How much worse than usual the real videos fit that are read rightly."""
    right = [t.fit for t in found if t.kind == REAL and t.fit.decoded.text.split() == list(t.said)]
    nll = np.median([fit.mean_nll(fit.decoded.words) for fit in right] or [0])
    return max(1, (1 + float(nll)) / (1 + _USUAL_NLL))


def calibrate(
    reader: TrainedReader, videos: Sequence[Said], frames: Mapping[str, float], false_words: float
) -> Fitted:
    found = list(trials(reader, videos, np.random.default_rng(0)))
    prior = for_a_looser_fit(usual_calibration().seen, _looseness(found))
    return fit_trials(found, FAULTS, frames, false_words, prior)


def save(reader: TrainedReader, fitted: Fitted) -> None:
    calibration = replace(reader.info.calibration, seen=fitted.confidence)
    reader.info = reader.info._replace(calibration=calibration)
    write_info(reader.folder, reader.info)
