"""What the studio does to the user's files: nothing is lost, and what was deleted is gone."""

import json
import shutil
import signal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import configure, opening, run
from lipscribe import LipscribeError, teach
from lipscribe.files import digest
from lipscribe.project.init import init_project
from lipscribe.studio.drafts import Cue, with_corrections
from studio_client import contents, counts, put_takes, studio_in

TEXTS = ["stop navigation", "i love this game", "you are welcome"]


def test_takes_follow_their_phrase_and_every_change_is_undone(own_project, examples):
    (listed := own_project / "language/phrases.txt").write_text("# Mine\nHello there\nGood day\n")
    with studio_in(own_project) as studio:
        assert counts(studio.keep(examples[0].video)) == {"Hello there": 1, "Good day": 0}
        history = []

        def change(route, **body):
            history.append(contents(own_project / "recordings", own_project / "language"))
            return counts(studio.ask(route, **body))

        assert change("phrases/edit", old="Hello there", written="Hello, Zo\u00eb") == {
            "Hello, Zo\u00eb": 1,
            "Good day": 0,
        }
        assert [f.read_text() for f in own_project.glob("*/me/*.txt")] == ["Hello, Zo\u00eb\n"]
        assert "\u6c34" in change("phrases/add", written="\u6c34")
        assert listed.read_text() == "# Mine\nHello, Zo\u00eb\nGood day\n"
        assert set(change("phrases/delete", written="Hello, Zo\u00eb")) == {"\u6c34", "Good day"}
        assert contents(own_project / "recordings") == {}
        for earlier in reversed(history):
            studio.ask("undo")
            assert contents(own_project / "recordings", own_project / "language") == earlier
    assert not (own_project / "backups").exists()


def test_undo_keeps_what_was_typed_in_an_editor_since(own_project, examples):
    listed = own_project / "language/phrases.txt"
    with studio_in(own_project) as studio:
        studio.keep(examples[0].video, "Hello")
        listed.write_text("# Typed\r\nHello\r\nGood day\r\n")
        (label,) = own_project.glob("recordings/me/*.txt")
        label.write_text("Hello again")
        state = studio.ask("undo")
    assert listed.read_text() == "# Typed\nGood day\n" and counts(state) == {"Good day": 0}
    (kept,) = own_project.glob("backups/*/recordings/me/*")
    assert kept.read_text() == "Hello again" and str(kept) in state["notice"]


def test_originals_go_to_backups_and_files_that_only_share_a_name_stay(tmp_path, examples):
    (folder := tmp_path / "videos/me").mkdir(parents=True)
    for name, example in zip(("a.mp4", "a.mov"), examples, strict=False):
        shutil.copyfile(example.video, folder / name)
    (folder / "a.txt").write_text("Hello")
    (folder / "a.docx").write_text("My thesis")
    init_project(project := tmp_path / "project", None, folder.parent)
    configure(project, crop__detector="haar")
    before = contents(folder)
    with studio_in(project) as studio:
        assert "backups" in studio.ask("phrases/edit", old="Hello", written="Hi")["undo"]
        studio.ask("undo")
        assert contents(folder) == before and contents(project / "backups") == {}
        first, second = studio.take_ids("Hello")
        assert counts(studio.ask("takes/delete", take=first)) == {"Hello": 1}
        assert "backups" in studio.ask("takes/delete", take=second)["undo"]
    assert [file.name for file in contents(folder)] == ["a.docx"]
    assert sorted(contents(folder, project / "backups").values()) == sorted(before.values())


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGKILL])
def test_a_deleted_take_is_gone_however_the_studio_ends(own_project, examples, ending):
    video = examples[0].video.read_bytes()
    with opening(own_project, "studio") as (page, process):
        state = page.post("/api/takes/add?person=me&written=hi&seconds=2", content=video).json()
        take = state["phrases"][0]["takes"][0]["id"]
        assert page.get(f"/api/takes/{take}?person=me").content == video
        page.post("/api/takes/delete?person=me", json={"take": take}).raise_for_status()
        process.send_signal(ending)
        assert process.wait() == (0 if ending == signal.SIGHUP else -ending)
    assert not any(video in file.read_bytes() for file in own_project.rglob("*") if file.is_file())
    with studio_in(own_project) as studio:
        assert counts(studio.state()) == {"hi": 0}


def test_a_second_studio_is_refused_and_disturbs_nothing(own_project, examples):
    with studio_in(own_project) as studio:
        studio.ask("speech", confirm=True, voice="")
        studio.keep(examples[0].video, "Hello")
        studio.ask("takes/delete", take=studio.take_ids("Hello")[0])
        second = run(own_project, "lipscribe", "studio", "--no-browser", fails=True)
        assert "already running" in second.stderr
        assert counts(studio.ask("undo")) == {"Hello": 1}
    with studio_in(own_project) as studio:
        assert studio.state()["confirm"]


def test_a_model_that_was_copied_in_keeps_its_takes_and_files(tmp_path, miracl):
    (folder := tmp_path / "mine").mkdir()
    model = teach(put_takes(tmp_path / "takes", miracl, TEXTS), folder / "models/taught/me").model
    (model / "notes.txt").write_text("mine")
    before, whole = digest(model), dict.fromkeys(TEXTS, 3)
    with studio_in(folder) as studio:
        assert counts(studio.state()) == whole and digest(model) == before
        studio.keep(miracl("previous", 1), "Pills", 0.6)
        assert counts(studio.state()) == whole | {"Pills": 1}
        studio.ask("phrases/edit", old=TEXTS[0], written="Halt")
        assert studio.read(miracl(TEXTS[0], 5)) == ["Halt"]
        for written in ("Halt", *TEXTS[1:], "Pills"):
            state = studio.ask("phrases/delete", written=written)
        assert (state["phrases"], state["model"], list(model.glob("takes/*"))) == ([], None, [])
        assert len(list(folder.glob("backups/*/models/taught/me/takes/*"))) == 9
        for _ in range(6):
            studio.ask("undo")
        assert counts(studio.state()) == whole and studio.read(miracl(TEXTS[0], 5)) == TEXTS[:1]
    assert len(list(model.glob("takes/*"))) == 9 and (model / "notes.txt").exists()


def test_a_damaged_model_is_learnt_again_and_the_page_says_so(tmp_path, miracl):
    model = teach(
        put_takes(tmp_path / "recordings/me", miracl, TEXTS), tmp_path / "models/taught/me"
    )
    (model.model / "embedder.onnx").write_text("damaged")
    with studio_in(tmp_path) as studio:
        assert "damaged" in studio.state()["notice"]
        assert studio.read(miracl(TEXTS[0], 5)) == TEXTS[:1]
        assert studio.ask("notice/dismiss")["notice"] == ""
    assert [file.read_text() for file in tmp_path.glob("backups/**/embedder.onnx")] == ["damaged"]


@pytest.mark.parametrize("key", ["version", "confirm", "voice", "said", "notice"])
def test_a_null_in_a_state_is_explained(tmp_path, key):
    with studio_in(tmp_path) as studio:
        studio.ask("speech", confirm=True, voice="")
    path = tmp_path / ".studio/people/me/state.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {key: None}))
    with studio_in(tmp_path) as studio:
        assert "state.json: damaged" in studio.state()["error"]
    (tmp_path / ".studio/state.json").write_text(json.dumps({"version": 1, key: None}))
    if key != "notice":
        with pytest.raises(LipscribeError, match=r"state\.json: damaged"), studio_in(tmp_path):
            pass


def test_corrections_are_laid_over_a_new_reading_and_outlast_a_restart(tmp_path, reader, examples):
    video, text, _ = examples[0]
    with studio_in(tmp_path, reader.folder) as studio:
        draft, stale = (studio.upload("transcribe", video, name="talk.mp4") for _ in range(2))
        assert studio.state()["drafts"] == []
        (cue,) = draft["cues"]
        cue |= {"replaces": [cue["start"], cue["end"]], "text": "Mine", "end": 9.0}
        for saved in (draft, stale):
            studio.ask("drafts/save", draft=saved)
    with studio_in(tmp_path, reader.folder) as studio:
        assert studio.upload("transcribe", video, sound=True)["cues"] == [cue]
        assert studio.read(examples[1].video) == [examples[1].text]
        studio.ask("drafts/delete", draft=draft["id"])
        assert studio.read(video) == [text]
        assert [found["name"] for found in studio.ask("undo")["drafts"]] == ["talk.mp4"]
        assert "not known" in studio.ask("drafts/save", draft=draft | {"id": "../x"})["error"]


SPANS = st.lists(st.tuples(st.integers(0, 20), st.integers(0, 4)), max_size=6)


@given(SPANS, SPANS)
def test_no_correction_is_lost_and_only_what_is_read_within_one_gives_way(read, corrected):
    cues = [Cue(start, start + length, "read") for start, length in read]
    fixes = [Cue(start + 1, start + 9, "mine", (start, start + n)) for start, n in corrected]
    found = with_corrections(cues, fixes)
    outside = [
        cue
        for cue in cues
        if not any(f.replaces[0] <= (cue.start + cue.end) / 2 <= f.replaces[1] for f in fixes)
    ]
    assert sorted(map(repr, found)) == sorted(map(repr, outside + fixes))
