"""Fit the usual confidence of trained models, on a GRID project's validation videos.

Each model's own fit is held towards it, and a model of an earlier format is read with it.
"""

import msgspec
import numpy as np

from common import enter_project
from lipscribe import Project, layout
from lipscribe.data.dataset import Dataset
from lipscribe.files import write_json
from lipscribe.reading.framewise.calibration import USUAL, Calibration
from lipscribe.recipes.listener import calibration as hearing
from lipscribe.recipes.reader import calibration as seeing
from lipscribe.recipes.reader.damage import Said
from lipscribe.recipes.reader.packaging import in_corpus_language
from lipscribe.settings import WithholdingSettings

if __name__ == "__main__":
    enter_project(__doc__)
    data, rng = Dataset.load(Project.find()), np.random.default_rng(1)
    reader, rate = in_corpus_language(layout.READER, data), WithholdingSettings().false_words
    frames = reader.info.calibration.usual_frames
    videos = [Said.of(video, data.crops_of(video)) for video in seeing.validation_videos(data)]
    found = seeing.trials(reader, videos, rng, most_damaged=len(videos))
    seen = seeing.fit_trials(found, seeing.FAULTS, frames, rate, None)
    reader.info = reader.info._replace(calibration=Calibration(seen, seen, frames))
    found = hearing.trials(reader, hearing.pairings(reader, data, rng, most=len(videos)))
    heard = seeing.fit_trials(found, hearing.faults_beside(seen), frames, rate, None)
    write_json(USUAL, msgspec.to_builtins(Calibration(seen, heard)))
