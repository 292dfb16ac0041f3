"""Studies on the synthetic demo, and the dashboard and notebooks that show them."""

import os
import shutil
import signal

import nbformat
import optuna
import pytest
from nbclient import NotebookClient

from helpers import (
    client,
    configure,
    opening,
    read,
    run,
    running,
    runs,
    settings_of,
    wait_for,
)
from lipscribe import LipscribeError, Project
from lipscribe.data.dataset import Dataset
from lipscribe.recipes.stcnn import training
from lipscribe.sweeps.figures import history_figure
from lipscribe.sweeps.study_file import read_study
from lipscribe.sweeps.sweep import adopt_best, run_sweep
from lipscribe.tracking.store import open_store

SMALL = {"train.epochs": 1, "train.width": 12, "train.height": 8}
SET_SMALL = ["--set", "train.epochs=4", "--set", "train.width=12", "--set", "train.height=8"]
SEARCH = ["lipscribe", "sweep", "experiments/sweep.yaml", *SET_SMALL]
RATES = """figure: search
prune: false
vary:
  train.learning_rate: {low: 0.00001, high: 0.03, log: true}"""


def trials(project):
    return [found for found in runs(project) if "mlflow.parentRunId" in found.data.tags]


def states(project):
    return [trial.data.tags.get("state") for trial in trials(project)]


def parents(project):
    return [found for found in runs(project) if "study" in found.data.tags]


def sweep(project, text, count=None, **overrides):
    (path := project / "experiments/mine.yaml").write_text(text)
    run_sweep(Project.find(project), path, count, overrides=SMALL | overrides)
    return path


def table(project, study):
    found = read(project / f"reports/studies/{study}/trials.json")
    return [dict(zip(found["columns"], row, strict=True)) for row in found["data"]]


def test_a_killed_search_resumes_with_each_trial_once_and_is_adopted(project):
    command = [*SEARCH, "--trials", "8", "--workers", "2"]
    with running(project, *command) as process:
        wait_for(lambda: {"complete", "running"} <= set(states(project)))
        os.kill(process.pid, signal.SIGKILL)
    finished = {t.info.run_id for t in trials(project) if t.data.tags.get("state") == "complete"}
    run(project, *command)
    assert finished <= {t.info.run_id for t in trials(project) if t.info.status == "FINISHED"}
    assert not runs(project, "attributes.status = 'RUNNING'")
    assert sorted(t.info.run_name[:8] for t in trials(project)) == [f"trial 0{n}" for n in range(8)]
    rows = table(project, "sweep")
    assert list(rows[0])[:3] == ["rank", "val/top1", "state"]
    assert [row["rank"] for row in rows] == list(range(1, 9))
    assert {row["state"] for row in rows} == set(states(project)) == {"complete", "pruned"}
    (winner,) = [t for t in trials(project) if "winner" in t.info.run_name]
    assert winner.info.run_name.startswith(f"trial 0{rows[0]['trial']}")
    assert all(len(t.data.params["decay"]) <= len("0.000123") for t in trials(project))
    curve = client(project).get_metric_history(winner.info.run_id, "val/top1")
    assert sorted(point.step for point in curve) == [1, 2, 3, 4]

    (parent,) = parents(project)
    assert "test/top1" in parent.data.metrics and parent.data.params["epochs"] == "4"
    assert "learning_rate" not in parent.data.params
    assert not any("test/top1" in trial.data.metrics for trial in trials(project))
    artifacts = {file.path for file in client(project).list_artifacts(parent.info.run_id)}
    assert {"history.png", "importance.png", "parallel_coordinates.png", "trials.json"} < artifacts

    run(project, "lipscribe", "adopt", "experiments/sweep.yaml")
    assert str(settings_of(project).train.learning_rate) == winner.data.params["learning_rate"]
    assert "# each clip is resampled" in (project / "params.yaml").read_text()


def test_the_dashboard_opens_on_the_trials_and_their_scores(project, chromium):
    sweep(project, "figure: curves\nvary: {train.learning_rate: [0.0456]}")
    sweep(project, "figure: curves\nvary: {train.learning_rate: [1e12, 0.0123, 0.00001]}")
    with opening(project, "dashboard") as (server, _):
        page = chromium().new_page(viewport={"width": 1280, "height": 720})
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(server.address)
        score = f"{parents(project)[0].data.metrics['val/top1']:.4f}"[:4]
        for text in ("trial 01 \u2605 winner", "trial 00 (failed)", "0.0123", "val/top1", score):
            found = page.get_by_text(text).first
            found.wait_for()
            box = found.bounding_box()
            assert box["x"] + box["width"] < 1280 and box["y"] < 720, text
        assert not page.get_by_text("0.0456").count()
    assert [request for request in requests if str(server.base_url) not in request] == []


def test_an_extended_search_keeps_each_winners_own_scores_and_the_users_words(project):
    configure(project, train__learning_rate=0.00001)
    sweep(project, RATES, 1)
    assert float(trials(project)[0].data.params["learning_rate"]) == 0.00001
    (parent,), mlflow = parents(project), client(project)
    mlflow.set_tag(
        parent.info.run_id,
        "mlflow.note.content",
        f"Mine. {parent.data.tags['mlflow.note.content']}",
    )
    mlflow.rename_experiment("0", "my name")
    for _ in range(2):
        sweep(project, RATES, 6)
    (parent,) = parents(project)
    note = parent.data.tags["mlflow.note.content"]
    assert note.startswith("Mine. ") and note.count("Best on validation") == 1
    assert (
        f"{parent.data.metrics['test/top1']:.1%}" in note and len(mlflow.search_experiments()) == 1
    )
    new, old = [
        m for m in mlflow.search_logged_models(["0"]) if m.source_run_id == parent.info.run_id
    ]
    assert new.name == old.name == "stcnn-study"
    scores = [[m.value for m in model.metrics if m.key == "test/top1"] for model in (new, old)]
    assert scores[0] == [parent.data.metrics["test/top1"]] != scores[1]
    assert len([trial for trial in trials(project) if "winner" in trial.info.run_name]) == 1


def test_a_study_that_is_killed_and_deleted_starts_afresh(project):
    with running(project, *SEARCH, "--set", "train.epochs=999"):
        wait_for(lambda: "running" in states(project))
    for found in parents(project) + trials(project):
        client(project).delete_run(found.info.run_id)
    open_store(Project.find(project))
    for _ in range(2):
        sweep(project, RATES, 1)
        (parent,), (trial,) = parents(project), trials(project)
        assert trial.data.tags["mlflow.parentRunId"] == parent.info.run_id
        for found in (parent, trial):
            client(project).delete_run(found.info.run_id)


def test_a_diverging_trial_fails_alone_and_a_changed_study_inherits_nothing(project):
    sweep(project, "figure: trend\nvary:\n  train.learning_rate: [1e12, 0.01]")
    path = sweep(project, "figure: curves\nvary:\n  train.learning_rate: [0.01]")
    assert states(project) == ["complete", "complete", "failed"]
    assert [parent.info.status for parent in parents(project)] == ["FINISHED"] * 2
    assert [file.name for file in project.glob("reports/studies/mine/*.png")] == ["curves.png"]
    configure(project, train__dropout=0.3)
    with pytest.raises(LipscribeError, match="have changed since"):
        adopt_best(Project.find(project), path, None, {})


def test_failed_trials_are_run_again_when_the_hardware_changes(project, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(LipscribeError, match="no trial finished"):
        patch.setattr(training, "fit", lambda *_: 1 / 0)
        sweep(project, RATES, 2)
    configure(project, hardware__precision="32-true")
    sweep(project, RATES, 2)
    assert states(project) == ["complete"] * 2 and len(parents(project)) == 1


def test_a_studys_identity_follows_its_code_language_and_starting_weights(project):
    (project / "start").mkdir()
    (project / "mine.py").touch()
    configure(project, reader__start_from="start", reader__network="mine.py:Mine")
    settings = settings_of(project)
    study = read_study(project / "experiments/reader.yaml", settings, {})
    data = Dataset.load(settings.project)
    seen = {study.identity(data), study.identity(data)}
    for file in ("mine.py", "language/phrases.txt", "start/weights.safetensors"):
        (project / file).write_text("changed = 1")
        seen.add(study.identity(data))
    assert len(seen) == 4


def test_the_history_draws_each_trial_at_its_own_number(project):
    study = read_study(project / "experiments/sweep.yaml", settings_of(project), {})
    found = [
        optuna.trial.create_trial(
            value=value, user_attrs={"slot": slot, "history": [{"val/top1": value}]}
        )
        for slot, value in ((0, 0.2), (3, 0.6), (4, 0.4))
    ]
    lines = {
        line.get_label(): line.get_xydata().tolist()
        for line in history_figure(study, found).axes[0].lines
    }
    assert lines["winner"] == [[3, 0.6]]


def test_each_kind_of_study_draws_its_figure_and_the_notebooks_run(project):
    for name, count, changes, figure in [
        ("per_speaker", None, SMALL, "speakers"),
        ("leave_one_out", None, SMALL, "bars"),
        ("train_size", 4, SMALL, "trend"),
        ("cross_validation", 2, SMALL, "bars"),
        ("reader", 1, {"reader.steps": 10}, "history"),
        ("paper", None, SMALL, "curves"),
    ]:
        run_sweep(
            Project.find(project), project / f"experiments/{name}.yaml", count, overrides=changes
        )
        assert (project / f"reports/studies/{name}/{figure}.png").exists()
    assert set(states(project)) == {"complete"}
    per_speaker = parents(project)[-1].data
    assert {"own/face1/top1", "pooled/face1/top5"} < set(per_speaker.metrics)
    note = per_speaker.tags["mlflow.note.content"]
    assert "test videos" in note and "face1 (videos: 2)" in note and "Best" not in note
    assert [row["test/videos"] for row in table(project, "leave_one_out")] == [18] * 4
    for path in sorted((project / "notebooks").glob("*.ipynb")):
        notebook = NotebookClient(
            nbformat.read(path, 4), resources={"metadata": {"path": path.parent}}
        )
        assert notebook.execute().cells[-1].outputs


def test_speakers_who_are_split_apart_cannot_be_compared(project):
    configure(project, split__by="speaker")
    run(project, "lipscribe", "stage", "split")
    with pytest.raises(LipscribeError, match="no speaker has videos to train, validate and test"):
        run_sweep(Project.find(project), project / "experiments/per_speaker.yaml")


def test_two_projects_in_one_process_keep_their_runs_apart(trained, project, tmp_path):
    other = shutil.copytree(trained, tmp_path / "other")
    for folder, count in ((project, 1), (other, 2), (project, 1)):
        sweep(folder, RATES, count)
    assert [len(trials(folder)) for folder in (project, other)] == [1, 2]


@pytest.mark.parametrize("command", [["sweep", "experiments/sweep.yaml"], ["dashboard"]])
def test_outside_a_project_the_remedy_is_given(tmp_path, command):
    assert "project folder" in run(tmp_path, "lipscribe", *command, fails=True).stderr
