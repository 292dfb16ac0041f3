"""How long teaching takes, and how soon a taught phrase is answered."""

import argparse
import shutil
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from fastapi.testclient import TestClient

from common import measure, row
from lipscribe import Project, Reader, teach
from lipscribe.reading.taught.folder import read_contents, take_file
from lipscribe.studio.server import create_app
from lipscribe.teaching import Take, takes_in, teach_takes
from lipscribe.threads import use_one_thread_per_task
from lipscribe.video.picture import Picture
from taught import RATE, frames_of, rest


def put(folder, video, text):
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(video, folder / video.name)
    (folder / f"{video.stem}.txt").write_text(text)


def teaching(name, takes, scratch):
    """62 takes: 60 at once, one more by the command, and one by Python."""
    folder, model = scratch / "recordings/me", scratch / "models/taught/me"
    command = ("lipscribe", "teach", folder, "--output", model)
    for take in takes[:60]:
        put(folder, *take)
    first = measure(*command)
    put(folder, *takes[60])
    second = measure(*command)
    put(folder, *takes[61])
    started = time.perf_counter()
    teach(folder, model)
    seconds = [first.seconds, second.seconds, time.perf_counter() - started]
    app = create_app(Project(scratch, scratch), 80, "key")
    page = TestClient(app, headers={"host": "localhost:80", "authorization": "Bearer key"})
    page.get("/api/state?person=me")
    (video, _), started = takes[62], time.perf_counter()
    page.post(
        "/api/takes/add?person=me&written=a&seconds=0.56", content=video.read_bytes()
    ).raise_for_status()
    row(
        name,
        *(f"{s:.2f} s" for s in [*seconds, time.perf_counter() - started]),
        f"{first.megabytes:.0f} MB",
    )
    return folder, model


def padded_to_a_thousand(folder, model, filler):
    """With copies of another model's takes, under 180 more phrases."""
    takes, others = list(takes_in(folder, {})), list(read_contents(filler).takes)
    for number in range(1000 - len(takes)):
        shutil.copyfile(
            take_file(filler, others[number % len(others)]), take_file(model, str(number))
        )
        takes.append(Take(folder, f"filler {number % 180}", str(number)))
    started = time.perf_counter()
    teach_takes(takes, folder, model, {})
    row("Reviewing 1,000 takes", f"{time.perf_counter() - started:.1f} s")


def answers(model, videos):
    reader, rng, waits = Reader.load(model), np.random.default_rng(0), []
    for frames in map(frames_of, videos):
        said, cropper, stream = (
            [*rest(frames[0], 0.5, rng), *frames],
            reader.cropper(),
            reader.stream(1),
        )
        for number, frame in enumerate([*said, *rest(frames[-1], 3, rng)]):
            started = time.perf_counter()
            crops = cropper.push(Picture(frame, number / RATE))
            if any(segment.readable for crop in crops for segment in stream.push(crop)):
                waits.append((number + 1 - len(said)) / RATE + time.perf_counter() - started)
    cuts = statistics.quantiles(waits, n=20)
    row(
        f"The answer after the lips stop, of {len(waits)}",
        f"median {cuts[9]:.2f} s",
        f"95% {cuts[18]:.2f} s",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("miracl", type=Path, help="One speaker's folder.")
    parser.add_argument("grid", type=Path, help="One speaker's folder.")
    arguments = parser.parse_args()
    use_one_thread_per_task()
    short = sorted(arguments.miracl.glob("*.mp4"), key=lambda video: video.stem[-2:])
    long = sorted(arguments.grid.glob("*.mp4"))
    row("Takes", "60 takes", "One more", "In Python", "In the studio", "Memory")
    with TemporaryDirectory() as one, TemporaryDirectory() as other:
        labelled = [(video, video.with_suffix(".txt").read_text()) for video in short]
        folder, model = teaching("MIRACL, 0.7 s", labelled, Path(one))
        _, filler = teaching("GRID, 3 s", [(video, video.stem[:4]) for video in long], Path(other))
        padded_to_a_thousand(folder, model, filler)
        answers(model, short[-60:])
