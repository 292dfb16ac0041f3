"""What the benchmarks share. Each runs in a project folder that has been through `dvc repro`."""

import argparse
import os
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from lipscribe import Project, layout
from lipscribe.corpora.catalogue import corpus_folder
from lipscribe.corpora.manifest import read_manifest
from lipscribe.files import read_json, read_jsonl
from lipscribe.params import load_settings
from lipscribe.phonetics.spans import Span, with_spans


class Video(NamedTuple):
    path: Path
    words: list[str]
    word_times: list[Span]


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def enter_project(description: str, **options: object) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("project", type=Path)
    for name, default in options.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=type(default), default=default)
    arguments = parser.parse_args()
    for name, value in vars(arguments).items():
        if isinstance(value, Path):
            setattr(arguments, name, value.absolute())
    os.chdir(arguments.project)
    return arguments


def videos_of(*parts: str, speaker: str = "s1") -> list[Video]:
    root, split = corpus_folder(load_settings(Project.find())), read_json(layout.SPLIT)
    found = {r.id: r for r in read_manifest(layout.MANIFEST) if r.speaker == speaker}
    names = [name for part in parts for name in split[part] if name in found]
    times = {row["id"]: with_spans(row)["word_times"] for row in read_jsonl(layout.ALIGNMENTS)}
    return [Video(root / found[name].video, found[name].words, times[name]) for name in names]


def measure(*command: object, cwd: Path | None = None) -> Cost:
    """Wall time, and the peak memory of the largest process."""
    started = time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(list(map(str, command)), cwd=cwd, text=True, **pipes) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command[:3]} failed:\n{output[-2000:]}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024, output)


def ffmpeg(*arguments: object) -> None:
    measure("ffmpeg", "-v", "error", "-nostdin", "-y", *arguments)


def described(errors) -> str:
    low, high = errors.totals()["wer_interval"]
    return f"{errors.rate:.1%} ({100 * low:.1f} to {100 * high:.1f})"


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
