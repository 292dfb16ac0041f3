"""Starting from a model, and training for other faces."""

import shutil

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import lipscribe
from helpers import configure, run, settings_of
from lipscribe.data.dataset import Dataset
from lipscribe.data.views import Jitter, random_view
from lipscribe.reading.model_folder import BASE
from lipscribe.recipes.reader import starting
from lipscribe.recipes.reader.lip_times import phoneme_steps
from lipscribe.recipes.reader.settings import ReaderSettings


@given(
    st.lists(st.lists(st.integers(4, 8), min_size=1, max_size=3), min_size=1, max_size=4),
    st.booleans(),
)
def test_clear_scores_are_aligned_exactly_with_or_without_pauses(lengths, pauses):
    units, words, spans = [], [], []
    for word in lengths:
        units += [0] * 14 * (pauses and bool(units))
        words.append([])
        for length in word:
            words[-1].append(len(spans) + 1)
            spans.append((len(units), len(units) + length))
            units += words[-1][-1:] * length
    scores = np.where(np.eye(13)[units], 0, -30.0)
    assert phoneme_steps(scores, words) == spans
    assert phoneme_steps(scores[: len(spans) - 1], words) is None


def test_another_face_is_the_same_for_a_whole_clip():
    still = torch.rand(4, 1, 70, 80).mul(255).repeat(1, 5, 1, 1)
    plain, varied = (
        random_view(still, 6, (48, 56), Jitter(0, 0, 0, variety), np.random.default_rng(0))
        for variety in (0, 1)
    )
    assert (varied - varied[:, :1]).abs().max() < 1e-3 < 0.3 < (varied - plain).abs().mean()


@pytest.mark.parametrize(
    ("trained", "validated", "variety"), [("ab", "a", 0), ("abcde", "a", 1), ("ab", "c", 1)]
)
def test_faces_are_varied_where_others_are_to_be_read(trained, validated, variety):
    assert ReaderSettings().for_speakers(list(trained), list(validated)).variety == variety


def test_new_words_are_added_to_a_model_without_changing_its_old_ones(trained, reader, monkeypatch):
    settings = settings_of(trained).changed({"reader.start_from": str(reader.folder)})
    settings = settings.model_copy(update={"project": lipscribe.Project(BASE, BASE)})
    data, video = Dataset.load(settings_of(trained).project), torch.randn(1, 9, 48, 56)
    old = starting.build(data, settings).eval()
    monkeypatch.setattr(starting, "frequent_words", lambda data: (["new/0/N"], ["new"]))
    new = starting.build(data, settings).eval()
    assert new.shape.words == [*old.shape.words, "new"]
    before, after = (net.members[0](video).split(net.classes, -1) for net in (old, new))
    for was, now in zip(before, after, strict=True):
        torch.testing.assert_close(now[..., : was.shape[-1]], was)


def test_a_corpus_that_base_has_seen_does_not_start_from_it(real_data, tmp_path):
    (tmp_path / "grid").mkdir()
    (tmp_path / "grid/s26").symlink_to(real_data / "corpora/grid/s26")
    run(tmp_path, "lipscribe", "init", "p", "--corpus", "grid", "--root", "grid")
    run(tmp_path / "p", "dvc", "repro", "split")
    settings = settings_of(tmp_path / "p")
    assert starting.starting_model(Dataset.load(settings.project), settings) is None


@pytest.mark.slow
def test_a_few_silent_takes_start_from_base_and_are_read(miracl, tmp_path):
    texts = ["stop navigation", "i love this game", "you are welcome", "previous", "choose"]
    for part, numbers in (("takes", range(1, 8)), ("others", range(8, 11))):
        (folder := tmp_path / part / "me").mkdir(parents=True)
        for video in (miracl(text, take) for text in texts for take in numbers):
            shutil.copy(video, folder)
            shutil.copy(video.with_suffix(".txt"), folder)
    run(tmp_path, "lipscribe", "init", "p", "--root", "takes")
    configure(tmp_path / "p", reader__members=1, reader__steps=150)
    run(tmp_path / "p", "dvc", "repro", "package")
    assert "adapted from base" in (tmp_path / "p/models/reader/README.md").read_text()
    assert (
        lipscribe.evaluate(tmp_path / "others", tmp_path / "p/models/reader")["best_guess_wer"]
        < 0.2
    )
