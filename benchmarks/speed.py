"""Each path that a user waits for, beside its baseline, in one run. Needs ffmpeg."""

import shutil
import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from common import enter_project, ffmpeg, measure, row, videos_of
from lipscribe import Project
from lipscribe.files import read_json
from lipscribe.params import write_settings

HERE = Path(__file__).absolute().parent
DECODE = """import av, sys
media = av.open(sys.argv[1])
media.streams.video[0].thread_type = "AUTO"
for frame in media.decode(video=0): pass"""


def typical(*command):
    return statistics.median(measure(*command).seconds for _ in range(7))


def start_up(video):
    torch = typical(sys.executable, "-c", "import torch")
    for name, command in {"one video, cold": ["transcribe", video], "--help": ["--help"]}.items():
        ours = typical("lipscribe", *command)
        row(name, f"{ours:.2f} s", f"import torch {torch:.2f} s", f"{ours / torch:.2f} of it")


def many_videos(videos, face_python):
    """Gives the baseline's frames per second."""
    printed = measure(face_python, HERE / "face_baseline.py", *videos).output
    frames, seconds = map(float, printed.splitlines()[-1].split())
    ours = min(measure("lipscribe", "transcribe", *videos).seconds for _ in range(2))
    row(
        f"transcribe {len(videos)} videos",
        f"{ours:.2f} s",
        f"detection {seconds:.1f} s",
        f"{seconds / ours:.1f}x",
    )
    heard = min(measure("lipscribe", "transcribe", "--sound", *videos).seconds for _ in range(2))
    row(
        "the same with --sound",
        f"{heard:.2f} s",
        f"without {ours:.2f} s",
        f"{heard / ours:.2f} of it",
    )
    return frames / seconds


def long_video(videos, scratch):
    inputs = [part for video in videos[:5] for part in ("-i", video)]
    enlarge = "concat=n=5,scale=1350:1080,pad=1920:1080:285:0,setsar=1"
    ffmpeg(
        *inputs,
        "-filter_complex",
        enlarge,
        "-an",
        "-preset",
        "veryfast",
        "-b:v",
        "4M",
        scratch / "15.mp4",
    )
    costs = {}
    for minutes in (1, 10):
        ffmpeg(
            "-stream_loop",
            4 * minutes - 1,
            "-i",
            scratch / "15.mp4",
            "-c",
            "copy",
            scratch / "long.mp4",
        )
        costs[minutes] = measure("lipscribe", "transcribe", scratch / "long.mp4")
    decoding = measure(sys.executable, "-c", DECODE, scratch / "long.mp4").seconds
    ours = costs[10]
    row(
        "ten minutes of 1080p",
        f"{ours.seconds:.1f} s",
        f"decoding {decoding:.1f} s",
        f"{ours.seconds / decoding:.2f} of it",
    )
    one = costs[1].megabytes
    row(
        "its memory",
        f"{ours.megabytes:.0f} MB",
        f"one minute {one:.0f} MB",
        f"{ours.megabytes / one:.2f} of it",
    )


def corpus_stages(videos, scratch, baseline_rate):
    """The stages whose work is the corpus, on a tenth of it, on all of it, and on ten more."""
    stages = ("prepare", "crop", "align", "extract_clips", "split", "train")
    costs = {}
    for count in ((len(videos) - 10) // 10, len(videos) - 10):
        project = scratch / f"project{count}"
        (project / "videos/s1").mkdir(parents=True)
        for video in videos[:count]:
            shutil.copy(video, project / "videos/s1")
        measure("lipscribe", "init", project, "--corpus", "grid", "--root", project / "videos")
        write_settings(Project.find(project), {"train.epochs": 1})
        costs[count] = {name: measure("lipscribe", "stage", name, cwd=project) for name in stages}
    rate = 75 * count / costs[count]["crop"].seconds
    row(
        "crop",
        f"{rate:.0f} frames/s",
        f"detection {baseline_rate:.0f} frames/s",
        f"{rate / baseline_rate:.1f}x",
    )
    for name in ("align", "crop", "train"):
        cells = [
            f"{n} videos: {1000 * c[name].seconds / n:.0f} ms each, {c[name].megabytes:.0f} MB"
            for n, c in costs.items()
        ]
        row(f"{name} at ten times the size", *reversed(cells), "")
    for video in videos[-10:]:
        shutil.copy(video, project / "videos/s1")
    seconds = sum(measure("lipscribe", "stage", name, cwd=project).seconds for name in stages[:3])
    reports = [read_json(project / f"reports/{name}.json") for name in ("align", "crop")]
    done = " and ".join(str(report["kept"] - report["reused"]) for report in reports)
    before = sum(costs[count][name].seconds for name in stages[:3])
    row(
        "ten more videos",
        f"{seconds:.1f} s",
        f"from nothing {before:.0f} s",
        f"{done} aligned and cropped",
    )


if __name__ == "__main__":
    arguments = enter_project(__doc__, face_python=Path(".venv-mediapipe/bin/python"))
    paths = [video.path for video in videos_of("test", "val", "train")]
    row("Path", "lipscribe", "Baseline", "Ratio")
    start_up(paths[0])
    baseline = many_videos(paths[:100], arguments.face_python)
    with TemporaryDirectory() as folder:
        long_video(paths, Path(folder))
        corpus_stages(paths, Path(folder), baseline)
