"""Projects that were made by each release open whole."""

import json
import os
import shutil

import pytest

from helpers import commit, configure, read, release, run, runs, settings_of
from lipscribe import Reader, layout
from lipscribe.files import digest
from lipscribe.project.init import init_project
from lipscribe.provenance import read_trained_on

FIRST_RELEASE, THIRD_RELEASE = "132cd7f", "071feca"


def test_a_project_from_before_the_listener_gets_its_stages_and_keeps_its_settings(tmp_path):
    init_project(tmp_path)
    current, params = (tmp_path / "dvc.yaml").read_text(), (tmp_path / "params.yaml").read_text()
    (tmp_path / "dvc.yaml").write_text("vars:\n  - format: 2\n")
    assert init_project(tmp_path).old_pipeline.read_text().endswith("format: 2\n")
    assert (tmp_path / "dvc.yaml").read_text() == current
    assert (tmp_path / "params.yaml").read_text() == params


@pytest.mark.slow
def test_a_project_of_the_first_release_is_upgraded_whole(tmp_path, examples):
    old, project = release(FIRST_RELEASE, tmp_path / "code"), tmp_path / "project"
    decode = tmp_path / "code/pipeline/lipscribe/video/decode.py"  # It was written for PyAV 18.
    decode.write_text(decode.read_text().replace(', metadata_errors="ignore"', ""))
    run(tmp_path, "lipscribe", "init", project, **old)
    configure(project, corpus__demo_videos=32, train__epochs=1, train__filters=2)
    configure(project, reader__steps=120, reader__channels=8, reader__hidden=64, reader__members=1)
    run(project, "dvc", "repro", **old)
    run(
        project,
        "lipscribe",
        "sweep",
        "experiments/frames.yaml",
        "--trials",
        "1",
        "--set",
        "train.epochs=1",
        **old,
    )
    videos = sorted(project.glob("data/fetched/demo/*/*.mp4"))[:3]
    texts = [
        json.loads(line)["text"]
        for line in run(
            project, "lipscribe", "transcribe", *videos, "--format", "json", **old
        ).stdout.splitlines()
    ]
    assert all(texts)
    (project / "dvc.yaml").write_text(edited := (project / "dvc.yaml").read_text() + "# mine\n")
    # As when the package is upgraded where it lies.
    (project / "pipeline/lipscribe").unlink()
    (project / "pipeline/lipscribe").symlink_to(layout.PACKAGE)
    stored = [project / name for name in ("data", "models", "reports", "mlruns")]
    before, old_runs = digest(*stored), {found.info.run_id for found in runs(project)}

    assert "Run `lipscribe init .`" in run(project, "dvc", "repro", fails=True).output
    assert digest(*stored) == before
    run(project, "lipscribe", "init", ".")
    assert [path.read_text() for path in project.glob("backups/*/dvc.yaml")] == [edited]
    assert "# each clip is resampled" in (project / "params.yaml").read_text()
    assert (settings_of(project).reader.steps, settings_of(project).reader.start_from) == (
        120,
        None,
    )
    assert not os.path.lexists(project / "pipeline")
    assert [
        Reader.load(project / "models/reader").transcribe(video).text for video in videos
    ] == texts
    assert len(read_trained_on(project / "models/reader")) == len(
        read(project / "data/split.json")["train"]
    )

    shutil.copytree(project / "models/reader", project / "models/first")
    configure(project, reader__start_from="models/first", reader__steps=10)
    run(project, "dvc", "repro")
    assert old_runs < {found.info.run_id for found in runs(project)}
    assert (project / "reports/studies/frames/trend.png").exists()
    (kept,) = project.glob("backups/*/models/reader/reader.onnx")
    assert digest(kept) == digest(project / "models/first/reader.onnx")


@pytest.mark.slow
def test_a_shared_project_of_the_third_release_loses_nothing_to_dvc(tmp_path):
    old, project = release(THIRD_RELEASE, tmp_path / "code"), tmp_path / "project"
    run(tmp_path, "lipscribe", "init", project, **old)
    configure(project, corpus__demo_videos=16, train__epochs=1, reader__steps=10, listener__steps=5)
    kept = [project / name for name in ("models/reader/notes.txt", "recordings/me/a.txt")]
    for file in kept:
        file.parent.mkdir(parents=True)
        file.write_text("mine")
    run(project, "dvc", "repro", **old)
    run(project, "dvc", "add", "mlruns", "recordings")
    run(project, "dvc", "checkout", "--relink")
    commit(project)
    before = digest(project / "models/reader"), len(runs(project))

    assert "mlruns.dvc is moved" in run(project, "lipscribe", "init", ".").stdout
    run(project, "dvc", "checkout", "--force", "--allow-missing")
    assert (digest(project / "models/reader"), len(runs(project))) == before
    assert Reader.load(project / "models/reader").can_listen
    run(project, "dvc", "exp", "run")
    assert [file.read_text() for file in kept] == ["mine", "mine"]
    assert len(runs(project)) == 2 * before[1]
    assert not list(project.glob("backups/*/models"))
