"""`--sound` on a face that the model does not know: with its own voice, and dubbed in time.

`--others` is a project with more of GRID's speakers.
"""

from pathlib import Path

import numpy as np

from common import enter_project, row
from lipscribe import Project, Reader, layout
from lipscribe.data.dataset import Dataset
from lipscribe.recipes.faults import faults_of
from lipscribe.recipes.listener.calibration import voiced
from lipscribe.threads import use_one_thread_per_task
from lipscribe.video.crop import Crop
from lipscribe.video.spectrogram import FRAME_SAMPLES, Spectrogram


def shown(reader, said, samples):
    stream = reader.stream(sound=Spectrogram([samples]))
    segments = stream.read(map(Crop, range(len(said.crops)), said.crops))
    return [word for segment in segments for word in segment.words]


def dubbed(said, videos):
    """The voice of a sentence that differs in most words, moved to start with the lips."""
    other = next(
        v for v in videos if len(set(v.said.words) - set(said.words)) > len(said.words) / 2
    )
    return np.roll(other.samples, (said.spans[0][0] - other.said.spans[0][0]) * FRAME_SAMPLES)


if __name__ == "__main__":
    arguments = enter_project(__doc__, others=Path(), speaker="s2")
    use_one_thread_per_task()
    reader, data = Reader.load(layout.READER), Dataset.load(Project.find(arguments.others))
    videos = voiced(data, [v for v in data.tables.utterances if v.speaker == arguments.speaker])
    row(f"{len(videos)} videos", "Words not shown rightly", "Shown", "Heard", "Wrong", "In videos")
    for name in ("Own voice", "Dubbed"):
        words, wrong = [], []
        for number, (said, own) in enumerate(videos):
            samples = dubbed(said, videos[number:] + videos) if name == "Dubbed" else own
            words += (read := shown(reader, said, samples))
            wrong.append(sum(map(bool, faults_of([word.word for word in read], said.words)[0])))
        missed = 1 - (len(words) - sum(wrong)) / sum(len(said.words) for said, _ in videos)
        heard = sum(word.heard for word in words)
        row(name, f"{missed:.0%}", len(words), heard, sum(wrong), np.count_nonzero(wrong))
