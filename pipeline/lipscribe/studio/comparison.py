"""How the taught and the trained model read takes that neither has learnt from."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from lipscribe.errors import LipscribeError
from lipscribe.phonetics.typed import phrase_key
from lipscribe.provenance import read_trained_on, was_seen
from lipscribe.reading.reader import Reader
from lipscribe.reading.taught.folder import Contents, phrases_of, read_take
from lipscribe.studio.library import is_correction
from lipscribe.studio.records import Kind
from lipscribe.teaching import Take

_FOLDS, _MOST_IN_A_FOLD = 3, 20
# One take more may be luck.
_CLEAR_LEAD = 2


class Score(NamedTuple):
    """Takes that were shown with their own words, and with others."""

    right: int
    wrong: int

    @classmethod
    def of(cls, takes: Sequence[Take], shown: Sequence[str]) -> "Score":
        right = sum(
            phrase_key(take.written) == text for take, text in zip(takes, shown, strict=True)
        )
        return cls(right, sum(map(bool, shown)) - right)


class Comparison(NamedTuple):
    takes: int
    scores: dict[Kind, Score]

    def better_than(self, current: Kind | None) -> Kind:
        """The model in use stays, unless the other has a clear lead and no more wrong. With none in
        use, a tie goes to the person's own takes."""
        if current is None:
            return max(self.scores, key=lambda k: self.scores[k].right - self.scores[k].wrong)
        other: Kind = "taught" if current == "trained" else "trained"
        ours, theirs = self.scores[current], self.scores[other]
        leads = theirs.right >= ours.right + _CLEAR_LEAD and theirs.wrong <= ours.wrong
        return other if leads else current

    def __str__(self) -> str:
        if not self.takes:
            return "The two cannot be compared until you record takes that training has not seen."
        taught, trained = self.scores["taught"], self.scores["trained"]
        return (
            f"Both were tried on {self.takes} of your takes, set aside for this. "
            f"Reading with your takes: {taught.right} right, {taught.wrong} wrong. "
            f"With the trained model: {trained.right} right, {trained.wrong} wrong."
        )


def compare(takes: Sequence[Take], taught: Path, trained: Reader) -> Comparison:
    """`takes` are all that the taught model has. It is taught again without each fold."""
    folds = _folds(takes, read_trained_on(trained.folder))
    held = [take for fold in folds for take in fold]
    by_takes = [text for fold in folds for text in _read_without(fold, takes, taught)]
    by_training = [_read_by(trained, take) for take in held]
    scores: dict[Kind, Score] = {
        "taught": Score.of(held, by_takes),
        "trained": Score.of(held, by_training),
    }
    return Comparison(len(held), scores)


def _folds(takes: Sequence[Take], trained_on: set[str]) -> list[list[Take]]:
    """Each has at most one take of a phrase. A correction is no fair test: it was kept because
    the model in use had failed on it."""
    by_phrase = defaultdict(list)
    for take in reversed(takes):
        name = f"{take.video.parent.name}/{take.video.stem}"
        if take.has_video and not (
            is_correction(take) or was_seen(name, take.identity, trained_on)
        ):
            by_phrase[phrase_key(take.written)].append(take)
    folds = ([own[n] for own in by_phrase.values() if len(own) > n] for n in range(_FOLDS))
    return [fold[:_MOST_IN_A_FOLD] for fold in folds if fold]


def _read_without(fold: Sequence[Take], takes: Sequence[Take], model: Path) -> list[str]:
    others = [take for take in takes if take not in fold]
    if not others:
        return [""] * len(fold)
    phrases = phrases_of(model, Contents.of({take.identity: take.written for take in others}))
    readings = (phrases.read(read_take(model, take.identity)) for take in fold)
    return [
        phrase_key(" ".join(m.ranked[0][0].text for m in r.matches)) if r.is_sure else ""
        for r in readings
    ]


@lru_cache(4 * _FOLDS * _MOST_IN_A_FOLD)
def _read_by(reader: Reader, take: Take) -> str:
    """What the studio would speak: nothing, unless all of it is sure."""
    try:
        segments = reader.transcribe(take.video, threads=1).segments
    except LipscribeError:
        return ""
    is_sure = all(segment.readable for segment in segments)
    return phrase_key(" ".join(segment.caption for segment in segments)) if is_sure else ""
