import json

import pytest
from praatio import textgrid

from lipscribe import LipscribeError
from lipscribe.corpora.catalogue import corpus_folder, corpus_of
from lipscribe.corpora.demo import write_demo
from lipscribe.corpora.listing import list_corpus
from lipscribe.corpora.timing import time_corpus
from lipscribe.data.tables import Tables, write_tables
from lipscribe.data.utterances import Utterance
from lipscribe.files import digest
from lipscribe.per_video import Tally
from lipscribe.phonetics.spans import Span
from lipscribe.recipes.reader.labels import UNKNOWN_SPEECH, label_table
from lipscribe.video.detectors import find_detector


@pytest.fixture
def corpus(tmp_path, defaults):
    def read(name, files, speakers=()):
        for path, text in files.items():
            (tmp_path / "in" / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "in" / path).write_text(text)
        tally = Tally(defaults.project, "test")
        settings = defaults.changed(
            {"corpus.name": name, "corpus.root": "in", "corpus.speakers": speakers}
        )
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


def test_a_video_with_a_label_is_used_or_listed_at_any_depth(corpus, defaults):
    files = dict.fromkeys(
        ["ann/day1/a.mp4", "ann/day2/a.vob", "ann/b.xyz", "ann/c.gif", "ann/c.jpg"], ""
    )
    files |= {"ann/day1/a.txt": "One", "ann/day2/a.lab": "Two", "ann/b.txt": "Three"}
    files |= {"ann/c.align": "0 100 sil\n100 200 four", "ann/notes.txt": "No video"}
    found, tally = corpus("folder", files | {"bob/a.mp4": "", "bob/a.txt": "?"}, speakers=["ann"])
    assert {r.id: r.words for r in found} == {
        "ann/day1/a": ["one"],
        "ann/day2/a": ["two"],
        "ann/b": ["three"],
        "ann/c": ["four"],
    }
    assert {r.speaker for r in found} == {"ann"} and not tally.skipped


@pytest.mark.parametrize(
    ("sets", "lists", "parts"),
    [
        (
            ["mvlrs_v1/main/7", "mvlrs_v1/main/8", "mvlrs_v1/pretrain/7"],
            {"test.txt": "7/00001 NF", "val.txt": "8/00001"},
            ["test", None, "val"],
        ),
        (["test/aB", "trainval/cD", "pretrain/cD"], {}, ["test", None, None]),
    ],
)
def test_lrs_brings_its_official_split(corpus, sets, lists, parts):
    files = {f"{folder}/00001.mp4": "" for folder in sets}
    files |= {f"{folder}/00001.txt": "Text:  IT'S 4\nConf:  4\n" for folder in sets}
    found, _ = corpus("lrs", files | lists)
    assert [r.part for r in found] == parts and all(r.words == ["it's", "four"] for r in found)


def textgrid_text(tmp_path, seconds=3, **tiers):
    grid = textgrid.Textgrid()
    for name, labels in tiers.items():
        spans = [(0.5 + n / 2, 1 + n / 2, label) for n, label in enumerate(labels)]
        grid.addTier(textgrid.IntervalTier(name, spans, 0, seconds))
    grid.save(str(tmp_path / "grid"), "long_textgrid", True)
    return (tmp_path / "grid").read_text()


@pytest.mark.parametrize(
    ("tiers", "phonemes"),
    [
        (
            {"words": ["oh", "<unk>", "[laughter]"], "phones": ["OW1", "spn", "spn"]},
            ["OW", "SPN", "SPN"],
        ),
        ({"words": ["oh"], "phones": ["o\u028a"]}, []),
        ({"speaker one": ["Oh!"]}, []),
    ],
)
def test_an_aligners_textgrid(corpus, tmp_path, tiers, phonemes):
    (found,), _ = corpus(
        "folder", {"me/a.mp4": "", "me/a.TextGrid": textgrid_text(tmp_path, **tiers)}
    )
    assert found.words == ["oh"] and [span.label for span in found.phoneme_times] == phonemes


def test_unknown_speech_is_trained_neither_as_silence_nor_as_a_phoneme(tmp_path):
    spans = [Span("OW", 0.2, 0.4), Span("SPN", 0.4, 0.8)]
    write_tables(
        tmp_path / "clips",
        [Utterance("a", "me", "", ["oh"], 25, [Span("oh", 0.2, 0.4)], spans, [])],
    )
    tables = Tables(tmp_path / "clips")
    assert not ((tables.clips["start"] < 0.79) & (tables.clips["end"] > 0.41)).any()
    assert (label_table(tables.sounds, [], [])[tables.ticks[40:80]] == UNKNOWN_SPEECH).all()


def test_the_demo_is_the_same_every_time(tmp_path):
    for name in "ab":
        write_demo(tmp_path / name, 2)
    assert digest(tmp_path / "a") == digest(tmp_path / "b")


def test_without_yunet_the_message_names_haar(monkeypatch, tmp_path):
    monkeypatch.setenv("LIPSCRIBE_YUNET", str(tmp_path / "missing.onnx"))
    with pytest.raises(LipscribeError, match=r"missing\.onnx.*haar"):
        find_detector("yunet")
