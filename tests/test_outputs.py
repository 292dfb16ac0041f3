"""Nothing is lost: not the last good model, and not what a user added to an output."""

import shutil

import pytest

from helpers import read, run
from lipscribe import Project, Reader, layout
from lipscribe.files import atomic, digest, write_text
from lipscribe.reading.model_folder import BASE
from lipscribe.storage.outputs import replacing


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(OSError, match="full"), atomic(tmp_path / "file") as partial:
        partial.write_text("ne")
        raise OSError("disk full")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("file", "old")]


def test_our_own_files_are_replaced_and_the_users_are_kept(tmp_path):
    def is_special(name):
        return name.name == "special"

    def write(**files):
        with replacing(Project(tmp_path, tmp_path), layout.REPORTS, is_special) as folder:
            for name, text in files.items():
                write_text(folder / name, text)

    def contents(folder):
        return {
            path.name: path.read_text() for path in (tmp_path / folder).rglob("*") if path.is_file()
        }

    write(same="1", changed="1", edited="1", stale="1")
    for name in ("edited", "deep/added", "special"):
        write_text(tmp_path / "reports" / name, "mine")
    write(same="1", changed="2", edited="2")
    assert contents("reports") == {"same": "1", "changed": "2", "edited": "2", "added": "mine"}
    assert contents("backups") == {"edited": "mine", "special": "mine", ".gitignore": "*\n"}

    (tmp_path / "reports/link").symlink_to(tmp_path / "backups")
    write(same="1")
    assert (tmp_path / "reports/link").is_symlink()
    (tmp_path / layout.WRITTEN).unlink()
    write(new="1")
    assert contents("reports") == {"new": "1"} and contents("backups")["added"] == "mine"


@pytest.mark.parametrize("deleted", ["data/cache", "data/written.txt"])
def test_an_old_listener_never_joins_a_model_that_has_none(project, deleted):
    shutil.rmtree(project / deleted) if deleted == "data/cache" else (project / deleted).unlink()
    (project / "models/listener_weights/history.json").write_text("[]")
    run(project, "lipscribe", "stage", "package")
    assert not Reader.load(project / "models/reader").can_listen
    assert not list(project.glob("models/reader/listener*"))


def test_a_model_that_was_copied_over_the_projects_is_used_and_then_kept(project):
    shutil.rmtree(model := project / "models/reader")
    shutil.copytree(BASE, model)
    assert not Reader.load(model).synthetic
    (project / layout.PACKAGED / "README.md").write_text("Another")
    assert Reader.load(model).synthetic
    assert digest(*project.glob("backups/*/models/reader/reader.onnx")) == digest(
        BASE / "reader.onnx"
    )


def test_a_failed_package_keeps_the_model_and_a_good_one_keeps_the_users_files(project, examples):
    model, listed = project / "models/reader", project / "language/phrases.txt"
    (model / "notes.txt").write_text("mine")
    (model / "README.md").write_text("my card")
    (project / "reports/figures/mine.png").write_text("mine")
    before = digest(model)
    listed.write_text("open \u043c\u0438\u0440")
    output = run(project, "dvc", "repro", fails=True).output
    assert "language/phrases.txt: unknown word" in output and ".partial" not in output
    assert digest(model) == before

    listed.write_text(examples[0].text)
    assert "backups" in run(project, "dvc", "repro").output
    assert (
        Reader.load(model).search.kind == "phrases"
        and read(project / "reports/headline.json")["wer"] > 0.9
    )
    assert (
        (model / "notes.txt").read_text()
        == (project / "reports/figures/mine.png").read_text()
        == "mine"
    )
    assert [path.read_text() for path in project.glob("backups/*/*/*/*")] == ["my card"]
