"""`lipscribe evaluate`."""

import json
import shutil

import pytest

import lipscribe
from helpers import read, run, runs
from lipscribe import LipscribeError


@pytest.fixture
def labelled(examples, tmp_path):
    folder = tmp_path / "labelled"
    for speaker in ("ann", "bob"):
        shutil.copytree(examples[0].video.parent, folder / speaker)
    (folder / "bob/0.txt").write_text("Open green chairs o.")
    return folder


def test_a_folder_is_scored_by_speaker_and_logged_in_a_project(project, labelled):
    (labelled / "bob/unlabelled.mp4").touch()
    (labelled / "bob/1.mp4").write_text("damaged")
    found = json.loads(run(project, "lipscribe", "evaluate", labelled, "--format", "json").stdout)
    assert found["wer"] == found["best_guess_wer"] == 5 / 24 and found["withheld"] == 1 / 6
    assert found["wer_interval"][0] < found["wer"] < found["wer_interval"][1]
    assert {name: own["wer"] for name, own in found["speakers"].items()} == {
        "ann": 0,
        "bob": 5 / 12,
    }
    assert [error["video"] for error in found["errors"]] == ["bob/0", "bob/1"]
    assert list(found["skipped"]) == ["bob/unlabelled"] and "1.mp4" in found["failed"][0]
    assert runs(project)[0].data.metrics["test/wer"] == found["wer"]


def test_two_models_differ_only_if_the_videos_show_it(reader, labelled, tmp_path):
    worse = shutil.copytree(reader.folder, tmp_path / "worse")
    assert not lipscribe.evaluate(labelled, [reader.folder, worse])["difference"]["wer_differs"]
    (worse / "grammar.jsgf").write_text("public <a> = find green bats;")
    printed = run(
        tmp_path, "lipscribe", "evaluate", labelled, "--model", worse, "--model", reader.folder
    )
    assert f"They differ: {reader.folder} is better" in printed.stdout


def test_a_model_is_never_scored_on_its_training_videos(trained, reader, tmp_path):
    split = read(trained / "data/split.json")
    found = lipscribe.evaluate(trained / "data/fetched/demo", reader.folder)
    assert sorted(found["skipped"]) == split["train"]
    assert found["videos"] == len(split["val"] + split["test"])
    with pytest.raises(LipscribeError, match="holds no videos"):
        lipscribe.evaluate(tmp_path, reader.folder)
