"""The wheel, installed outside the checkout. Its dependencies are borrowed, to save minutes."""

import os
import sys
import sysconfig

from helpers import ROOT, configure, read, run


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
    assert (project / "pipeline/lipscribe").resolve().is_relative_to(packages)
    assert (project / "pipeline/lipscribe/studio/page/index.html").exists()
    configure(project, corpus__demo_videos=16, train__epochs=1, reader__steps=10)
    run(project, python, "-m", "dvc", "repro", **path)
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
