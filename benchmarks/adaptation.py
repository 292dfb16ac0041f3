"""A model of one GRID speaker on two others, before and after adapting it to eight videos."""

import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from lipscribe.training.packaging import best_guesses, package_reader, read_videos
from lipscribe.training.reader_training import train_reader

from common import enter_project, row
from lipscribe import Reader
from lipscribe.data.dataset import Dataset
from lipscribe.data.splits import Split
from lipscribe.evaluation.word_errors import WordErrors
from lipscribe.params import load_settings

FOLDS = 5


def described(errors):
    low, high = errors.figures()["wer_interval"]
    return f"{errors.rate:.1%} ({low:.0%} to {high:.0%})"


if __name__ == "__main__":
    arguments = enter_project(__doc__, model=Path("model-of-s1"))
    everyone, base = Dataset.load(), Reader.load(arguments.model)
    settings = load_settings().changed({"reader.start_from": arguments.model})
    row(
        "Speaker",
        "Before, as shown",
        "Before, best guess",
        "After, best guess",
        "Longest adaptation",
    )
    for speaker in ("s26", "s31"):
        names = [video.id for video in everyone.utterances if video.speaker == speaker]
        whole = replace(everyone, split=Split("utterance", [], [], names))
        videos, read, seconds = [], [], []
        for fold in range(FOLDS):
            held_out = names[fold::FOLDS]
            training = [name for name in names if name not in held_out]
            # Validation only sets the limit for withholding, which a best guess ignores.
            data = replace(everyone, split=Split("utterance", training, training[:1], held_out))
            started = time.perf_counter()
            with TemporaryDirectory() as folder:
                package_reader(
                    train_reader(data, settings).network, data, settings, Path(folder, "m")
                )
                seconds.append(time.perf_counter() - started)
                errors = best_guesses(Reader.load(Path(folder, "m")), data, "test")
            videos, read = [*videos, *errors.videos], [*read, *errors.read]
        before = (described(score(base, whole, "test")) for score in (read_videos, best_guesses))
        row(speaker, *before, described(WordErrors(videos, read)), f"{max(seconds):.0f} s")
