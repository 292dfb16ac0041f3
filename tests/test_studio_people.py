"""Several people in one folder, and which model reads for each."""

import shutil
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import configure, release, run
from lipscribe import Project
from lipscribe.files import content_lines
from lipscribe.reading.model_folder import BASE
from lipscribe.studio.comparison import Comparison, Score
from lipscribe.studio.journal import Journal
from lipscribe.studio.library import Library
from lipscribe.studio.person import Person
from lipscribe.studio.workspace import Workspace
from studio_client import contents, counts, put_takes, studio_in

TEXTS = ["stop navigation", "i love this game", "you are welcome"]


def test_names_and_phrases_never_become_paths(own_project, examples):
    with studio_in(own_project) as studio:
        for name in ("../up", "/tmp/x", "..", ".hidden", "a/b", "<b>", "", "a\nb", "a."):
            assert "error" in studio.ask("people/choose", name=name)
            assert "error" in studio.ask("people/rename", name=name)
            assert "error" in studio.get("/api/state", params={"person": name}).json()
        assert studio.get("/api/state").status_code == 422
        studio.person = studio.ask("people/choose", name=" Zoe\u0308 O'Brien")["person"]
        assert studio.ask("people/choose", name="zo\u00eb o'brien")["person"] == studio.person
        assert counts(studio.keep(examples[0].video, "../../x"))["../../x"] == 1
    assert {file.parent.name for file in contents(own_project / "recordings")} == {
        "Zo\u00eb O'Brien"
    }


def test_one_persons_edits_undo_and_choices_leave_the_other_alone(tmp_path, miracl):
    for name in ("Ann", "Bob"):
        put_takes(tmp_path / "recordings" / name, miracl, TEXTS)
    video = miracl(TEXTS[0], 5)
    with studio_in(tmp_path) as studio:
        studio.keep(miracl("previous", 1), "Pills", 0.6, "Bob")
        before = studio.state("Bob")
        studio.ask("speech", "Ann", confirm=True, voice="Hers")
        studio.ask("phrases/edit", "Ann", old=TEXTS[0], written="Leave me alone")
        studio.state("Ann")
        assert studio.read(video, "Ann") == ["Leave me alone"]
        assert studio.read(video, "Bob") == TEXTS[:1]
        studio.ask("undo", "Ann")
        assert "nothing to undo" in studio.ask("undo", "Ann")["error"]
        assert studio.state("Bob") == before and counts(before)["Pills"] == 1


def test_a_name_changes_with_all_that_is_theirs_and_changes_back(tmp_path, miracl):
    put_takes(tmp_path / "recordings/me", miracl, TEXTS)
    with studio_in(tmp_path) as studio:
        studio.ask("people/choose", name="Bob")
        studio.ask("phrases/add", written="Water")
        assert "already called" in studio.ask("people/rename", name="bob")["error"]
        before = counts(studio.state())
        assert studio.ask("people/rename", name="Ann")["people"] == ["Ann", "Bob"]
        assert "No one here is called me" in studio.keep(miracl("previous", 1), "a", 0.6)["error"]
        assert counts(studio.state("Ann")) == before and not list(tmp_path.rglob("me"))
        assert studio.read(miracl(TEXTS[0], 5), "Ann") == TEXTS[:1]
        assert studio.ask("undo", "Ann")["person"] == "me"
        assert "Water" not in counts(studio.ask("undo"))


def test_a_name_that_the_settings_use_stays(own_project):
    configure(own_project, split__test=["me"])
    with studio_in(own_project) as studio:
        assert "settings name me" in studio.ask("people/rename", name="Ann")["error"]


PHRASES = st.sampled_from(["Yes", "yes!", "No", "Water", "Shared"])
STEPS = st.tuples(st.integers(0, 1), st.sampled_from(["add", "edit", "delete", "undo"]))


@given(st.lists(st.tuples(STEPS, PHRASES, PHRASES), max_size=8))
def test_the_projects_list_has_everyones_phrases_and_no_one_sees_anothers(tmp_path_factory, steps):
    folder = tmp_path_factory.mktemp("people")
    (folder / "params.yaml").write_text("corpus: {name: folder, root: recordings}")
    (folder / "dvc.yaml").write_text("lipscribe")
    (folder / "language").mkdir()
    (listed := folder / "language/phrases.txt").write_text("# Mine\nShared\n")
    workspace = Workspace(Project(folder, folder))
    people = [Person(workspace, name) for name in ("Ann", "Bob")]
    for person in people:
        person.update()
    libraries = [Library(person, Journal(person)) for person in people]
    earlier = [[], []]
    for (who, action), one, other in steps:
        library, before = libraries[who], [own.lists.written() for own in libraries]
        if action != "undo":
            earlier[who].append(before[who])
            getattr(library, f"{action}_phrase")(*[one, other][: 1 + (action == "edit")])
        elif earlier[who]:
            library.journal.undo()
            assert library.lists.written() == earlier[who].pop()
        assert libraries[1 - who].lists.written() == before[1 - who]
        everyones = {text for own in libraries for text in own.lists.written()}
        assert {line.lower().strip("!") for _, line in content_lines(listed)} == everyones
    for library in libraries:
        library.journal.close()


def test_the_projects_model_shows_only_that_persons_phrases(own_project, reader, examples):
    model = shutil.copytree(reader.folder, own_project / "models/reader")
    (model / "grammar.jsgf").unlink()
    (model / "phrases.txt").write_text("\n".join(example.text for example in examples))
    with studio_in(own_project) as studio:
        for name, (video, text, _) in zip(("Ann", "Bob"), examples, strict=False):
            studio.ask("people/choose", name=name)
            studio.keep(video, text.title(), person=name)
        assert studio.read(examples[0].video, "Ann") == [examples[0].text.title()]
        assert studio.read(examples[0].video, "Bob") == ["[unreadable]"]


OLD_STUDIO = """
import sys
from pathlib import Path
from fastapi.testclient import TestClient
from lipscribe import Project
from lipscribe.studio.history import History
from lipscribe.studio.server import create_app
from lipscribe.studio.workspace import Workspace

page = TestClient(create_app(Project.here(), 80), headers={"host": "localhost:80"})
page.post("/api/phrases/add", json={"written": "Not yet recorded"})
page.post("/api/speech", json={"confirm": True, "voice": "Here"})
for name in ("Bob", "Ann"):
    page.post("/api/speaker", json={"name": name})
    while page.get("/api/state").json()["teaching"]:
        pass
line = {"id": "1", "text": "Said before", "sure": True, "choices": []}
History(Workspace(Project.here())).add(line, [])
"""


def test_a_folder_of_the_last_release_opens_whole(tmp_path, miracl):
    old, folder = release("071feca", tmp_path / "code"), tmp_path / "mine"
    put_takes(folder / "recordings/Ann", miracl, TEXTS)
    put_takes(folder / "recordings/Bob", miracl, TEXTS[:2])
    run(folder, sys.executable, "-c", OLD_STUDIO, **old)
    shutil.rmtree(folder / "recordings/Bob")
    for _ in range(2):
        with studio_in(folder) as studio:
            assert studio.get("/api/people").json() == {"people": ["Ann", "Bob"], "first": "Ann"}
            for name, texts in (("Ann", TEXTS), ("Bob", TEXTS[:2])):
                state = studio.state(name)
                assert counts(state) == dict.fromkeys(texts, 3) | {"Not yet recorded": 0}
                assert (state["confirm"], state["voice"], state["notice"]) == (True, "Here", "")
                assert [s["text"] for s in state["said"]] == ["Said before"] * (name == "Ann")
                assert studio.read(miracl(TEXTS[0], 5), name) == TEXTS[:1]


def test_the_model_changes_only_for_one_that_reads_better_and_says_so(tmp_path, miracl):
    """base, which cannot read these phrases, stands for a trained model."""
    shutil.copytree(BASE, trained := tmp_path / "models/reader")
    with studio_in(tmp_path) as studio:
        session = studio.app.state.studio.session("me")
        for take in (1, 2, 3):
            session.keep_take(miracl(TEXTS[0], take), TEXTS[0], corrected=True)
        state = studio.state()
        assert (state["model"], state["models"]) == ("trained", ["trained", "taught"])
        put_takes(tmp_path / "recordings/me", miracl, TEXTS[1:])
        state = studio.state()
        assert state["model"] == "taught" and "Now reading with your takes" in state["notice"]
        assert "on 6 of your takes" in state["comparison"]

        studio.ask("notice/dismiss")
        (trained / "model.json").write_text((trained / "model.json").read_text() + "\n")
        assert (studio.state()["model"], studio.state()["notice"]) == ("taught", "")
        studio.ask("model", kind="trained")
        studio.keep(miracl(TEXTS[1], 4), TEXTS[1], 1.1)
        assert studio.state()["model"] == "trained"


@pytest.mark.parametrize(
    ("trained", "better"), [((9, 0), "trained"), ((7, 0), "taught"), ((9, 1), "taught")]
)
def test_a_change_of_model_needs_a_clear_lead_and_no_more_wrong_words(trained, better):
    found = Comparison(10, {"trained": Score(*trained), "taught": Score(6, 0)})
    assert found.better_than("taught") == better
