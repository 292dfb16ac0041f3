"""Sharing work, for real, on loopback."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from unittest import mock
from uuid import uuid4

import mlflow
import pytest

from helpers import run, serving
from lipscribe.tracking.runs import tracked
from lipscribe.tracking.store import open_store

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


def test_a_host_that_loses_the_races_to_tag_the_experiment_goes_on(defaults, monkeypatch):
    tag, beaten = mlflow.MlflowClient.set_experiment_tag, set()

    def beaten_once(client, experiment, key, value):
        if key not in beaten:
            beaten.add(key)
            raise mlflow.MlflowException("UNIQUE constraint failed: experiment_tags.key")
        tag(client, experiment, key, value)

    monkeypatch.setattr(mlflow.MlflowClient, "set_experiment_tag", beaten_once)
    store = open_store(defaults.project)
    assert set(store.client.get_experiment(store.experiment).tags) == beaten and len(beaten) == 2
