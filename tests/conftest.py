import os
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
import torch
from filelock import FileLock
from hypothesis import settings

from helpers import configure, read, run
from lipscribe import Reader, layout
from lipscribe.corpora.manifest import read_manifest
from lipscribe.settings import load_settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40)
settings.load_profile("seeded")
torch.set_num_threads(1)


@pytest.fixture(scope="session")
def trained(tmp_path_factory, worker_id):
    """A small demo project that has been through `dvc repro`. Tests must not change it."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared if worker_id == "master" else shared.parent
    folder = shared / "trained"
    with FileLock(shared / "trained.lock"):
        if not folder.exists():
            run(shared, "lipscribe", "init", folder)
            configure(
                folder, corpus__demo_videos=60, train__epochs=3, train__frames=4, train__filters=4
            )
            configure(
                folder, reader__steps=150, reader__channels=8, reader__hidden=64, reader__members=2
            )
            run(folder, "dvc", "repro")
    assert (folder / "reports/metrics.json").exists()
    return folder


@pytest.fixture
def project(trained, tmp_path):
    """A copy of that project, to change."""
    return shutil.copytree(trained, tmp_path / "a copy", symlinks=True)


@pytest.fixture(scope="session")
def reader(trained):
    return Reader.load(trained / layout.READER)


class Example(NamedTuple):
    video: Path
    text: str


@pytest.fixture(scope="session")
def examples(trained):
    """Videos that the model was not trained on."""
    held_out = read(trained / layout.SPLIT)["test"]
    return [
        Example(trained / "data/fetched/demo" / found.video, " ".join(found.words))
        for found in read_manifest(trained / layout.MANIFEST)
        if found.id in held_out
    ]


@pytest.fixture(scope="session")
def defaults():
    return load_settings(layout.TEMPLATE / layout.PARAMS)


@pytest.fixture
def real_data(monkeypatch):
    folder = os.environ.get("LIPSCRIBE_TEST_DATA")
    if not folder:
        pytest.skip("LIPSCRIBE_TEST_DATA does not name the folder of real video")
    monkeypatch.setenv("LIPSCRIBE_YUNET", f"{folder}/models/face_detection_yunet_2023mar.onnx")
    return Path(folder)


@pytest.fixture
def chromium():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium")
    if not program:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield lambda *options: playwright.chromium.launch(executable_path=program, args=options)
