"""Machines that people have: clusters, containers, and GPUs that torch was not built for."""

import os
import shutil
import socket
import sys
from types import SimpleNamespace

import pytest
import torch

from helpers import configure, read, run, runs, settings_of
from lipscribe import LipscribeError
from lipscribe.data.dataset import Dataset
from lipscribe.files import digest
from lipscribe.reading.model_folder import WEIGHTS
from lipscribe.recipes.stcnn import scoring, training
from lipscribe.settings import HardwareSettings
from lipscribe.training import hardware, loading
from lipscribe.training.weights import load_weights

# What a script sees under `sbatch --ntasks=4`.
BATCH_JOB = {
    "SLURM_JOB_ID": "7",
    "SLURM_JOB_NAME": "train.sh",
    "SLURM_NTASKS": "4",
    "SLURM_PROCID": "0",
    "SLURM_LOCALID": "0",
    "SLURM_NODEID": "0",
    "GLOO_SOCKET_IFNAME": "lo",
}
SRUN = """
import os, subprocess, sys

options = dict(word.partition("=")[::2] for word in sys.argv[1:] if word.startswith("--"))
command, count = sys.argv[1 + len(options):], options["--nodes"]
step = {"SLURM_STEP_NUM_TASKS": count, "SLURM_STEP_NUM_NODES": count}
step["SLURM_STEP_NODELIST"] = "127.0.0.[1-2]"
tasks = [
    subprocess.Popen(command, env=os.environ | step | {"SLURM_NODEID": n, "SLURM_PROCID": n})
    for n in map(str, range(int(count)))
]
sys.exit(any([task.wait() for task in tasks]))
"""


def trained_under_slurm(project, stages, devices, nodes, **variables):
    """The hash of the STCNN's weights."""
    configure(project, hardware__accelerator="cpu", hardware__precision="32-true")
    configure(project, hardware__devices=devices, hardware__nodes=nodes)
    configure(project, train__epochs=1, train__batch_size=33, reader__steps=4)
    before = len(runs(project))
    run(project, "dvc", "repro", "--single-item", "fingerprint", *stages, **BATCH_JOB, **variables)
    assert len(runs(project)) == before + len(stages)
    return digest(project / "models/stcnn" / WEIGHTS)


@pytest.mark.slow
def test_under_slurm_two_devices_and_two_nodes_train_alike_and_unlike_one(project, tmp_path):
    (srun := tmp_path / "srun").write_text(f"#!{sys.executable}{SRUN}")
    srun.chmod(0o755)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        job = {"SLURM_JOB_NUM_NODES": "2", "MASTER_PORT": str(probe.getsockname()[1])}
    job["PATH"] = os.pathsep.join(
        [str(tmp_path), os.path.dirname(sys.executable), os.environ["PATH"]]
    )
    one = trained_under_slurm(project, ["train"], devices=1, nodes=1)
    two_devices = trained_under_slurm(project, ["train", "train_reader"], devices=2, nodes=1)
    assert one != two_devices == trained_under_slurm(project, ["train"], 1, nodes=2, **job)

    settings = settings_of(project)
    data = Dataset.load(settings.project)
    network = load_weights(training.build(data, settings), project / "models/stcnn" / WEIGHTS)
    reported = read(project / "models/stcnn/history.json")[-1]
    found = scoring.score(network, data, settings, {"val"})
    for name in ("val/top1", "val/top3", "val/top5"):
        assert reported[name] == pytest.approx(found[name], abs=1e-9)


def test_more_nodes_than_there_are_is_explained(project):
    configure(project, hardware__nodes=2)
    assert "MASTER_ADDR" in run(project, "lipscribe", "stage", "train", fails=True).stderr


def test_workers_follow_the_cores_that_are_allowed(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 128)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: {0, 1}, raising=False)
    assert loading.worker_count(HardwareSettings(accelerator="cpu")) == 0


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize(("free", "is_shared"), [(64e6, False), (8e9, True)])
def test_large_batches_keep_out_of_a_small_shared_memory(monkeypatch, tmp_path, free, is_shared):
    monkeypatch.setattr(loading, "_SHARED_MEMORY", tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=free))
    batches = {(0, step): [(torch.full((2_000_000,), step),)] for step in range(3)}
    chosen = HardwareSettings(accelerator="cpu", workers=2)
    found = [loading.as_tensors(b)[0][0] for b in loading.loader(batches, chosen, lambda: 0)]
    assert [(int(t[-1]), t.is_shared()) for t in found] == [(n, is_shared) for n in range(3)]


def test_batches_through_pipes_train_the_same_weights(trained, monkeypatch):
    monkeypatch.setattr(loading, "_fit_in_shared_memory", lambda *_: False)
    settings = settings_of(trained).changed({"train.epochs": 1})
    data = Dataset.load(settings.project)
    alone, piped = (
        training.train(data, settings.changed({"hardware.workers": n})).history for n in (0, 1)
    )
    assert alone == piped


def test_a_gpu_without_kernels_is_passed_over_or_explained(monkeypatch, capsys):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", no_kernel)
    monkeypatch.setattr(hardware, "_cuda_runs", hardware._cuda_runs.__wrapped__)
    assert hardware.accelerator_for(HardwareSettings()) == "cpu"
    assert "no kernel image" in capsys.readouterr().err
    with pytest.raises(LipscribeError, match="0 usable GPUs"):
        hardware.accelerator_for(HardwareSettings(accelerator="gpu"))
