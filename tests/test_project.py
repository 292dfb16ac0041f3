"""Project folders: making one, what reruns in it, and experiments with DVC."""

import shutil

import pytest

from helpers import ROOT, client, configure, run, runs, settings_of, stages_run
from lipscribe import LipscribeError, Reader, layout
from lipscribe.project.init import init_project
from lipscribe.settings import read_yaml
from lipscribe.stages import fingerprint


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
    assert touched(lambda: configure(project, withholding__false_words=0.01)) == {"package"}
    (project / "musan").mkdir()
    configure(project, listener__noise="musan")
    assert touched((project / "musan/a.wav").touch) == {"train_listener"}
    assert touched(lambda: configure(project, hardware__workers=2, reader__ctc_weight=0.3)) == set()
    assert touched((tmp_path / "elsewhere/a.txt").touch) == {"prepare"}
    assert touched((project / "language/phrases.txt").touch) == {"package"}
    listed = project / "language/phrases.txt"
    assert touched(lambda: listed.rename(listed.with_name("text.txt"))) == {"package"}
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
        "recipes/reader/settings.py": {
            "train_reader",
            "train_listener",
            "package",
            "evaluate",
        },
        "recipes/stcnn/network.py": {"train"},
        "phonetics/alignment.py": {"align"},
        "corpora/demo_face.py": {"fetch", "prepare"},
    }.items():
        (code / file).write_text((code / file).read_text() + "# changed\n")
        assert changed(before, before := taken()) == stages, file
    for file in (*code.rglob("*.py"), *project.glob("language/*"), project / "params.yaml"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert taken() == before


def test_one_stage_alone_sees_a_new_phrase_list_and_leaves_nothing_stale(project, examples):
    (project / "language/phrases.txt").write_text(examples[0].text)
    configure(project, language__weight=2)
    assert stages_run(run(project, "dvc", "repro", "--single-item", "package")) == ["package"]
    assert Reader.load(project / "models/reader").search.kind == "phrases"
    configure(project, language__weight=1)
    run(project, "dvc", "repro", "package")
    assert Reader.load(project / "models/reader").info.language_weight == 1


@pytest.mark.slow
def test_an_experiment_in_a_copy_keeps_its_runs_and_shows_few_columns(project):
    before = len(runs(project))
    (project / "language/phrases.txt").write_text("not yet in git")
    result = run(project, "dvc", "exp", "run", "--temp", "-S", "train.epochs=1")
    assert {"train", "package"} < set(stages_run(result)) and "train_reader" not in stages_run(
        result
    )
    assert [found.data.params["epochs"] for found in runs(project)[:-before]] == ["1", "1"]
    names = [model.name for model in client(project).search_logged_models(["0"])]
    assert names.count("reader") == names.count("reader-experiment") == 1
    assert len(run(project, "dvc", "exp", "show", "--csv").stdout.splitlines()[0].split(",")) <= 70
    assert "top3" in run(project, "dvc", "exp", "show", "--csv", "--only-changed").stdout
