"""Studies on the synthetic demo, and the dashboard and notebooks that show them."""

import os
import signal

import nbformat
import pytest
from nbclient import NotebookClient

from helpers import ROOT, client, read, run, running, runs, serving, wait_for
from lipscribe.settings import load_settings

SMALL = ["--set", "train.epochs=3", "--set", "train.width=12", "--set", "train.height=8"]
SEARCH = ["lipscribe", "sweep", "experiments/sweep.yaml", *SMALL]


def trials(project):
    return [found for found in runs(project) if "mlflow.parentRunId" in found.data.tags]


def states(project):
    return [trial.data.tags.get("state") for trial in trials(project)]


def parents(project):
    return [found for found in runs(project) if "study" in found.data.tags]


def test_a_killed_search_resumes_and_its_winner_is_adopted_and_shown(project, chromium):
    command = [*SEARCH, "--trials", "8", "--workers", "2"]
    with running(project, *command) as process:
        wait_for(lambda: "complete" in states(project))
        os.kill(process.pid, signal.SIGKILL)
    finished = {t.info.run_id for t in trials(project) if t.data.tags.get("state") == "complete"}
    run(project, *command)
    assert finished <= {t.info.run_id for t in trials(project) if t.info.status == "FINISHED"}
    assert not runs(project, "attributes.status = 'RUNNING'")
    rows = read(project / "reports/studies/sweep/trials.json")["data"]
    assert [row[0] for row in rows] == list(range(8))
    assert {row[1] for row in rows} == {"complete", "pruned"}
    assert all(
        t.info.run_name.endswith("(pruned)") for t in trials(project) if t.info.status == "KILLED"
    )

    (parent,) = parents(project)
    assert "test/top1" in parent.data.metrics
    assert not any("test/top1" in trial.data.metrics for trial in trials(project))
    artifacts = {file.path for file in client(project).list_artifacts(parent.info.run_id)}
    assert {"history.png", "importance.png", "parallel_coordinates.png", "trials.json"} < artifacts

    run(project, "lipscribe", "adopt", "experiments/sweep.yaml", *SMALL)
    adopted = load_settings(project / "params.yaml").train
    assert str(adopted.learning_rate) == parent.data.tags["best.train.learning_rate"]
    assert "# each clip is resampled" in (project / "params.yaml").read_text()

    with serving(project, "lipscribe", "dashboard", "--no-browser") as url:
        page = chromium().new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(url)
        page.get_by_text("sweep on demo (synthetic)").first.wait_for()
    assert [request for request in requests if url not in request] == []


def test_a_diverging_trial_fails_alone_and_a_changed_space_starts_afresh(project):
    study = project / "experiments/rates.yaml"
    for rates in ("[1e12, 0.01]", "[0.01]"):
        study.write_text(f"figure: curves\nvary:\n  train.learning_rate: {rates}")
        run(project, "lipscribe", "sweep", study, *SMALL)
    assert states(project) == ["complete", "complete", "failed"]
    assert [parent.info.status for parent in parents(project)] == ["FINISHED"] * 2


def test_each_kind_of_study_draws_its_figure_and_the_notebooks_run(project, monkeypatch):
    from lipscribe.tracking.sweep import run_sweep

    monkeypatch.chdir(project)
    small = {"train.epochs": 1, "train.width": 12, "train.height": 8}
    for name, count, changes, figure in [
        ("per_speaker", None, small, "speakers"),
        ("train_size", 4, small, "trend"),
        ("cross_validation", 2, small, "bars"),
        ("reader", 1, {"reader.steps": 10}, "history"),
        ("paper", None, small, "curves"),
    ]:
        run_sweep(project / f"experiments/{name}.yaml", count, 1, None, changes)
        assert (project / f"reports/studies/{name}/{figure}.png").exists()
    assert set(states(project)) == {"complete"}
    assert {"own/face1/top1", "pooled/face1/top5"} < set(parents(project)[-1].data.metrics)
    for path in sorted((ROOT / "notebooks").glob("*.ipynb")):
        notebook = NotebookClient(nbformat.read(path, 4), resources={"metadata": {"path": project}})
        assert notebook.execute().cells[-1].outputs


@pytest.mark.parametrize("command", [["sweep", "experiments/sweep.yaml"], ["dashboard"]])
def test_outside_a_project_the_remedy_is_given(tmp_path, command):
    assert "project folder" in run(tmp_path, "lipscribe", *command, fails=True).stderr
