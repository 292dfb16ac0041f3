"""The wheel, installed outside the checkout. Its dependencies are borrowed, to save minutes."""

import os
import sys
import sysconfig
from pathlib import Path

import pytest

from helpers import ROOT, configure, read, run
from lipscribe import __version__


@pytest.mark.slow
def test_the_wheel_inits_trains_sweeps_and_transcribes(tmp_path):
    run(tmp_path, sys.executable, "-m", "build", "--outdir", "dist", ROOT)
    run(tmp_path, sys.executable, "-m", "venv", "--without-pip", "env")
    python = tmp_path / "env/bin/python"
    run(
        tmp_path,
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        *tmp_path.glob("dist/*.whl"),
    )
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    path = {"PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}"}
    project = tmp_path / "project"
    run(tmp_path, "lipscribe", "init", project, **path)
    assert (packages / "lipscribe/studio/page/index.html").exists()
    assert (project / "notebooks/read_sweeps.ipynb").exists()
    assert run(project, "lipscribe", "--version", **path).stdout == f"lipscribe {__version__}\n"
    configure(project, corpus__demo_videos=16, train__epochs=1, reader__steps=10)
    output = run(project, python, "-m", "dvc", "repro", **path).output
    assert "can read almost nothing" in output and "Try `lipscribe transcribe" not in output
    assert read(project / "reports/metrics.json")["videos"]["train"] == 8
    run(
        project,
        "lipscribe",
        "sweep",
        "experiments/sweep.yaml",
        "--trials",
        "1",
        "--set",
        "train.epochs=1",
        **path,
    )
    video = "data/fetched/demo/face1/00000.mp4"
    assert (
        video in run(project, "lipscribe", "transcribe", video, "--format", "json", **path).stdout
    )


def test_the_newest_python_and_libraries_read_a_video_and_run_stages(tmp_path, reader, examples):
    if not (programs := os.environ.get("LIPSCRIBE_TEST_NEWEST")):
        pytest.skip(
            "LIPSCRIBE_TEST_NEWEST names no environment; `make .venv-newest/installed` makes one"
        )
    lipscribe = Path(programs, "bin/lipscribe")
    found = run(tmp_path, lipscribe, "transcribe", examples[0].video, "--model", reader.folder)
    assert found.stdout.strip() == examples[0].text
    run(tmp_path, lipscribe, "init", ".")
    configure(tmp_path, corpus__demo_videos=16)
    path = f"{lipscribe.parent}{os.pathsep}{os.environ['PATH']}"
    run(tmp_path, lipscribe.with_name("dvc"), "repro", "split", PATH=path)
    assert len(read(tmp_path / "data/split.json")["train"]) == 8
