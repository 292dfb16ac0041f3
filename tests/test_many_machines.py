"""Sharing work, for real, on loopback."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from unittest import mock
from uuid import uuid4

import mlflow
import pytest

from helpers import configure, read, run, runs, serving, settings_of
from lipscribe.data.dataset import Dataset
from lipscribe.reading.model_folder import WEIGHTS
from lipscribe.recipes.stcnn import scoring, training
from lipscribe.tracking.runs import tracked
from lipscribe.tracking.store import open_store
from lipscribe.training.weights import load_weights

POSTGRES = os.environ.get("LIPSCRIBE_TEST_POSTGRES")


@pytest.mark.skipif(not POSTGRES, reason="LIPSCRIBE_TEST_POSTGRES names no PostgreSQL server")
def test_two_hosts_share_a_study_and_a_server_and_leak_no_password(project, tmp_path):
    study = f"experiments/study{uuid4().hex}.yaml"
    (project / study).write_text(
        "figure: bars\nset: {train.epochs: 4}\nvary: {train.seed: [0, 1, 2, 3, 4, 5]}"
    )
    hosts = [project, shutil.copytree(project, tmp_path / "other host", symlinks=True)]
    server = ["mlflow", "server", "--workers", "1", "--host", "127.0.0.1"]
    (tmp_path / "server").mkdir()
    with serving(tmp_path / "server", *server, MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false") as url:
        remote = mlflow.MlflowClient(url)
        experiment = remote.create_experiment("lipscribe")
        secret = url.replace("//", "//user:second-secret@")

        def work(host):
            command = ["lipscribe", "sweep", study, "--storage", POSTGRES]
            return run(host, *command, MLFLOW_TRACKING_URI=secret).output

        with ThreadPoolExecutor() as pool:
            outputs = list(pool.map(work, hosts))
        found = remote.search_runs([experiment])
    children = [r for r in found if "mlflow.parentRunId" in r.data.tags]
    assert sorted(r.data.params["seed"] for r in children) == list("012345")
    assert len({r.data.tags["mlflow.parentRunId"] for r in children}) == 1 == len(found) - 6
    assert {r.info.status for r in found} == {"FINISHED"}
    wrong = POSTGRES.replace("@", "wrong@")
    outputs.append(run(project, "lipscribe", "sweep", study, "--storage", wrong, fails=True).output)
    for password in ("second-secret", POSTGRES.split(":")[2].split("@")[0]):
        assert password not in repr((outputs, found))


def test_a_worker_that_loses_the_race_to_log_a_data_set_goes_on(defaults, monkeypatch):
    store = open_store(defaults.project)
    beaten = mlflow.MlflowException("UNIQUE constraint failed: datasets.name")
    beaten_once = mock.Mock(wraps=store.client.log_inputs, side_effect=[beaten, mock.DEFAULT])
    monkeypatch.setattr(store.client, "log_inputs", beaten_once)
    with tracked(store, "late") as late:
        late.log_dataset("grid", "abc")
    (logged,) = store.client.get_run(late.id).inputs.dataset_inputs
    assert logged.dataset.name == "grid"


@pytest.mark.slow
def test_two_ranks_report_what_one_process_finds_with_the_same_weights(project):
    configure(
        project, hardware__accelerator="cpu", hardware__devices=2, hardware__precision="32-true"
    )
    configure(project, train__epochs=1, train__batch_size=33, reader__steps=4)
    before = len(runs(project))
    for stage in ("train", "train_reader"):
        run(project, "lipscribe", "stage", stage, GLOO_SOCKET_IFNAME="lo")
    assert len(runs(project)) == before + 2
    settings = settings_of(project)
    data = Dataset.load(settings.project)
    network = load_weights(training.build(data, settings), project / "models/stcnn" / WEIGHTS)
    reported = read(project / "models/stcnn/history.json")[-1]
    found = scoring.score(network, data, settings, {"val"})
    for name in ("val/top1", "val/top3", "val/top5"):
        assert reported[name] == pytest.approx(found[name], abs=1e-9)


def test_data_models_and_runs_reach_a_clone_through_a_remote(project, examples, tmp_path):
    run(project, "dvc", "remote", "add", "--default", "shared", tmp_path / "remote")
    run(project, "dvc", "add", "mlruns")
    run(project, "dvc", "push")
    run(project, "git", "add", "--all")
    run(
        project,
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
        "commit",
        "-m",
        "run",
    )
    run(tmp_path, "git", "clone", project, "clone")
    clone = tmp_path / "clone"
    shutil.rmtree(project)
    run(clone, "dvc", "pull")
    assert (
        run(clone, "lipscribe", "transcribe", examples[0].video).stdout.strip() == examples[0].text
    )
    run(
        clone,
        "lipscribe",
        "sweep",
        "experiments/frames.yaml",
        "--trials",
        "1",
        "--set",
        "train.epochs=1",
    )
    assert len(runs(clone)) == 6
    assert all(found.info.artifact_uri.startswith(clone.as_uri()) for found in runs(clone))
