"""Word error on GRID speakers that training never saw. The project holds all the speakers.

"Bin blue" videos are not scored: most of the other faces say nothing else, so a network can learn
that a strange face means those words.
"""

from dataclasses import replace
from pathlib import Path

from common import described, enter_project, row
from lipscribe import Project
from lipscribe.data.dataset import Dataset
from lipscribe.evaluation.readings import Readings
from lipscribe.params import load_settings
from lipscribe.reading.framewise.folder import read_info
from lipscribe.reading.framewise.reader import TrainedReader
from lipscribe.reading.model_folder import BASE
from lipscribe.recipes.reader.packaging import package_reader
from lipscribe.recipes.reader.training import train


def without(data, speakers):
    def others(names):
        return sorted(name for name in names if name.partition("/")[0] not in speakers)

    split = data.split
    return replace(
        data, split=split._replace(train=others(split.train + split.test), val=others(split.val))
    )


if __name__ == "__main__":
    arguments = enter_project(__doc__, folds="s4 s2,s26,s31", models=Path("strangers"))
    settings = load_settings(Project.find()).changed({"reader.start_from": None})
    everyone, videos, segments, wary = Dataset.load(settings.project), [], [], []
    for fold in arguments.folds.split():
        speakers, folder = fold.split(","), arguments.models / fold
        if not (folder / "README.md").exists():
            data = without(everyone, speakers)
            package_reader(train(data, settings).network, data, settings, folder)
        reader, like_base = TrainedReader(folder), TrainedReader(folder)
        like_base.info = reader.info._replace(calibration=read_info(BASE).calibration)
        for video in everyone.tables.utterances:
            if video.speaker in speakers and video.words[:2] != ["bin", "blue"]:
                videos.append(video)
                segments.append(reader.read_crops(everyone.crops_of(video), best_guess=True))
                wary.append(like_base.read_crops(everyone.crops_of(video)))
    readings = Readings(videos, segments)
    row("Speaker", "Videos", "Best guess", "As shown")
    for name in sorted({video.speaker for video in videos}):
        guessed, shown = readings.guessed.of_speaker(name), readings.shown.of_speaker(name)
        row(name, len(guessed.videos), described(guessed), described(shown))
    row("All", len(videos), described(readings.guessed), described(readings.shown))
    for limits, found in (("its own", readings), ("base's", Readings(videos, wary))):
        right = found.shown.are_right()
        row(f"Words shown with {limits} limits; wrong", len(right), right.count(False))
