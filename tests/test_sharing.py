"""The manual's steps with DVC lose nothing, and send no face or voice unless told to."""

import shutil

import pytest

from helpers import ROOT, client, code_in, commit, read, run, runs, stages_run
from lipscribe import Reader
from lipscribe.files import digest
from lipscribe.project.init import init_project
from lipscribe.project.upgrade import FORMAT

MANUAL = (ROOT / "docs/pipeline.md").read_text()


def follow(folder, containing, **replacements):
    (steps,) = [code for code in code_in(MANUAL, "sh") if containing in code]
    for old, new in replacements.items():
        steps = steps.replace(old, str(new))
    return run(folder, "bash", "-ec", steps)


def contents_under(folder):
    return {digest(file) for file in folder.rglob("*") if file.is_file()}


@pytest.mark.slow
def test_experiments_spare_the_users_files_and_later_runs(project, examples):
    model = project / "models/reader"
    added = [model / "notes.txt", project / "models/stcnn/notes.txt", project / "recordings/me/a"]
    added += [project / "reports" / name for name in ("figures/a.png", "plots/a.json", "a.md")]
    commit(project)
    for file in (*added, model / "README.md"):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("mine")
    for folder in ("mlruns", "recordings"):
        assert ".dvcignore" in run(project, "dvc", "add", folder, fails=True).output
    run(project, "dvc", "exp", "run", "--name", "light", "-S", "+language.weight=0.5")
    (model / "dictionary.txt").write_text(edited := "# mine\n")
    heavy = ["-S", "language.weight=2", "-S", "train.epochs=1"]
    run(project, "dvc", "exp", "run", "--name", "heavy", *heavy)
    assert "data/" not in run(project, "git", "log", "--all", "--name-only").stdout
    later = len(runs(project))
    run(project, "dvc", "plots", "diff", "light", "heavy")

    run(project, "dvc", "exp", "apply", "light")
    assert Reader.load(model).info.language_weight == 0.5
    assert [file.read_text() for file in added] == ["mine"] * len(added)
    assert sorted(f.read_text() for f in project.glob("backups/*/*/*/*")) == [edited, "mine"]
    assert len(runs(project)) == later
    assert set(stages_run(run(project, "dvc", "repro"))) <= {"evaluate"}
    latest = client(project).search_logged_models(["0"], "name = 'reader'")[0]
    assert latest.params["language.weight"] == "0.5"


def test_a_remote_gets_faces_voices_and_runs_only_by_choice(project, examples, tmp_path):
    remote, clone = tmp_path / "remote", tmp_path / "clone"
    personal = {digest(file) for file in project.glob("data/[cs]*s/*") if "clips" not in file.parts}
    personal |= contents_under(project / "reports/figures")
    follow(project, "dvc remote add", FOLDER=remote)
    assert len(personal) > 8 and personal.isdisjoint(contents_under(remote))
    run(tmp_path, "git", "clone", project, clone)
    run(clone, "dvc", "pull")
    assert (
        run(clone, "lipscribe", "transcribe", examples[0].video).stdout == f"{examples[0].text}\n"
    )
    assert read(clone / "reports/metrics.json") == read(project / "reports/metrics.json")

    pipeline = project / "dvc.yaml"
    pipeline.write_text(pipeline.read_text().replace("voices {cache: false", "voices {cache: true"))
    run(project, "dvc", "repro")
    follow(project, "tar -c")
    assert digest(project / "data/crops/frames.u8") in contents_under(remote)
    before = len(runs(project))
    run(clone, "git", "pull")
    shutil.rmtree(project)
    follow(clone, "tar -x")
    short = ["--trials", "1", "--set", "train.epochs=1"]
    run(clone, "lipscribe", "sweep", "experiments/frames.yaml", *short)
    assert len(runs(clone)) == before + 2
    assert all(found.info.artifact_uri.startswith(clone.as_uri()) for found in runs(clone))


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_phrase_list_that_an_experiment_replaces_is_backed_up_once(tmp_path, is_committed):
    init_project(tmp_path)
    stage = {"cmd": "lipscribe stage fingerprint", "deps": ["language"]}
    (tmp_path / "dvc.yaml").write_text(f"vars:\n  - format: {FORMAT}\nstages:\n  only: {stage}")
    commit(tmp_path)
    (listed := tmp_path / "language/phrases.txt").write_text("then")
    if is_committed:
        commit(tmp_path)
    run(tmp_path, "dvc", "exp", "run", "--name", "then")
    listed.write_text("now")
    run(tmp_path, "dvc", "exp", "apply", "then")
    told = [run(tmp_path, "lipscribe", "stage", "fingerprint").stderr for _ in range(2)]
    assert listed.read_text() == "then" and "backups" in told[0] and told[1] == ""
    assert [file.read_text() for file in tmp_path.glob("backups/*/language/*")] == ["now"]
