import re
import shutil

import pytest

from helpers import ROOT, settings_of
from lipscribe import LipscribeError, Project, layout
from lipscribe.params import write_settings
from lipscribe.sweeps.study_file import Range, read_study

TEMPLATE = layout.PACKAGE / "template/params.yaml"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("train:\n  learnig_rate: 0.1", "Did you mean 'learning_rate'"),
        ("trian:\n  epochs: 1", "Did you mean 'train'"),
        ("train:\n  dropout: 1.5", "train: dropout: .*1.5"),
        ("train:\n  epochs: 1\n  epochs: 2", "line 3.*duplicate"),
        ("train: [", "line 1"),
        ("epochs", "no settings"),
        ("split: {val: 0.7}", "no share under"),
    ],
)
def test_a_fault_is_named(tmp_path, text, message):
    (tmp_path / "params.yaml").write_text(text)
    with pytest.raises(LipscribeError, match=f"params.yaml.*{message}"):
        settings_of(tmp_path)


def test_exponents_capitals_and_windows_line_ends(tmp_path):
    (tmp_path / "params.yaml").write_bytes(
        b"\xef\xbb\xbftrain:\r\n  decay: 1e-6\r\ncorpus:\r\n  name: GRID\r\n"
    )
    settings = settings_of(tmp_path)
    assert (settings.train.decay, settings.corpus.name) == (1e-6, "grid")


def test_writing_changes_one_line_and_keeps_its_comment(tmp_path):
    path = shutil.copy(TEMPLATE, tmp_path / "params.yaml")
    before = path.read_text().splitlines()
    write_settings(Project.find(tmp_path), {"train.frames": 11})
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
        ("network: stcnn\nvary: {reader.seed: [0, 1]}", "of the stcnn cannot change"),
        ("vary: {train.seed: [0], reader.seed: [0]}", "cannot change"),
    ],
)
def test_a_bad_study_is_refused_before_it_runs(tmp_path, defaults, text, message):
    (tmp_path / "study.yaml").write_text(f"figure: bars\n{text}")
    with pytest.raises(LipscribeError, match=message):
        read_study(tmp_path / "study.yaml", defaults, {})


def test_a_study_trains_the_network_that_it_varies_and_a_range_follows_the_setting(
    tmp_path, defaults
):
    path = tmp_path / "study.yaml"
    path.write_text("figure: search\nvary: {reader.learning_rate: [0.1, 0.2]}")
    assert read_study(path, defaults, {}).recipe.name == "reader"
    path.write_text(
        "figure: search\nvary: {train.motion: {low: 0, high: 1}, train.frames: {low: 2, high: 4}}"
    )
    motion, frames = read_study(path, defaults, {}).space.values()
    assert isinstance(motion, Range) and (type(motion.low), type(frames.low)) == (float, int)


@pytest.mark.parametrize(
    "text", [TEMPLATE.read_text(), "", "train:\nsplit: {}\ncorpus: {name: demo}"]
)
def test_the_template_shows_the_defaults_and_any_key_may_be_left_out(tmp_path, defaults, text):
    (tmp_path / "params.yaml").write_text(text)
    assert settings_of(tmp_path).model_dump() == defaults.model_dump()


def test_the_manual_lists_every_setting(defaults):
    listed = set(re.findall(r"`(\w+)`", (ROOT / "docs/settings.md").read_text()))
    keys = {key.rpartition(".")[2] for key in defaults.dotted(*type(defaults).model_fields)}
    assert keys - listed == set()
