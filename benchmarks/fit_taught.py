"""Fit the confidence of taught phrases, on real takes and on damaged ones."""

import argparse
import math
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec
import numpy as np
from joblib import Parallel, delayed

import recorded_phrases
from alterations import at_speed, damaged, on_a_poor_webcam, paused
from lipscribe.files import write_json
from lipscribe.reading.confidence import Confidence
from lipscribe.reading.taught.features import MatchFeatures
from lipscribe.reading.taught.folder import CONFIDENCE, prepare
from lipscribe.reading.taught.measuring import Measurer
from lipscribe.reading.taught.phrases import Phrase, Phrases
from lipscribe.recipes.confidence import Example, fit_confidence, limit_for
from lipscribe.threads import use_one_thread_per_task
from lipscribe.video.decode import pictures

# The limit shows this share of untaught phrases, over all the sizes of list.
FALSE_RATE = 0.0125
# Most of what is made here is wrong, and most of what people say is right. So each right reading
# counts this many times, and each wrong one by its kind.
_RIGHT, _WRONG, _OTHER_DAMAGE = (
    6,
    {"untaught": 3, "untaught, in worse light": 3, "opening and closing": 5, "taught": 1},
    1.5,
)
# A phrase with a syllable more or less is a fault of its own, so that no likeness of the rest can
# make up for it.
FAULTS = {
    "mistaken": MatchFeatures._fields,
    "altered": (
        *("likeness", "worst_added", "worst_missing", "grain"),
        *("longer", "shorter", "is_joined"),
    ),
}
_ALTERED = ("a syllable before it", "a syllable inside it", "a syllable after it", "half of it")
# How many lists are drawn of each size, and how many takes their phrases have, in turn.
LISTS, TAKES = {1: 36, 3: 18, 5: 12, 10: 12, 18: 6}, (3, 3, 1, 3, 3, 5)
# Utterances tried on each list: taught, untaught, each of those in worse light, and made ones.
_TAUGHT, _UNTAUGHT, _IN_WORSE_LIGHT, _MADE = 35, 35, 12, 30


class Trial(NamedTuple):
    kind: str
    phrases: int
    takes: int
    # The features of each match, and whether it is right: as one phrase, and as several.
    as_one: list
    as_several: list


class Speaker:
    def __init__(self, takes, measurer, rng):
        self.takes, self.measurer, self.rng, self._measured = takes, measurer, rng, {}

    def pick(self, items, count=None):
        order = self.rng.permutation(len(items))
        return items[order[0]] if count is None else [items[n] for n in order[:count]]

    def movement(self, take, in_worse_light=False):
        if (id(take), in_worse_light) not in self._measured:
            crops = (in_worse_light and take.in_worse_light()) or take.crops
            self._measured[id(take), in_worse_light] = self.measurer(crops)
        return self._measured[id(take), in_worse_light]

    def utterances(self, left, untaught):
        """Each one's kind, the phrases that it says, and its movement."""
        for text, take in self.pick(left, _TAUGHT):
            yield "taught", [text], self.movement(take)
        for take in self.pick(untaught, _UNTAUGHT):
            yield "untaught", [], self.movement(take)
        for text, take in self.pick(left, _IN_WORSE_LIGHT):
            yield "in worse light", [text], self.movement(take, True)
        for take in self.pick(untaught, _IN_WORSE_LIGHT):
            yield "untaught, in worse light", [], self.movement(take, True)
        for _ in range(_MADE // 10):
            (text, take), (next_text, next_take) = self.pick(left), self.pick(left)
            other, again = self.pick(untaught), self.pick([t for said, t in left if said == text])
            changed = at_speed(take.crops, self.rng.uniform(0.6, 1.5))
            if " " in text and self.rng.random() < 0.5:
                changed = paused(take.crops, self.rng)
            yield "another pace", [text], self.measurer(changed)
            yield "two phrases", [text, next_text], self.measurer(take.crops + next_take.crops)
            for kind, crops in damaged(take.crops, again.crops, other.crops, self.rng).items():
                yield kind, [], self.measurer(crops)

    def examples(self, size, count):
        texts, chosen, left = self.pick(list(self.takes), size), [], []
        for text in texts:
            own = self.pick(self.takes[text], len(self.takes[text]))
            chosen, left = chosen + own[:count], left + [(text, take) for take in own[count:]]
        names, labels = [Phrase(text, text) for text in texts], np.repeat(range(size), count)
        phrases = Phrases(names, labels, list(map(self.movement, chosen)), Confidence({}, 1))
        untaught = [take for text, own in self.takes.items() if text not in texts for take in own]
        for kind, said, movement in self.utterances(left, untaught):
            utterance = phrases.space(movement)
            readings = [phrases.as_one(utterance)], phrases.as_several(utterance)
            yield Trial(kind, size, count, *(_judged(found, said) for found in readings))


def _judged(matches, said):
    is_right = [match.ranked[0][0].text for match in matches] == said
    return [(match.features._asdict(), is_right) for match in matches]


def examples_of(folder, camera, seed):
    """GRID is seen through a `camera`, and a speaker of MIRACL has none."""
    use_one_thread_per_task()
    with TemporaryDirectory() as scratch:
        prepare(model := Path(scratch, "model"))
        measurer = Measurer(model)
        if camera:
            takes = recorded_phrases.grid_phrases(folder, measurer, camera)
        else:
            takes = recorded_phrases.miracl(folder, measurer)
        speaker = Speaker(takes, measurer, np.random.default_rng(seed))
        return [
            example
            for size, lists in LISTS.items()
            for number in range(lists)
            for example in speaker.examples(size, TAKES[number % len(TAKES)])
        ]


def chance_of(matches, confidence):
    return math.prod(confidence.chance(features) for features, _ in matches) if matches else 0


def fitted(examples):
    rows = [
        Example(features, None, _RIGHT)
        if is_right
        else Example(
            features,
            "altered" if example.kind in _ALTERED else "mistaken",
            _WRONG.get(example.kind, _OTHER_DAMAGE),
        )
        for example in examples
        for features, is_right in example.as_one + example.as_several
    ]
    confidence = fit_confidence(rows, FAULTS)
    false = [
        max(chance_of(found, confidence) for found in (example.as_one, example.as_several))
        for example in examples
        if example.kind == "untaught"
    ]
    return msgspec.structs.replace(confidence, limit=limit_for(false, FALSE_RATE))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grid", type=Path, help="The corpus, with s1 and alignments/.")
    parser.add_argument(
        "miracl", type=Path, nargs="*", help="Speakers to add. The shipped fit has none."
    )
    parser.add_argument("--output", type=Path, default=CONFIDENCE)
    arguments = parser.parse_args()
    jobs = [(arguments.grid, pictures, 0), (arguments.grid, on_a_poor_webcam, 1)]
    jobs += [(folder, None, 0) for folder in arguments.miracl]
    found = Parallel(-1)(delayed(examples_of)(*job) for job in jobs)
    confidence = fitted([example for examples in found for example in examples])
    write_json(arguments.output, msgspec.to_builtins(confidence))
