"""The studio's server: its guards, and what it does to the user's files."""

import mimetypes

import pytest
from fastapi.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from helpers import frames_of, run, write_video
from lipscribe import LipscribeError, Project
from lipscribe.studio import reading_routes, server
from lipscribe.studio.camera import HEADER
from lipscribe.studio.wording import plainly
from lipscribe.video.model_files import YUNET

CAMERA = "ws://127.0.0.1:8765/api/camera"


def client_of(folder, model=None):
    app = server.create_app(Project(folder, folder), 8765, model)
    return TestClient(app, base_url="http://127.0.0.1:8765")


@pytest.fixture
def studio(own_project, reader):
    (own_project / "language/phrases.txt").write_text("# Mine\nHello there\n<b>good</b> day")
    return client_of(own_project, reader.folder)


def keep(studio, video, written="hello there", seconds=2):
    query = {"written": written, "seconds": seconds}
    return studio.post("/api/takes/add", params=query, content=video.read_bytes()).json()


def counts(state):
    return {phrase["written"]: len(phrase["takes"]) for phrase in state["phrases"]}


def files_in(folder):
    wanted = [*(folder / "recordings").rglob("*"), *(folder / "language").iterdir()]
    return {file: file.read_bytes() for file in wanted if file.is_file()}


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
    for name in ("../up", "/tmp/x", "..", ".hidden", "a/b", "<b>", "", "a\nb", "a."):
        assert studio.post("/api/speaker", json={"name": name}).status_code == 400
    assert studio.post("/api/speaker", json={"name": "Zo\u00eb O'Brien"}).status_code == 200
    assert counts(keep(studio, examples[0].video, "../../x"))["../../x"] == 1
    folders = {file.parent.name for file in (own_project / "recordings").rglob("*.*")}
    assert folders == {"Zo\u00eb O'Brien"}


def test_a_take_that_is_not_whole_is_refused(studio, own_project, examples, tmp_path):
    video, frames = examples[0].video, frames_of(examples[0].video)
    gappy = write_video(tmp_path / "gap.mp4", frames[:40], [n / 25 + (n > 20) for n in range(40)])
    (broken := tmp_path / "broken.mp4").write_bytes(b"no video")
    assert "lost a part" in keep(studio, video, seconds=4)["error"]
    assert "lost a part" in keep(studio, gappy)["error"]
    assert "too short" in keep(studio, video, "bin blue at f two now", seconds=0.2)["error"]
    assert keep(studio, broken)["error"].startswith("This take: not a video")
    assert list((own_project / "recordings").iterdir()) == []


def test_takes_follow_their_phrase_and_every_change_is_undone(studio, own_project, examples):
    assert counts(keep(studio, examples[0].video)) == {"Hello there": 1, "<b>good</b> day": 0}
    history, listed = [files_in(own_project)], own_project / "language/phrases.txt"

    def change(route, **body):
        state = studio.post(f"/api/{route}", json=body).json()
        history.append(files_in(own_project))
        return state

    state = change("phrases/edit", old="Hello there", written="Hello, Zo\u00eb")
    assert counts(state)["Hello, Zo\u00eb"] == 1 and "Hello there" not in counts(state)
    assert [f.read_text() for f in own_project.glob("recordings/me/*.txt")] == ["Hello, Zo\u00eb\n"]
    assert "\u6c34" in counts(change("phrases/add", written="\u6c34"))
    assert listed.read_text() == "# Mine\nHello, Zo\u00eb\n<b>good</b> day\n"
    state = change("phrases/delete", written="Hello, Zo\u00eb")
    assert set(counts(state)) == {"\u6c34", "<b>good</b> day"}
    assert list(own_project.glob("recordings/me/*")) == []
    for earlier in reversed(history[:-1]):
        studio.post("/api/undo")
        assert files_in(own_project) == earlier


def test_a_deleted_take_is_gone_once_the_studio_stops(studio, own_project, examples):
    with studio:
        phrases = keep(studio, examples[0].video)["phrases"]
        (take,) = [take["id"] for phrase in phrases for take in phrase["takes"]]
        assert studio.get(f"/api/takes/{take}").content == examples[0].video.read_bytes()
        studio.post("/api/takes/delete", json={"take": take})
    kept = [file.read_bytes() for file in own_project.rglob("*") if file.is_file()]
    assert examples[0].video.read_bytes() not in kept


def test_deleting_a_take_spares_another_video_of_the_same_name(own_project, examples):
    (folder := own_project / "recordings/me").mkdir()
    for name, example in zip(("a.mp4", "a.mov"), examples, strict=False):
        (folder / name).write_bytes(example.video.read_bytes())
    (folder / "a.txt").write_text("Hello")
    studio = client_of(own_project)
    first, second = studio.get("/api/state").json()["phrases"][0]["takes"]
    assert counts(studio.post("/api/takes/delete", json={"take": first["id"]}).json()) == {
        "Hello": 1
    }
    studio.post("/api/takes/delete", json={"take": second["id"]})
    assert list(folder.iterdir()) == []


def test_in_someones_repository_nothing_of_the_users_can_be_committed(tmp_path, miracl):
    run(tmp_path, "git", "init")
    assert counts(keep(client_of(tmp_path), miracl("previous", 1), "Pills", 0.6)) == {"Pills": 1}
    assert run(tmp_path, "git", "status", "--porcelain").stdout == ""


def test_a_grammar_gives_the_suggestions_and_is_left_alone(own_project):
    grammar = own_project / "language/grammar.jsgf"
    grammar.write_text("#JSGF V1.0; grammar g; public <s> = go (left | right);")
    studio = client_of(own_project)
    assert set(studio.get("/api/suggestions").json()) == {"go left", "go right"}
    studio.post("/api/phrases/add", json={"written": "go left"})
    assert not (own_project / "language/phrases.txt").exists()


@pytest.mark.parametrize(
    "remedy", ["Run `dvc repro`.", "Add --face.", "Set reader.network to null.", YUNET.remedy]
)
def test_the_page_is_told_no_command_or_setting(remedy):
    plain = plainly(LipscribeError(f"model: is damaged. {remedy}"))
    assert plain == "model: is damaged. The window that started the studio says more."


def test_scripts_are_served_as_scripts_whatever_the_system_says(tmp_path):
    mimetypes.add_type("text/plain", ".js")
    found = client_of(tmp_path).get("/main.js")
    assert found.headers["content-type"].startswith("text/javascript")


def test_uploads_are_limited_even_without_a_length(studio, monkeypatch):
    monkeypatch.setattr(reading_routes, "MAX_VIDEO_BYTES", 1000)
    for content in (bytes(2000), iter([bytes(600)] * 2)):
        assert studio.post("/api/transcribe?name=a", content=content).status_code == 413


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
    assert [s["text"] for reply in replies for s in reply["lines"]] == [examples[0].text]
    assert " ".join(examples[0].text.split()[:2]) in [reply["partial"] for reply in replies]
