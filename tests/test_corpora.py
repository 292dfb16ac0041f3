import json
import wave

import numpy as np
import pytest

from lipscribe import LipscribeError
from lipscribe.corpora.catalogue import corpus_folder, corpus_of
from lipscribe.corpora.demo import write_demo
from lipscribe.corpora.listing import list_corpus
from lipscribe.corpora.timing import time_corpus
from lipscribe.files import digest
from lipscribe.per_video import Tally
from lipscribe.video.decode import sound
from lipscribe.video.detectors import find_detector


@pytest.fixture
def corpus(tmp_path, defaults):
    def read(name, files):
        for path, text in files.items():
            (tmp_path / "in" / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "in" / path).write_text(text)
        tally = Tally(defaults.project, "test")
        settings = defaults.changed({"corpus.name": name, "corpus.root": "in"})
        return list_corpus(
            corpus_of(settings), corpus_folder(settings), settings.corpus, tally
        ), tally

    return read


def test_grid_takes_words_from_names_and_ignores_strays(corpus):
    names = [
        "s1/bbaf2n.mpg",
        "s1/SWWZZP.MP4",
        "s1/._bbaf2n.mpg",
        "__MACOSX/s1/x.mpg",
        "s1/bbaw2n.mpg",
    ]
    (first, second), tally = corpus("grid", dict.fromkeys(names, "video"))
    assert (first.words, first.phrase) == (
        "set white with z zero please".split(),
        "set white with z",
    )
    assert (second.id, second.speaker) == ("s1/bbaf2n", "s1")
    assert list(tally.skipped) == ["s1/bbaw2n.mpg"]


def test_what_is_skipped_is_listed_and_too_much_fails(corpus, tmp_path):
    files = {
        "me/a.webm": "",
        "me/A.TXT": "Hello",
        "me/b.webm": "",
        "me/c.webm": "",
        "me/c.txt": "?",
    }
    (kept,), tally = corpus("folder", files)
    assert kept.words == ["hello"]
    tally.report(max_skipped=0.7)
    reasons = " ".join(json.loads((tmp_path / "reports/test.json").read_text())["skipped"].values())
    assert "b.webm: has no transcript" in reasons and "c.txt: holds no words" in reasons
    with pytest.raises(LipscribeError, match="2 of 3"):
        tally.report(max_skipped=0.5)


@pytest.mark.parametrize(("keep", "labels"), [(True, ["TCL", "T", "UX"]), (False, ["T", "UW"])])
def test_timit_labels_are_kept_or_folded(corpus, tmp_path, keep, labels):
    phn = "0 800 h#\n800 1600 tcl\n1600 2400 t\n2400 4000 ux"
    files = {"me/a.mp4": "", "me/a.phn": phn, "me/b.mp4": "", "me/b.txt": "qzxv"}
    recordings, tally = corpus("folder", files)
    times = time_corpus(recordings, tmp_path, {}, keep, tally)
    assert [span.label for span in times["me/a"].phonemes] == labels
    assert times["me/a"].phonemes[0].start == 0.05
    assert "unknown word 'qzxv'" in tally.skipped["me/b"]


def test_the_demo_is_the_same_every_time(tmp_path):
    for name in "ab":
        write_demo(tmp_path / name, 2)
    assert digest(tmp_path / "a") == digest(tmp_path / "b")


def test_without_yunet_the_message_names_haar(monkeypatch, tmp_path):
    monkeypatch.setenv("LIPSCRIBE_YUNET", str(tmp_path / "missing.onnx"))
    with pytest.raises(LipscribeError, match=r"missing\.onnx.*haar"):
        find_detector("yunet")


def test_a_rooms_hum_is_not_taken_for_speech(tmp_path):
    hum = np.random.default_rng(0).normal(0, 300, 32000)
    for name, loudness in {"hum": 1, "speech": np.repeat([1, 8, 1, 6], 8000)}.items():
        with wave.open(str(tmp_path / name), "w") as file:
            file.setparams((1, 2, 16000, 0, "NONE", ""))
            file.writeframes((hum * loudness).astype(np.int16).tobytes())
    assert sound(tmp_path / "hum") is None
    assert len(sound(tmp_path / "speech")) == 32000
