"""Running lipscribe as a user does, and making the videos that users bring."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from tempfile import NamedTemporaryFile

import av
import httpx
import mlflow
import pytest

from lipscribe import Project
from lipscribe.params import load_settings, write_settings
from lipscribe.video.decode import pictures

ROOT = Path(__file__).parents[1]
AUTHOR = {
    f"GIT_{who}_{key}": "test@example.org"
    for who in ("AUTHOR", "COMMITTER")
    for key in ("NAME", "EMAIL")
}


def environment(**extra):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    own = {key: value for key, value in os.environ.items() if key != "MLFLOW_TRACKING_URI"}
    strict = str(ROOT / "tests/strict_warnings")
    wanted = own | AUTHOR | {"PATH": path, "OMP_NUM_THREADS": "1", "PYTHONPATH": strict} | extra
    return {key: value for key, value in wanted.items() if value is not None}


def run(folder, *command, fails=False, **extra):
    result = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        env=environment(**extra),
        text=True,
        capture_output=True,
    )
    result.output = result.stdout + result.stderr
    assert bool(result.returncode) == fails, result.output
    assert "Traceback" not in result.output, result.output
    return result


@contextmanager
def running(folder, *command, stdout=None, stderr=None, **extra):
    """A process that is killed, with its children and without warning, when the block ends."""
    process = subprocess.Popen(
        list(map(str, command)),
        cwd=folder,
        env=environment(**extra),
        stdout=stdout,
        stderr=stderr,
        start_new_session=True,
    )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)


@contextmanager
def serving(folder, *command, **extra):
    """A server on a free loopback port; gives its URL."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def listening():
        assert process.poll() is None, "the server stopped"
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    with running(folder, *command, "--port", port, **extra) as process:
        wait_for(listening)
        yield f"http://127.0.0.1:{port}"


@contextmanager
def opening(folder, command, *options, **extra):
    """One of lipscribe's pages. Gives a client that has opened the address that was printed, which
    is its `address`, and the process."""
    line = ("lipscribe", command, "--no-browser", *options)
    with (
        NamedTemporaryFile() as printed,
        running(folder, *line, stdout=printed, **extra) as process,
    ):

        def address():
            assert process.poll() is None, "the server stopped"
            return re.search(r"(http://\S+)/\S+(?=\n)", Path(printed.name).read_text())

        wait_for(address)
        with httpx.Client(base_url=address()[1], trust_env=False, timeout=120) as page:
            page.address = address()[0]
            page.get(page.address).raise_for_status()
            yield page, process


def commit(project):
    run(project, "git", "add", "--all")
    run(project, "git", "commit", "--message", "Train")


def release(revision, folder):
    """The variables under which commands run an earlier release's code."""
    packed = subprocess.run(["git", "archive", revision], cwd=ROOT, capture_output=True)
    if packed.returncode:
        pytest.skip("the history of the repository is not here")
    folder.mkdir()
    subprocess.run(["tar", "-x"], cwd=folder, input=packed.stdout, check=True)
    return {"PYTHONPATH": str(folder / "pipeline")}


def configure(project, **changes):
    write_settings(Project.find(project), {k.replace("__", "."): v for k, v in changes.items()})


def code_in(markdown, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", markdown)


def read(path):
    return json.loads(path.read_text())


def stages_run(result):
    """Other than the one that always runs."""
    lines = [line for line in result.output.splitlines() if "Running stage" in line]
    return [line.split("'")[1] for line in lines if "fingerprint" not in line]


def settings_of(project):
    return load_settings(Project.find(project))


def client(project):
    return mlflow.MlflowClient(f"sqlite:///{project}/mlruns/mlflow.db")


def runs(project, query=""):
    return client(project).search_runs(["0"], query)


def frames_of(video):
    return [picture.pixels.copy() for picture in pictures(video)]


def write_video(path, frames, times=None, codec="h264", pixels="yuv420p", rotation=0, aspect=1):
    with av.open(str(path), "w") as media:
        stream = media.add_stream(codec, 25)
        encoder = stream.codec_context
        encoder.height, encoder.width = frames[0].shape
        encoder.pix_fmt, encoder.bit_rate = pixels, 2_000_000
        encoder.sample_aspect_ratio = Fraction(aspect)
        clock = encoder.time_base = Fraction(1, 25 if times is None else 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for number, image in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(image.copy(), "gray")
            frame.pts = number if times is None else round(times[number] * 1000)
            frame.time_base = clock
            media.mux(stream.encode(frame))
        media.mux(stream.encode())
    return path
