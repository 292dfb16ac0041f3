"""Check a converted model on GRID's video: freely, and held to the corpus's grammar."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from common import described, row
from lipscribe import LipscribeError, Reader
from lipscribe.corpora.grid import CORPUS, SLOTS
from lipscribe.evaluation.labelled_videos import LabelledVideo, read_videos
from lipscribe.language.phrases import slot_grammar
from lipscribe.sampling import spread_over


def check(grid, model, count):
    found = spread_over(list(CORPUS.find(grid)), count)
    if len(found) < 2:
        raise LipscribeError(f"{grid}: holds too few videos. Give a folder with {CORPUS.layout}.")
    videos = [
        LabelledVideo(own.video.stem, own.speaker, own.describe()[0].words, own.video, [])
        for own in found
    ]
    with TemporaryDirectory() as scratch:
        (grammar := Path(scratch, "grid.jsgf")).write_text(slot_grammar(SLOTS))
        row(f"{len(videos)} videos", "Word error, best guess", "As shown", "The first video")
        for name, held_to in (("Any sentence", None), ("GRID's grammar", grammar)):
            readings, _ = read_videos(lambda to=held_to: Reader.load(model, grammar=to), videos)
            first = f"{' '.join(videos[0].words)}: {readings.guessed.read[0]}"
            row(name, described(readings.guessed), described(readings.shown), first)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grid", type=Path, help="The corpus, or some of its speakers.")
    parser.add_argument("--model", default="auto-avsr")
    parser.add_argument("--videos", type=int, default=50)
    arguments = parser.parse_args()
    try:
        check(arguments.grid, arguments.model, arguments.videos)
    except LipscribeError as error:
        raise SystemExit(f"Error: {error}") from None
