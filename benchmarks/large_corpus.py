"""The wait for a training's first step, and its memory, as the corpus grows to 30,000 videos.

The videos are the project's own, repeated under other names; their crops are not copied.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from common import enter_project, measure, row
from lipscribe import Project, layout
from lipscribe.data.dataset import Dataset
from lipscribe.data.tables import write_tables
from lipscribe.files import read_json, write_json

# It stops at the first step, and gives the memory that no file backs.
FIRST_STEP = """import os, sys, torch
from torch.optim.optimizer import register_optimizer_step_post_hook
from lipscribe.cli import main
def stop(*_):
    print(next(line for line in open("/proc/self/status") if "RssAnon" in line), flush=True)
    os._exit(0)
register_optimizer_step_post_hook(stop)
main()"""


def repeated(data, copies, folder):
    def renamed(names):
        return [f"{name}-{copy}" for copy in range(copies) for name in names]

    originals, index = list(data.tables.utterances), read_json(layout.CROPS / "index.json")
    utterances = [
        u._replace(id=n) for u, n in zip(originals * copies, renamed(data.tables.ids), strict=True)
    ]
    write_tables(folder / layout.CLIPS, utterances)
    places = index["videos"]
    index["videos"] = dict(zip(renamed(places), [*places.values()] * copies, strict=True))
    write_json(folder / layout.CROPS / "index.json", index)
    (folder / layout.CROPS / "frames.u8").symlink_to((layout.CROPS / "frames.u8").resolve())
    parts = {part: renamed(getattr(data.split, part)) for part in ("train", "val", "test")}
    write_json(folder / layout.SPLIT, {"by": data.split.by} | parts)
    shutil.copy(layout.CORPUS, folder / layout.CORPUS)
    (folder / layout.PARAMS).touch()
    return len(utterances)


if __name__ == "__main__":
    enter_project(__doc__)
    data = Dataset.load(Project.find())
    row("Videos", "Stage", "To the first step", "Memory")
    for wanted in (3_000, 30_000):
        with TemporaryDirectory() as scratch:
            count = repeated(data, -(-wanted // len(data.tables.ids)), Path(scratch))
            for stage in ("train", "train_reader"):
                cost = measure(sys.executable, "-c", FIRST_STEP, "stage", stage, cwd=scratch)
                row(
                    count,
                    stage,
                    f"{cost.seconds:.1f} s",
                    f"{int(cost.output.split()[-2]) / 1024:.0f} MB",
                )
