"""Nothing is sent away: no request leaves a command, and no video enters git."""

import os
import socketserver
import threading
import time

import httpx
import pytest

from helpers import configure, run, serving, settings_of
from lipscribe.project.init import init_project
from lipscribe.stages import fingerprint

# ONNX Runtime reports about 9 s after it starts.
LONG_ENOUGH = 13


class Recorder(socketserver.StreamRequestHandler):
    """A proxy that notes what it is asked for, and passes nothing on."""

    def handle(self):
        self.server.asked.append(self.rfile.readline())


def test_no_command_asks_for_anything_or_leaves_an_identifier(project, examples, tmp_path):
    (home := tmp_path / "home").mkdir()
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Recorder) as proxy:
        proxy.asked = []
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        # This process has set lipscribe's switches, and some libraries keep quiet under a test.
        signs = ("TELEMETRY", "ANALYTICS", "PYTEST", "XDG_", "DO_NOT_TRACK", "_PROXY", "_proxy")
        bare = {
            key: None for key in os.environ if key == "CI" or any(sign in key for sign in signs)
        }
        names = ("http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY")
        bare |= dict.fromkeys(names, f"http://127.0.0.1:{proxy.server_address[1]}")
        bare |= {"HOME": str(home), "no_proxy": "127.0.0.1"}
        with (
            serving(project, "lipscribe", "studio", "--no-browser", **bare) as studio,
            httpx.Client(trust_env=False, timeout=60) as browser,
        ):
            read = browser.post(f"{studio}/api/transcribe", content=examples[0].video.read_bytes())
            started = time.monotonic()
            assert read.json()["cues"][0][2] == examples[0].text
            with serving(project, "lipscribe", "dashboard", "--no-browser", **bare) as dashboard:
                assert browser.get(dashboard).status_code == 200
                run(project, "lipscribe", "transcribe", examples[0].video, **bare)
                run(project, "dvc", "repro", "--force", "--single-item", "evaluate", **bare)
                short = ["--trials", "1", "--set", "train.epochs=1"]
                run(project, "lipscribe", "sweep", "experiments/sweep.yaml", *short, **bare)
                time.sleep(max(0, started + LONG_ENOUGH - time.monotonic()))
        assert proxy.asked == []
        run(
            project,
            "python",
            "-c",
            "import requests\ntry: requests.get('http://probe.invalid')\nexcept OSError: pass",
            **bare,
        )
        assert b"probe.invalid" in proxy.asked[0]
        proxy.shutdown()
    left = [str(path).lower() for path in home.rglob("*")]
    assert not [
        path
        for path in left
        if any(s in path for s in ("microsoft", "deviceid", "telemetry", "user_id"))
    ]


def would_commit(folder):
    run(folder, "git", "add", "--all")
    return run(folder, "git", "ls-files").stdout


@pytest.mark.parametrize("ignored", [None, "*.log", "*.log\n!*.mp4\n"])
def test_git_add_all_takes_no_video(tmp_path, ignored):
    for name in (
        "my [videos]/ann/frames/001",
        "my [videos]/ann/a.mp4",
        "recordings/b.webm",
        "C.MOV",
        "reports.txt",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("x")
    if ignored:
        (tmp_path / ".gitignore").write_text(ignored)
    init_project(tmp_path, None, tmp_path / "my [videos]")
    for name in ("data/crops/frames.u8", "moved/ann/001", "backups/x/crops.png"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text("x")
    configure(tmp_path, corpus__root="moved")
    fingerprint.run(settings_of(tmp_path))
    listed = would_commit(tmp_path)
    assert "reports.txt" in listed and (tmp_path / ".gitignore").read_text().startswith(
        ignored or ""
    )
    assert not any(
        name in listed for name in ("videos", "recordings", "MOV", "data/", "moved", "backups")
    )
