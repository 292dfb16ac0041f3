import os
import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import torch
from filelock import FileLock
from hypothesis import settings

from helpers import configure, run
from lipscribe import Project, Reader, layout
from lipscribe.corpora import demo
from lipscribe.params import Params
from lipscribe.project.init import init_project
from lipscribe.recipes.conformer.conversion import convert
from made_up_checkpoints import write_checkpoint

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40)
settings.load_profile("seeded")
torch.set_num_threads(1)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        # No test downloads the face models; `real_data` names its copies.
        for variable in ("LIPSCRIBE_YUNET", "LIPSCRIBE_LANDMARKER"):
            patch.setenv(variable, "absent")
        yield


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
                folder, corpus__demo_videos=72, train__epochs=4, train__frames=4, train__filters=8
            )
            configure(
                folder, reader__steps=300, reader__channels=8, reader__hidden=64, reader__members=1
            )
            configure(folder, listener__steps=150, listener__hidden=48, listener__members=1)
            # So small a reader mistakes many look-alikes, and would show little at the usual rate.
            configure(folder, withholding__false_words=0.2)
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


@pytest.fixture(scope="session")
def converted(tmp_path_factory):
    """A tiny model of the published kind, with random weights. Tests must not change it."""
    folder = tmp_path_factory.mktemp("converted")
    convert(write_checkpoint(folder / "checkpoint"), folder / "model", beam=8)
    return folder / "model"


class Example(NamedTuple):
    video: Path
    text: str
    word_frames: list[list[int]]


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    """New videos of the clearest face, in the `folder` layout, whose words have no look-alikes."""
    folder, found = tmp_path_factory.mktemp("examples") / "face1", []
    folder.mkdir()
    for number, text in enumerate(
        ["open blue chairs o", "show white chairs f", "move yellow chairs o"]
    ):
        rng, video = np.random.default_rng(1000 + 2 * number), folder / f"{number}.mp4"
        words, phonemes = demo.speak(text.split(), rng)
        demo.film(video, demo.SPEAKERS["face1"], phonemes, words[-1].end + 0.5, rng)
        video.with_suffix(".txt").write_text(text)
        found.append(Example(video, text, [[round(25 * t) for t in word[1:]] for word in words]))
    return found


@pytest.fixture
def own_project(tmp_path):
    """For the studio to record in, with the detector that needs no download."""
    init_project(tmp_path / "mine", "folder", None)
    configure(tmp_path / "mine", crop__detector="haar")
    return tmp_path / "mine"


@pytest.fixture
def defaults(tmp_path):
    return Params(project=Project(tmp_path, tmp_path))


@pytest.fixture
def real_data(monkeypatch):
    folder = os.environ.get("LIPSCRIBE_TEST_DATA")
    if not folder:
        pytest.skip("LIPSCRIBE_TEST_DATA does not name the folder of real video")
    monkeypatch.setenv("LIPSCRIBE_YUNET", f"{folder}/models/face_detection_yunet_2023mar.onnx")
    monkeypatch.setenv("LIPSCRIBE_LANDMARKER", f"{folder}/models/face_landmarker.task")
    return Path(folder)


@pytest.fixture
def miracl(real_data):
    """The video of one real speaker's take of a phrase."""
    folder = real_data / "corpora/miracl/F01"
    names = {file.read_text().strip(): file.stem[:-3] for file in folder.glob("*_01.txt")}
    return lambda text, take: folder / f"{names[text]}_{take:02}.mp4"


@pytest.fixture
def playwright():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture
def chromium(playwright):
    program = shutil.which("chromium")
    if not program:
        pytest.skip("chromium is not on PATH")
    return lambda *options: playwright.chromium.launch(executable_path=program, args=options)


@pytest.fixture
def firefox(playwright):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("firefox is not on PATH")
    return lambda: playwright.firefox.launch(channel="moz-firefox", executable_path=program)
