"""The studio: its guards, and its page in Chromium with a video file as the camera."""

import mimetypes
import re

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect
from starlette.websockets import WebSocketDisconnect

from helpers import configure, frames_of, read, run, serving, write_video
from lipscribe import Project
from lipscribe.project.init import init_project
from lipscribe.studio import server
from lipscribe.studio.camera import HEADER

CAMERA = "ws://127.0.0.1:8765/api/camera"


@pytest.fixture
def own_project(tmp_path):
    init_project(tmp_path / "mine", "folder", None)
    configure(tmp_path / "mine", crop__detector="haar")
    return tmp_path / "mine"


@pytest.fixture
def studio(own_project, reader):
    (own_project / "language/phrases.txt").write_text("Hello there\n<b>good</b> day")
    return TestClient(
        server.create_app(Project.find(own_project), 8765, reader.folder),
        base_url="http://127.0.0.1:8765",
    )


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "http://example.org"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"host": "example.org:8765"},
    ],
)
def test_other_origins_and_hosts_are_refused(studio, headers):
    assert studio.get("/").status_code == 200
    assert studio.get("/", headers=headers).status_code == 403
    assert studio.post("/api/transcribe", headers=headers).status_code == 403
    with (
        pytest.raises(WebSocketDisconnect),
        studio.websocket_connect(CAMERA, headers=dict(headers)),
    ):
        pass


def test_names_and_phrases_never_become_paths(studio, own_project, examples):
    def save(speaker, phrase="hello there", video=None):
        content = video or examples[0].video.read_bytes()
        return studio.post(
            "/api/takes", params={"speaker": speaker, "phrase": phrase}, content=content
        )

    for name in ("../up", "/tmp/x", "..", ".hidden", "a/b", "<b>", "", "a\n"):
        assert save(name).status_code == 400
    assert save("me", "../../x").status_code == 400
    assert save("me", video=b"no video").json()["error"].startswith("take.webm: not a video")
    assert list((own_project / "recordings").iterdir()) == []
    assert save("Zo\u00eb B").status_code == 200
    prompts = studio.get("/api/prompts", params={"speaker": "Zo\u00eb B"}).json()["prompts"]
    assert prompts == [{"text": "hello there", "takes": 1}, {"text": "b good b day", "takes": 0}]
    assert "exists already" in studio.post("/api/phrases", content="other").json()["error"]


def test_scripts_are_served_as_scripts_whatever_the_system_says(own_project, reader):
    mimetypes.add_type("text/plain", ".js")
    app = server.create_app(Project.find(own_project), 8765, reader.folder)
    found = TestClient(app, base_url="http://127.0.0.1:8765").get("/main.js")
    assert found.headers["content-type"].startswith("text/javascript")


def test_uploads_are_limited_even_without_a_length(studio, monkeypatch):
    monkeypatch.setattr(server, "MAX_VIDEO_BYTES", 1000)
    for content in (bytes(2000), iter([bytes(600)] * 2)):
        assert studio.post("/api/transcribe", content=content).status_code == 413


def test_live_reading_gives_hints_partial_words_and_the_files_text(studio, examples):
    frames = frames_of(examples[0].video)
    frames = [frames[0] * 0, frames[0] * 0 + 128, *frames[:1] * 6, *frames, *frames[-1:] * 15]
    replies = []
    with studio.websocket_connect(f"{CAMERA}?read=true") as camera:
        for number, frame in enumerate(frames):
            camera.send_bytes(HEADER.pack(number / 25, *frame.shape[::-1]) + frame.tobytes())
            replies.append(camera.receive_json())
        camera.send_bytes(b"short")
        assert "broken frame" in camera.receive_json()["error"]
    assert [reply["hint"].split(".")[0] for reply in replies[:2]] == ["Too dark", "No face"]
    assert len(replies[-1]["box"]) == 4
    assert [s["text"] for reply in replies for s in reply["segments"]] == [examples[0].text]
    assert " ".join(examples[0].text.split()[:2]) in [reply["partial"] for reply in replies]


def test_a_missing_model_and_a_refused_camera_are_explained(own_project, chromium):
    with serving(own_project, "lipscribe", "studio", "--no-browser") as url:
        page = chromium(
            "--use-fake-device-for-media-stream", "--deny-permission-prompts"
        ).new_page()
        page.goto(url)
        expect(page.get_by_role("alert")).to_contain_text("not allowed to use the camera")
        page.get_by_role("link", name="Live").click()
        expect(page.get_by_role("alert")).to_contain_text("Train one with `dvc repro`")


def test_from_recording_by_keyboard_to_training_to_live_and_file_captions(
    own_project, reader, examples, chromium, tmp_path
):
    video, text, _ = examples[0]
    frames = frames_of(video)
    camera = write_video(
        tmp_path / "camera.y4m", frames[:1] * 10 + frames + frames[-1:] * 20, codec="rawvideo"
    )
    fake = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
    expect.set_options(timeout=30_000)
    with serving(own_project, "lipscribe", "studio", "--no-browser") as url:
        page = chromium(*fake, f"--use-file-for-fake-video-capture={camera}").new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        page.get_by_label("What do you want").fill(text.title())
        page.get_by_role("button", name="Save the phrases").press("Enter")
        for count in range(4):
            expect(page.locator("#progress")).to_contain_text(f"{count} take")
            page.reload()  # The fake camera starts its file again.
            expect(page.locator("#mouth")).to_have_attribute("points", re.compile(r"\d"))
            page.locator("#take").press("Enter")
            page.wait_for_timeout(len(frames) * 40 + 600)
            page.keyboard.press("Enter")
            expect(page.locator("#take")).to_have_text("Keep")
            expect(page.locator("#player")).to_be_visible()
            page.keyboard.press("Enter")
        expect(page.locator("#progress")).to_contain_text("4 takes")
        page.get_by_role("link", name="File").click()

        configure(own_project, reader__start_from=str(reader.folder), reader__steps=40)
        run(own_project, "dvc", "repro", "package")
        assert read(own_project / "data/split.json")["by"] == "take"

        page.get_by_role("link", name="Live").click()
        expect(page.get_by_role("log")).to_contain_text(text.title())
        page.get_by_role("link", name="File").click()
        upload = {"name": "<img src=x>.mp4", "mimeType": "video/mp4", "buffer": video.read_bytes()}
        page.locator("#chooser").set_input_files(upload)
        expect(page.locator("#caption")).to_have_text(text.title())
        expect(page.locator("#file-status")).to_have_text("<img src=x>.mp4")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download SRT").click()
        assert text.title() in download.value.path().read_text()
    assert errors == []
    assert all(request.removeprefix("blob:").startswith(url) for request in requests)
