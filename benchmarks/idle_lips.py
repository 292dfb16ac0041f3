"""Phrases that are shown while nobody speaks, with five short words of GRID's s1 taught."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import recorded_phrases
from alterations import numbered, opened_and_closed
from common import row
from lipscribe.reading.taught.folder import prepare, usual_confidence
from lipscribe.reading.taught.measuring import Measurer
from lipscribe.reading.taught.phrases import Phrase, Phrases
from lipscribe.reading.taught.stream import PhraseStream
from lipscribe.threads import use_one_thread_per_task
from lipscribe.video.picture import FRAME_RATE

WORDS, TAKES, SILENCES = ("now", "soon", "please", "blue", "one"), 3, 400


def shown(measurer, phrases, crops):
    rested = numbered([*crops[:1] * 12, *crops, *crops[-1:] * 12])
    return [s.text for s in PhraseStream(measurer, phrases, False).read(rested) if s.readable]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grid", type=Path, help="The corpus, with s1 and alignments/.")
    root, rng = parser.parse_args().grid, np.random.default_rng(0)
    use_one_thread_per_task()
    with TemporaryDirectory() as scratch:
        prepare(model := Path(scratch, "model"))
        measurer = Measurer(model)
        takes = recorded_phrases.grid_phrases(root, measurer)
        silences = list(recorded_phrases.grid_silences(root, measurer, "s1", SILENCES))
    movements = [measurer(take.crops) for word in WORDS for take in takes[word][:TAKES]]
    labels = np.repeat(range(len(WORDS)), TAKES)
    phrases = Phrases([Phrase(w, w) for w in WORDS], labels, movements, usual_confidence())
    left = [(word, take.crops) for word in WORDS for take in takes[word][TAKES:]]
    openings = [
        opened_and_closed(crops, again, rng)
        for word, crops in left
        for other, again in left
        if other == word
    ]
    real = [take.crops for own in takes.values() for take in own]
    row("Given", "Count", "Minutes", "Taken for speech", "Shown as a phrase")
    for name, videos in (("Real silence", silences), ("Opening and closing", openings)):
        minutes, spoken = (
            sum(map(len, videos)) / FRAME_RATE / 60,
            sum(map(measurer.has_speech, videos)),
        )
        count = sum(len(shown(measurer, phrases, crops)) for crops in videos)
        row(name, len(videos), f"{minutes:.1f}", spoken, count)
    row("Real words and pairs", len(real), "", sum(map(measurer.has_speech, real)), "")
    right = sum(shown(measurer, phrases, crops) == [word] for word, crops in left)
    row("The five words", len(left), "", "", right)
