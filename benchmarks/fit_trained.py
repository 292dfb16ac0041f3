"""Fit the usual confidence of trained models, on a GRID project's validation videos.

Each model's own fit is held towards it, and a model of an earlier format is read with it.
`--others` is a project with more of GRID's speakers, who are real strangers to the first.
"""

from itertools import chain, groupby
from pathlib import Path

import msgspec
import numpy as np

from common import enter_project
from lipscribe import Project, layout
from lipscribe.data.dataset import Dataset
from lipscribe.files import write_json
from lipscribe.reading.framewise.calibration import USUAL, Calibration
from lipscribe.reading.framewise.hearing import VoiceFeatures
from lipscribe.recipes.listener import calibration as hearing
from lipscribe.recipes.listener.calibration import Pairing
from lipscribe.recipes.listener.noise import Noise
from lipscribe.recipes.listener.training import sounds_of
from lipscribe.recipes.reader import calibration as seeing
from lipscribe.recipes.reader.damage import Said
from lipscribe.recipes.reader.packaging import in_corpus_language
from lipscribe.recipes.reader.trials import trials
from lipscribe.settings import WithholdingSettings
from lipscribe.threads import use_one_thread_per_task
from lipscribe.video.spectrogram import FRAME_SAMPLES

# `sound.py` reports on this stranger.
REPORTED, EACH = "s2", 15


def strangers_to(data, others):
    new = [
        v for v in others.tables.utterances if v.speaker not in (*data.tables.speakers, REPORTED)
    ]
    chosen = (list(own)[:EACH] for _, own in groupby(new, lambda video: video.speaker))
    return hearing.voiced(others, chain.from_iterable(chosen))


def own_and_dubbed(kind, reader, videos, voices, noise, rng):
    """Each video with its own sound, with none, and with another sentence that starts in time."""
    for said, own in videos:
        unlike = [v for v in voices if len(set(v.said.words) - set(said.words)) > 2]
        other, seen = unlike[rng.integers(len(unlike))], reader.scores(said.crops)
        dubbed = np.roll(other.samples, (said.spans[0][0] - other.said.spans[0][0]) * FRAME_SAMPLES)
        gone, (place, frames) = hearing.face_gone(seen, said, rng), said.any_word(rng)
        first, end = frames.start, said.spans[min(place + 1, len(said.spans) - 1)][1]
        nobody = hearing.in_noise(own, noise, rng.uniform(-10, 10), rng) - own
        yield Pairing(f"no_voice_{kind}", seen, nobody * (rng.random() < 0.7), said.words, True)
        for name, sound in ((kind, own), (f"dubbed_{kind}", dubbed)):
            is_dubbed, noisy = (
                sound is dubbed,
                hearing.in_noise(sound, noise, rng.uniform(0, 10), rng),
            )
            yield Pairing(name, seen, sound, said.words, is_dubbed)
            yield Pairing(f"{name}_in_noise", seen, noisy, said.words, is_dubbed)
            yield Pairing(f"{name}_unseen", gone, sound, said.words, is_dubbed)
            short = seen[first:end], sound[first * FRAME_SAMPLES :], said.words[place : place + 2]
            yield Pairing(f"{name}_short", *short, is_dubbed)


if __name__ == "__main__":
    arguments = enter_project(__doc__, others=Path())
    use_one_thread_per_task()
    data, rng = Dataset.load(Project.find()), np.random.default_rng(1)
    reader, rate = in_corpus_language(layout.READER, data), WithholdingSettings().false_words
    frames, validation = reader.info.calibration.usual_frames, seeing.validation_videos(data)
    videos = [Said.of(video, data.crops_of(video)) for video in validation]
    found = trials(reader, videos, rng, most_damaged=len(videos))
    seen = seeing.fit_trials(found, seeing.FAULTS, frames, rate, None).confidence
    reader.info = reader.info._replace(calibration=Calibration(seen, seen, frames))

    known, noise = hearing.voiced(data, validation), Noise(data, sounds_of(data), "val")
    strangers = strangers_to(data, Dataset.load(Project.find(arguments.others)))
    pairings = chain(
        hearing.pairings(reader, data, rng, most_damaged=len(videos)),
        own_and_dubbed("known", reader, known, known + strangers, noise, rng),
        own_and_dubbed("new", reader, strangers, known + strangers, noise, rng),
    )
    faults = hearing.faults_beside(seen, VoiceFeatures._fields)
    heard = seeing.fit_trials(
        hearing.trials(reader, pairings), faults, frames, rate, None
    ).confidence
    write_json(USUAL, msgspec.to_builtins(Calibration(seen, heard)))
