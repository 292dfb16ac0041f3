"""Two GRID speakers, before and after adapting a model that never saw them to eight videos."""

import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from common import described, enter_project, row
from lipscribe import Project, Reader
from lipscribe.data.dataset import Dataset
from lipscribe.data.splits import Split
from lipscribe.evaluation.word_errors import WordErrors
from lipscribe.params import load_settings
from lipscribe.recipes.reader.packaging import package_reader, read_part
from lipscribe.recipes.reader.training import train

FOLDS = 5


if __name__ == "__main__":
    arguments, project = enter_project(__doc__, model=Path("strangers/s2,s26,s31")), Project.find()
    everyone, base = Dataset.load(project), Reader.load(arguments.model)
    settings = load_settings(project).changed({"reader.start_from": arguments.model})
    row(
        "Speaker",
        "Before, as shown",
        "Before, best guess",
        "After, best guess",
        "Longest adaptation",
    )
    for speaker in ("s26", "s31"):
        names = [video.id for video in everyone.tables.utterances if video.speaker == speaker]
        before = read_part(base, replace(everyone, split=Split("utterance", [], [], names)), "test")
        videos, read, seconds = [], [], []
        for fold in range(FOLDS):
            held_out = names[fold::FOLDS]
            training = [name for name in names if name not in held_out]
            # Validation only sets the limits for withholding, which a best guess ignores.
            data = replace(everyone, split=Split("utterance", training, training[:1], held_out))
            started = time.perf_counter()
            with TemporaryDirectory() as folder:
                package_reader(train(data, settings).network, data, settings, Path(folder))
                seconds.append(time.perf_counter() - started)
                errors = read_part(Reader.load(folder), data, "test").guessed
            videos, read = [*videos, *errors.videos], [*read, *errors.read]
        figures = map(described, (before.shown, before.guessed, WordErrors(videos, read)))
        row(speaker, *figures, f"{max(seconds):.0f} s")
