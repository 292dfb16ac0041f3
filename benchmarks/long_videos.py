"""Training from s1's videos joined into ten-minute files with loose cues, beside the clips."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from joblib import Parallel, delayed

from common import enter_project, measure, row, videos_of
from joining import join, loose_cue
from lipscribe import Project, layout
from lipscribe.data.dataset import Dataset
from lipscribe.files import read_json, read_jsonl
from lipscribe.params import load_settings, write_settings
from lipscribe.reading.subtitles import subtitles
from lipscribe.recipes.catalogue import RECIPES

VIDEOS_IN_A_FILE = 200


def write_file(videos, target):
    """Gives each cue's id, its video, and where that starts."""
    starts, rng = join([video.path for video in videos], target), np.random.default_rng(0)
    cues = [loose_cue(video, start, rng) for video, start in zip(videos, starts, strict=True)]
    target.with_suffix(".srt").write_text(subtitles(cues, "srt"))
    return [
        (f"s1/{target.stem}@{n:05}", *pair)
        for n, pair in enumerate(zip(videos, starts, strict=True), 1)
    ]


def word_error(project, members):
    """On the same test videos, in GRID's grammar."""
    settings = load_settings(project).changed({"reader.members": members, "subset.speaker": "s1"})
    recipe = RECIPES["reader"]
    data = recipe.subset(Dataset.load(project), settings)
    return recipe.scoring.score(
        recipe.training.train(data, settings).network, data, settings, {"test"}
    )


if __name__ == "__main__":
    members = enter_project(__doc__, members=1).members
    videos = sorted(videos_of("train", "val", "test"))
    with TemporaryDirectory() as scratch:
        root, folder = Path(scratch, "videos"), Path(scratch, "project")
        files = (
            delayed(write_file)(
                videos[first : first + VIDEOS_IN_A_FILE], root / f"s1/{first:03}.mkv"
            )
            for first in range(0, len(videos), VIDEOS_IN_A_FILE)
        )
        cues = [cue for file in Parallel(-1)(files) for cue in file]
        measure("lipscribe", "init", folder, "--root", root)
        project = Project.find(folder)
        for part in ("val", "test"):
            held_out = videos_of(part)
            (folder / part).write_text(
                "\n".join(name for name, video, _ in cues if video in held_out)
            )
        write_settings(project, {"split.by": "utterance", "split.val": "val", "split.test": "test"})
        shutil.copy(layout.READER / "grammar.jsgf", project / layout.LANGUAGE)
        (project / layout.PRONUNCIATIONS).write_text("a EY\nz Z EH D\nz Z IY\n")
        stages = ("prepare", "crop", "align", "extract_clips", "split")
        costs = {name: measure("lipscribe", "stage", name, cwd=folder) for name in stages}
        for name in ("align", "crop"):
            kept = read_json(folder / f"reports/{name}.json")["kept"]
            row(
                name,
                f"{kept} of {len(cues)} cues",
                f"{75 * len(cues) / costs[name].seconds:.0f} frames/s",
                f"{costs[name].megabytes:.0f} MB",
            )
        found = {line["id"]: line["word_times"] for line in read_jsonl(project / layout.ALIGNMENTS)}
        errors = [
            abs(ours[edge] - start - theirs[edge])
            for name, video, start in cues
            for ours, theirs in zip(found.get(name, []), video.word_times, strict=False)
            for edge in (1, 2)
        ]
        row(
            "Word edges from the clips'",
            f"median {1000 * np.median(errors):.0f} ms",
            f"{np.mean(np.array(errors) > 0.1):.1%} over 100 ms",
            "",
        )
        both = {"clips": Project.find(), "long videos": project}
        results = Parallel(2)(delayed(word_error)(each, members) for each in both.values())
        for name, figures in zip(both, results, strict=True):
            row(
                f"Trained from {name}",
                f"{figures['test/wer']:.1%}",
                f"best guess {figures['test/best_guess_wer']:.1%}",
                "",
            )
