"""Nothing is sent away: no request leaves a command, no video enters git, and other accounts see
nothing."""

import os
import socket
import socketserver
import stat
import threading
import time
import webbrowser

import psutil
import pytest

from helpers import configure, opening, run, settings_of
from lipscribe import LipscribeError, local_pages
from lipscribe.project.init import init_project
from lipscribe.stages import fingerprint
from studio_client import counts, studio_in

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
        with opening(project, "studio", **bare) as (studio, _):
            read = studio.post("/api/transcribe?person=me", content=examples[0].video.read_bytes())
            started = time.monotonic()
            assert read.json()["cues"][0]["text"] == examples[0].text
            with opening(project, "dashboard", **bare):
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


def test_in_someones_repository_nothing_of_the_users_can_be_committed(tmp_path, miracl):
    run(tmp_path, "git", "init")
    for folder in ("recordings/ann", "models/taught/ann"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "personal").touch()
    with studio_in(tmp_path) as studio:
        studio.ask("people/choose", name="me")
        assert counts(studio.keep(miracl("previous", 1), "Pills", 0.6)) == {"Pills": 1}
    run(tmp_path, "lipscribe", "teach", "recordings/me", "--output", "phrases")
    assert would_commit(tmp_path) == ""
    assert not open_to_others(tmp_path / "phrases")


def open_to_others(path):
    return bool(stat.S_IMODE(path.stat().st_mode) & 0o077)


def test_personal_files_are_their_owners_alone(own_project, examples):
    (own_project / "recordings").chmod(0o755)
    with opening(own_project, "studio") as (studio, _):
        video = examples[0].video.read_bytes()
        studio.post("/api/takes/add?person=me&written=hi&seconds=2", content=video)
        made = [*own_project.glob(".studio/**/*"), *own_project.glob("recordings/**/*")]
        folders = ".studio recordings data models mlruns reports .dvc".split()
        assert len(made) > 8 and not any(map(open_to_others, made))
        assert not any(open_to_others(own_project / folder) for folder in folders)
    (own_project / "data").chmod(0o750)
    configure(own_project, private=False)
    fingerprint.run(settings_of(own_project))
    assert open_to_others(own_project / "data")


@pytest.mark.parametrize(
    ("command", "route"),
    [("studio", "/api/people"), ("dashboard", "/api/2.0/mlflow/experiments/get?experiment_id=0")],
)
def test_a_page_answers_only_to_its_key(project, command, route):
    with opening(project, command) as (page, process):
        key = page.address.partition("key=")[2]
        assert page.get(route).status_code == 200
        page.cookies.clear()
        for path in ("/", route, "/?key=", f"/?key={key[:-1]}", "/?key=\u00e9"):
            assert page.get(path).status_code == 403
        assert page.get(route, headers={"authorization": f"Bearer {key}"}).status_code == 200
        family = [own := psutil.Process(process.pid), *own.children(recursive=True)]
        assert key not in repr([member.cmdline() for member in family])


def test_the_browser_is_not_given_the_key_on_its_command_line(tmp_path, monkeypatch):
    monkeypatch.setattr(webbrowser, "open", (given := []).append)
    with local_pages.opened(local_pages.address(1, "secret"), tmp_path / "open.html", True):
        assert given == [(tmp_path / "open.html").as_uri()]
        assert not open_to_others(tmp_path / "open.html")
    assert list(tmp_path.iterdir()) == []


def test_a_port_that_is_taken_is_passed_over_unless_it_was_asked_for():
    with socket.create_server(("127.0.0.1", 0)) as other:
        taken = other.getsockname()[1]
        with local_pages.listen(None, taken) as ours:
            assert ours.getsockname()[1] > taken
        with pytest.raises(LipscribeError, match="in use"):
            local_pages.listen(taken, 1)
