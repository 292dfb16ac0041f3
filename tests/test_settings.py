import shutil

import pytest

from helpers import ROOT, run
from lipscribe import LipscribeError
from lipscribe.project import init_project
from lipscribe.settings import load_settings, write_settings
from lipscribe.tracking.study_file import read_study


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("train:\n  learnig_rate: 0.1", "Did you mean 'learning_rate'"),
        ("trian:\n  epochs: 1", "Did you mean 'train'"),
        ("train:\n  dropout: 1.5", "train: dropout: .*1.5"),
        ("train:\n  epochs: 1\n  epochs: 2", "line 3.*duplicate"),
        ("train: [", "line 1"),
        ("", "no settings"),
    ],
)
def test_a_fault_is_named(tmp_path, text, message):
    (tmp_path / "params.yaml").write_text(text)
    with pytest.raises(LipscribeError, match=f"params.yaml.*{message}"):
        load_settings(tmp_path / "params.yaml")


def test_exponents_capitals_and_windows_line_ends(tmp_path):
    (tmp_path / "p").write_bytes(
        b"\xef\xbb\xbftrain:\r\n  decay: 1e-6\r\ncorpus:\r\n  name: GRID\r\n"
    )
    settings = load_settings(tmp_path / "p")
    assert (settings.train.decay, settings.corpus.name) == (1e-6, "grid")


def test_writing_changes_one_line_and_keeps_its_comment(tmp_path):
    path = shutil.copy(ROOT / "params.yaml", tmp_path / "params.yaml")
    before = path.read_text().splitlines()
    write_settings(path, {"train.frames": 11})
    (changed,) = [line for line in path.read_text().splitlines() if line not in before]
    assert changed.startswith("  frames: 11") and "# each clip" in changed


@pytest.mark.parametrize("path", sorted((ROOT / "experiments").iterdir()), ids=lambda p: p.name)
def test_every_shipped_study_has_a_plan(path, defaults):
    assert read_study(path, defaults, {}).plan(None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("vary: {train.frmes: [1]}", "Did you mean 'frames'"),
        ("vary: {split.seed: [1]}", "cannot change"),
        ("vary: {train.frames: {low: 1, high: 3}}", "give a list"),
        ("vary: {train.dropout: [2]}", "dropout"),
    ],
)
def test_a_bad_study_is_refused_before_it_runs(tmp_path, defaults, text, message):
    (tmp_path / "study.yaml").write_text(f"figure: bars\n{text}")
    with pytest.raises(LipscribeError, match=message):
        read_study(tmp_path / "study.yaml", defaults, {})


def test_init_never_overwrites(tmp_path):
    (tmp_path / "params.yaml").write_text("train: {epochs: 7}")
    assert "params.yaml" in run(tmp_path, "lipscribe", "init", ".").stdout
    assert (tmp_path / "params.yaml").read_text() == "train: {epochs: 7}"
    assert (tmp_path / "dvc.yaml").read_text() == (ROOT / "dvc.yaml").read_text()
    with pytest.raises(LipscribeError, match="another corpus"):
        init_project(tmp_path, "grid", None)


def test_init_keeps_the_pipeline_off_the_users_files(tmp_path):
    (tmp_path / "data/clips").mkdir(parents=True)
    with pytest.raises(LipscribeError, match="overlaps"):
        init_project(tmp_path, "folder", tmp_path / "data/clips")
    with pytest.raises(LipscribeError, match="writes there"):
        init_project(tmp_path, "demo", None)
