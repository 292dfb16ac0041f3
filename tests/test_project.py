"""Project folders: making one, what reruns in it, experiments with DVC, and upgrading one."""

import json
import os
import shutil
import subprocess

import pytest

from helpers import ROOT, configure, read, run, runs, settings_of, stages_run
from lipscribe import LipscribeError, Reader, layout
from lipscribe.project.init import init_project
from lipscribe.provenance import read_trained_on
from lipscribe.settings import read_yaml
from lipscribe.stages import fingerprint
from lipscribe.storage.files import digest

FIRST_RELEASE = "132cd7f"


def test_init_never_overwrites(tmp_path):
    (tmp_path / "params.yaml").write_text("train: {epochs: 7}")
    assert "params.yaml" in run(tmp_path, "lipscribe", "init", ".").stdout
    assert (tmp_path / "params.yaml").read_text() == "train: {epochs: 7}"
    assert (tmp_path / "dvc.yaml").read_text() == (ROOT / "dvc.yaml").read_text()
    with pytest.raises(LipscribeError, match="another corpus"):
        init_project(tmp_path, "grid")


def test_init_keeps_the_pipeline_off_the_users_files(tmp_path):
    (tmp_path / "data/clips").mkdir(parents=True)
    with pytest.raises(LipscribeError, match="overlaps"):
        init_project(tmp_path, "folder", tmp_path / "data/clips")
    with pytest.raises(LipscribeError, match="writes there"):
        init_project(tmp_path)


def fingerprints(project):
    return {path.stem: path.read_text() for path in (project / layout.FINGERPRINTS).iterdir()}


def changed(before, after):
    return {stage for stage in before if before[stage] != after[stage]}


def test_a_setting_or_an_input_touches_its_own_stages_alone(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "videos").mkdir()
    (tmp_path / "videos/ann").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/round").symlink_to(tmp_path / "videos")
    init_project(project := tmp_path / "project", None, tmp_path / "videos")

    def touched(change):
        fingerprint.run(settings_of(project))
        before = fingerprints(project)
        change()
        fingerprint.run(settings_of(project))
        return changed(before, fingerprints(project))

    assert touched(lambda: configure(project, train__learning_rate=1e-3)) == {"train", "evaluate"}
    assert touched(lambda: configure(project, language__weight=2)) == {"package"}
    assert touched(lambda: configure(project, hardware__workers=2, reader__ctc_weight=0.3)) == set()
    assert touched((tmp_path / "elsewhere/a.txt").touch) == {"prepare"}
    assert touched((project / "language/phrases.txt").touch) == {"package"}
    stages = read_yaml(project / "dvc.yaml")["stages"]
    assert set(fingerprints(project)) == set(stages) - {"fingerprint"}
    assert all(
        f"data/fingerprints/{name}.json" in stages[name]["deps"] for name in fingerprints(project)
    )


def test_code_touches_the_stages_that_run_it_alone(tmp_path):
    code = shutil.copytree(layout.PACKAGE, tmp_path / "code/lipscribe")
    init_project(project := tmp_path / "project")

    def taken():
        run(project, "lipscribe", "stage", "fingerprint", PYTHONPATH=str(code.parent))
        return fingerprints(project)

    before = taken()
    for file, stages in {
        "language/beam.py": {"package", "evaluate"},
        "recipes/reader/settings.py": set(),
        "recipes/stcnn/network.py": {"train"},
        "phonetics/alignment.py": {"align"},
        "corpora/demo_face.py": {"fetch", "prepare"},
    }.items():
        (code / file).write_text((code / file).read_text() + "# changed\n")
        assert changed(before, before := taken()) == stages, file


@pytest.mark.slow
def test_an_experiment_in_a_copy_keeps_its_runs_and_shows_few_columns(project):
    before = len(runs(project))
    author = {
        f"GIT_{who}_{key}": "a@b.c" for who in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")
    }
    result = run(project, "dvc", "exp", "run", "--temp", "-S", "train.epochs=1", **author)
    assert "train" in stages_run(result) and "train_reader" not in stages_run(result)
    assert [found.data.params["epochs"] for found in runs(project)[:-before]] == ["1", "1"]
    assert len(run(project, "dvc", "exp", "show", "--csv").stdout.splitlines()[0].split(",")) < 70
    assert "top3" in run(project, "dvc", "exp", "show", "--csv", "--only-changed").stdout


def test_a_project_from_before_the_listener_gets_its_stages_and_keeps_its_settings(tmp_path):
    init_project(tmp_path)
    current, params = (tmp_path / "dvc.yaml").read_text(), (tmp_path / "params.yaml").read_text()
    (tmp_path / "dvc.yaml").write_text("vars:\n  - format: 2\n")
    assert init_project(tmp_path).old_pipeline.read_text().endswith("format: 2\n")
    assert (tmp_path / "dvc.yaml").read_text() == current
    assert (tmp_path / "params.yaml").read_text() == params


@pytest.mark.slow
def test_a_project_of_the_first_release_is_upgraded_whole(tmp_path, examples):
    (code := tmp_path / "code").mkdir()
    packed = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=ROOT, capture_output=True)
    if packed.returncode:
        pytest.skip("the history of the repository is not here")
    subprocess.run(["tar", "-x"], cwd=code, input=packed.stdout, check=True)
    old, project = {"PYTHONPATH": str(code / "pipeline")}, tmp_path / "project"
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
    assert [path.read_text() for path in project.glob("dvc-before*.yaml")] == [edited]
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
