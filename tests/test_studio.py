"""The studio's server: its guards, its checks of a take, and live reading."""

import mimetypes

import pytest
from starlette.websockets import WebSocketDisconnect

from helpers import frames_of, write_video
from lipscribe import LipscribeError
from lipscribe.studio import file_routes
from lipscribe.studio.camera import HEADER
from lipscribe.studio.wording import plainly
from lipscribe.video.model_files import YUNET
from studio_client import CAMERA, studio_in


@pytest.fixture
def studio(own_project, reader):
    with studio_in(own_project, reader.folder) as client:
        yield client


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "http://example.org"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"authorization": ""},
        {"host": "example.org:8765"},
    ],
)
def test_other_origins_hosts_and_keys_are_refused(studio, headers):
    assert studio.get("/").status_code == 200
    assert studio.get("/", headers=headers).status_code == 403
    assert studio.post("/api/transcribe", headers=headers).status_code == 403
    with (
        pytest.raises(WebSocketDisconnect),
        studio.websocket_connect(CAMERA, headers=dict(headers)),
    ):
        pass


def test_a_take_that_is_not_whole_is_refused(studio, own_project, examples, tmp_path):
    video, frames = examples[0].video, frames_of(examples[0].video)
    gappy = write_video(tmp_path / "gap.mp4", frames[:40], [n / 25 + (n > 20) for n in range(40)])
    (broken := tmp_path / "broken.mp4").write_bytes(b"no video")
    assert "lost a part" in studio.keep(video, seconds=4)["error"]
    assert "lost a part" in studio.keep(gappy)["error"]
    assert "too short" in studio.keep(video, "bin blue at f two now", seconds=0.2)["error"]
    assert studio.keep(broken)["error"].startswith("This take: not a video")
    assert list(own_project.glob("recordings/[!.]*")) == []


def test_a_grammar_gives_the_suggestions_and_is_left_alone(studio, own_project):
    grammar = own_project / "language/grammar.jsgf"
    grammar.write_text("#JSGF V1.0; grammar g; public <s> = go (left | right);")
    assert set(studio.get("/api/suggestions?person=me").json()) == {"go left", "go right"}
    assert studio.ask("phrases/add", written="go left")["phrases"]
    assert not (own_project / "language/phrases.txt").exists()


@pytest.mark.parametrize(
    "remedy", ["Run `dvc repro`.", "Add --face.", "Set reader.network to null.", YUNET.remedy]
)
def test_the_page_is_told_no_command_or_setting(remedy):
    plain = plainly(LipscribeError(f"model: is damaged. {remedy}"))
    assert plain == "model: is damaged. The window that started the studio says more."


def test_scripts_are_served_as_scripts_whatever_the_system_says(tmp_path):
    mimetypes.add_type("text/plain", ".js")
    with studio_in(tmp_path) as studio:
        found = studio.get("/main.js")
    assert found.headers["content-type"].startswith("text/javascript")


def test_uploads_are_limited_even_without_a_length(studio, monkeypatch):
    monkeypatch.setattr(file_routes, "MAX_VIDEO_BYTES", 1000)
    for content in (bytes(2000), iter([bytes(600)] * 2)):
        assert studio.post("/api/transcribe?person=me", content=content).status_code == 413


def test_live_reading_gives_hints_partial_words_and_the_files_text(studio, examples):
    frames = frames_of(examples[0].video)
    frames = [frames[0] * 0, frames[0] * 0 + 128, *frames[:1] * 6, *frames, *frames[-1:] * 15]
    replies = []
    with studio.websocket_connect(f"{CAMERA}&read=true") as camera:
        for number, frame in enumerate(frames):
            camera.send_bytes(HEADER.pack(number / 25, *frame.shape[::-1]) + frame.tobytes())
            replies.append(camera.receive_json())
        camera.send_bytes(b"short")
        assert "broken frame" in camera.receive_json()["error"]
    assert [reply["hint"].split(".")[0] for reply in replies[:2]] == ["Too dark", "No face"]
    assert len(replies[-1]["box"]) == 4
    assert [s["text"] for reply in replies for s in reply["lines"]] == [examples[0].text]
    assert " ".join(examples[0].text.split()[:2]) in [reply["partial"] for reply in replies]
