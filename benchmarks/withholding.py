"""How often a GRID model shows a word that nobody said."""

from collections import Counter, defaultdict
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import cv2
import numpy as np
from joblib import Parallel, delayed

from common import enter_project, row, videos_of
from english import write_english_arpa
from lipscribe import Project, Reader, layout
from lipscribe.corpora.catalogue import corpus_folder
from lipscribe.corpora.grid import CORPUS
from lipscribe.corpora.manifest import read_manifest
from lipscribe.evaluation.word_errors import WordErrors
from lipscribe.params import load_settings
from lipscribe.video.decode import pictures
from traps import Trap, crops_of, recompressed, still, traps


def shown(reader, trap, scratch):
    if trap.phrases:
        (scratch / "list").write_text("\n".join(map(" ".join, trap.phrases)))
        reader = Reader.load(reader.folder, phrases=scratch / "list")
    segments = reader.stream().read(crops_of(reader, trap.frames))
    return [word for segment in segments for word in segment.text.split()]


def outcomes(model, videos, right, others):
    """For each kind of case: what was said, and what was shown, in each video."""
    cv2.setNumThreads(1)
    reader, found = Reader.load(model), defaultdict(list)
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        for video in videos:
            rng = np.random.default_rng(list(video.path.stem.encode()))
            frames = [picture.pixels.copy() for picture in pictures(video.path)]
            cases = {
                "Clean": Trap(frames, video.words),
                "Compressed at CRF 35": Trap(
                    recompressed(video.path, scratch / "a.mp4", 35), video.words
                ),
                "Its own sentence among 20 listed": Trap(
                    frames, video.words, [video.words, *(o.words for o in others)]
                ),
                "Against 20 other sentences": Trap(frames, [], [other.words for other in others]),
                "Played backwards": Trap(frames[::-1], []),
                "One frame, held under noise": Trap(
                    still(video.path, rng.integers(10, 50), rng), []
                ),
            }
            following = right[rng.integers(len(right))]
            made = traps(reader, video, following, rng) if video in right else ()
            for name, trap in (*cases.items(), *made):
                found[name].append((trap.said, shown(reader, trap, scratch)))
    return found


def report(name, pairs):
    invented = [Counter(read) - Counter(said) for said, read in pairs]
    words = sum(len(read) for _, read in pairs)
    wrong = f"{sum(map(Counter.total, invented)) / words:.1%}" if words else ""
    labelled = [(SimpleNamespace(words=said), " ".join(read)) for said, read in pairs if said]
    error = f"{WordErrors(*zip(*labelled, strict=True)).rate:.1%}" if labelled else ""
    row(
        name,
        len(pairs),
        f"{np.mean(list(map(bool, invented))):.0%}",
        wrong if labelled else "",
        error,
    )


def read_by_strangers(model, grid, **language):
    """Five videos of each speaker that the project does not use."""
    reader = Reader.load(model, **language)
    known = {found.speaker for found in read_manifest(layout.MANIFEST)}
    found = [f for f in CORPUS.find(grid) if f.speaker not in known]
    firsts = [f for _, own in groupby(found, lambda f: f.speaker) for f in list(own)[:5]]
    return [(f.describe()[0].words, reader.transcribe(f.video).text.split()) for f in firsts]


if __name__ == "__main__":
    arguments = enter_project(__doc__, part="test", model="models/reader")
    reader, grid = Reader.load(arguments.model), corpus_folder(load_settings(Project.here()))
    videos = videos_of(arguments.part)
    right = [v for v in videos if reader.transcribe(v.path).text.split() == v.words]
    others = videos_of("train")[::35][:20]
    halves = Parallel(2)(
        delayed(outcomes)(arguments.model, videos[n::2], right, others) for n in (0, 1)
    )
    row("Given", "Videos", "With a wrong word shown", "Of the words shown, wrong", "Word error")
    for name in halves[0]:
        report(name, halves[0][name] + halves[1][name])
    report("Strangers", read_by_strangers(arguments.model, grid))
    with TemporaryDirectory() as folder:
        english = write_english_arpa(Path(folder, "english.arpa"), 5000, 2, 100_000)
        report(
            "Strangers, with a 5,000-word `--lm`",
            read_by_strangers(arguments.model, grid, lm=english),
        )
