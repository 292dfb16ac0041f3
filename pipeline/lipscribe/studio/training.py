"""The whole pipeline, run beside the studio."""

import os
import re
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from lipscribe.layout import Project
from lipscribe.project.init import init_project
from lipscribe.project.upgrade import FORMAT, project_format

_UNUSABLE = "Too many takes cannot be used. Full training needs English words, and a face in view."
# What each stage is called on the page, the share of the time before it, and why it may fail.
_STAGES = {
    "prepare": ("Looking at your takes", 0.0, _UNUSABLE),
    "crop": ("Finding your lips", 0.02, _UNUSABLE),
    "align": ("Looking at your takes", 0.07, _UNUSABLE),
    "split": ("Setting takes aside", 0.1, "There are too few takes. Record more of each phrase."),
    "train": ("Learning the shapes of your lips", 0.12, ""),
    "train_reader": ("Learning your phrases", 0.25, ""),
    "train_listener": ("Learning your voice", 0.8, ""),
    "package": ("Checking what it has learnt", 0.9, ""),
    "evaluate": ("Writing a report", 0.95, ""),
}
_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)


class Training:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._process: psutil.Popen | None = None
        self._stage, self._share, self._ending = "prepare", 0.0, ""

    def status(self) -> dict[str, Any]:
        label = _STAGES[self._stage][0] if self._process else self._ending
        return {"running": bool(self._process), "share": self._share, "label": label}

    def start(self) -> None:
        if self._process:
            return
        if project_format(self._project) < FORMAT:
            init_project(self._project.root)
        self._stage, self._share, self._ending = "prepare", 0.0, ""
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
        self._process = process = psutil.Popen(
            [sys.executable, "-m", "dvc", "repro"],
            cwd=self._project.root,
            env=os.environ | {"PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        process.nice(_LOW_PRIORITY)  # Live reading comes first.
        threading.Thread(target=self._watch, args=[process], daemon=True).start()

    def cancel(self) -> None:
        if process := self._process:
            self._ending = "Training was stopped. It goes on from here if you start it again."
            with suppress(psutil.NoSuchProcess):
                for running in [process, *process.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        running.kill()

    def _watch(self, process: psutil.Popen) -> None:
        for line in process.stdout:
            if (stage := re.match(r"Running stage '(\w+)'", line)) and stage[1] in _STAGES:
                self._stage, self._share = stage[1], _STAGES[stage[1]][1]
            elif done := re.search(r"(\d+)%\|", line):
                start = _STAGES[self._stage][1]
                end = min([1.0, *(share for _, share, _ in _STAGES.values() if share > start)])
                self._share = max(self._share, start + (end - start) * int(done[1]) / 100)
            elif line.strip():
                print(line, end="", flush=True)
        failure = _STAGES[self._stage][2] or "The window that started the studio says why."
        self._ending = self._ending or (
            f"Training could not finish. {failure}" if process.wait() else "Training is done."
        )
        process.wait()
        self._process = None
