"""Lips and sound together, on the demo's drawn faces and synthetic voices."""

import json
import shutil
import wave

import av
import mlflow
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import client, read, run, runs
from lipscribe import LipscribeError, Reader
from lipscribe.corpora import demo
from lipscribe.phonetics.phonemes import UNITS
from lipscribe.reading.framewise.offsets import offsets
from lipscribe.reading.framewise.synchrony import MOST_OFFSET, OFFSETS, agreement
from lipscribe.video.crop import Crop
from lipscribe.video.sound import SAMPLE_RATE, sound
from lipscribe.video.spectrogram import FRAME_SAMPLES, Spectrogram
from noises import delayed

SAID, OTHER = "show white mats b", "open blue fans o"


def aloud(path, text, seed=7):
    rng = np.random.default_rng(seed)
    words, phonemes = demo.speak(text.split(), rng)
    demo.film(path, demo.SPEAKERS["face1"], phonemes, words[-1].end + 0.6, rng, aloud=True)
    return words


@pytest.fixture(scope="module")
def film(tmp_path_factory, reader):
    folder = tmp_path_factory.mktemp("aloud")
    words = aloud(video := folder / "said.mp4", SAID)
    aloud(folder / "other.mp4", OTHER)
    crops = [crop.pixels for crop in reader.cropper().crops(video)]
    return video, crops, sound(video), sound(folder / "other.mp4"), words


def shown(reader, crops, samples=None, batch=200):
    stream = reader.stream(batch, sound=None if samples is None else Spectrogram([samples]))
    return " ".join(s.text for s in stream.read(map(Crop, range(len(crops)), crops)) if s.text)


@pytest.mark.parametrize("seconds", [0, 0.3, -0.3])
def test_sound_tells_look_alikes_apart_even_out_of_step(reader, film, seconds):
    _, crops, samples, *_ = film
    assert shown(reader, crops, delayed(samples, seconds)) == SAID
    assert shown(reader, crops, delayed(samples, seconds), batch=1) == SAID


def test_the_sound_carries_on_when_the_mouth_is_covered_or_the_face_goes(reader, film):
    _, crops, samples, _, words = film
    first, end = (round(25 * time) for time in words[2][1:])
    covered = [*crops[:first], *(crop % 8 + 120 for crop in crops[first:end]), *crops[end:]]
    for seen in (covered, crops[:end] + [None] * len(crops[end:])):
        assert shown(reader, seen) != SAID == shown(reader, seen, samples)


def test_no_one_elses_voice_and_no_dropout_changes_what_the_lips_say(reader, film):
    _, crops, samples, other, _ = film
    noise = np.random.default_rng(0).normal(0, 3000, len(samples)).astype(np.int16)
    for heard in (other, samples * 0, noise):
        assert shown(reader, crops, heard) == shown(reader, crops)
    assert shown(reader, crops[:1] * len(crops), samples) == ""
    assert shown(reader, [None] * len(crops), samples) == ""


@pytest.mark.parametrize("first", range(0, 50, 5))
def test_a_dubbed_sentence_is_not_theirs_because_the_face_goes_for_a_while(reader, film, first):
    _, crops, _, other, _ = film
    seen = [None if first <= number < first + 18 else crop for number, crop in enumerate(crops)]
    assert set(shown(reader, seen, other).split()) <= {*SAID.split(), *shown(reader, seen).split()}


def test_words_that_the_lips_do_not_confirm_are_marked_as_heard(reader, film):
    video, crops, samples, _, words = film
    end = round(25 * words[2].end)
    seen = map(Crop, range(len(crops)), crops[:end] + [None] * len(crops[end:]))
    (segment,) = reader.stream(sound=Spectrogram([samples])).read(seen)
    assert [word.word for word in segment.words if word.heard] == SAID.split()[3:]
    assert not reader.transcribe(video, sound=True).heard


def test_sound_is_used_only_when_asked_for_and_there(reader, film, examples, tmp_path):
    video, silent = film[0], examples[0].video
    with av.open(str(video)) as source, av.open(str(tmp_path / "muted.mp4"), "w") as muted:
        stream = muted.add_stream_from_template(source.streams.video[0])
        for packet in filter(lambda packet: packet.size, source.demux(video=0)):
            packet.stream = stream
            muted.mux(packet)
    assert reader.transcribe(video).segments == reader.transcribe(tmp_path / "muted.mp4").segments
    assert reader.transcribe(video).segments != reader.transcribe(video, sound=True).segments
    assert reader.transcribe(silent, sound=True) == reader.transcribe(silent)
    with pytest.raises(LipscribeError, match="cannot use sound"):
        Reader.load("base").transcribe(video, sound=True)


def test_the_commands_take_sound(reader, film, tmp_path):
    (tmp_path / "me").mkdir()
    (tmp_path / "me/a.mp4").write_bytes(film[0].read_bytes())
    (tmp_path / "me/a.txt").write_text(SAID)
    options = ("--model", reader.folder, "--sound", "--format", "json")
    for command, key, wanted in (("transcribe", "text", SAID), ("evaluate", "wer", 0)):
        assert json.loads(run(tmp_path, "lipscribe", command, "me", *options).stdout)[key] == wanted


def test_the_report_has_word_error_against_noise(trained):
    noise = read(trained / "reports/metrics.json")["noise"]
    assert noise["clean"]["both"] < noise["clean"]["lips"]
    assert noise["clean"]["sound"] < noise["-15 dB"]["sound"]
    assert (trained / "reports/figures/word_error_in_noise.png").exists()


@pytest.mark.slow
def test_the_listener_is_swept_and_its_winner_served(project):
    options = ("--trials", "2", "--set", "listener.steps=20")
    run(project, "lipscribe", "sweep", "experiments/listener.yaml", *options)
    assert len(runs(project, "metrics.`val/noisy_wer` > 0")) >= 2
    logged = client(project).search_logged_models(["0"], "name = 'listener'")[0]
    served = mlflow.pyfunc.load_model(logged.artifact_location)
    chances = served.predict(np.zeros((9, 4, 40), np.float32))
    assert list(chances.columns) == list(UNITS) and np.allclose(chances.sum(axis=1), 1)


@given(st.integers(0, 999), st.integers(-3, 20), st.integers(1, 9))
def test_spectra_do_not_depend_on_how_the_sound_arrives(seed, first, frames):
    rng = np.random.default_rng(seed)
    samples = rng.normal(0, 999, 16 * FRAME_SAMPLES).astype(np.int16)
    pieces = Spectrogram(np.split(samples, np.sort(rng.integers(len(samples), size=9))))
    pieces.forget(first)
    whole = Spectrogram([samples])(-3, 30)[first + 3 :][:frames]
    np.testing.assert_allclose(pieces(first, first + frames), whole, atol=1e-3)


def test_sound_that_nothing_reads_is_not_kept():
    heard = Spectrogram()
    heard.skip(3600 * SAMPLE_RATE)
    for _ in range(60):
        heard.add(np.ones(SAMPLE_RATE, np.int16))
    assert heard.end == 3660 * SAMPLE_RATE and len(heard._samples) < 30 * SAMPLE_RATE


@given(st.integers(0, 999), st.sampled_from(OFFSETS.tolist()))
def test_an_offset_is_found(seed, offset):
    rng = np.random.default_rng(seed)
    heard = np.eye(len(UNITS))[rng.integers(len(UNITS), size=30).repeat(2)]
    seen = heard[MOST_OFFSET + offset :][: len(heard) - 2 * MOST_OFFSET]
    found = offsets({"a": agreement(seen, heard).sum(1)}, {"a": "me"})
    assert found == {"a": offset if abs(offset) > 1 else 0}


def test_labels_stay_with_the_picture_when_the_sound_is_out_of_step(real_data, tmp_path):
    (folder := tmp_path / "videos/me").mkdir(parents=True)
    video, shifts = real_data / "corpora/grid/s1/bbaf2n.mpg", {"a": 0, "b": 0.28, "c": -0.2}
    for name, seconds in shifts.items():
        shutil.copyfile(video, folder / f"{name}.mpg")
        (folder / f"{name}.txt").write_text("bin blue at f two now")
        with wave.open(str(folder / f"{name}.wav"), "wb") as file:
            file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            file.writeframes(delayed(sound(video), seconds).tobytes())
    run(tmp_path, "lipscribe", "init", "p", "--root", "videos")
    run(tmp_path / "p", "dvc", "repro", "align")
    rows = map(json.loads, (tmp_path / "p/data/alignments.jsonl").read_text().splitlines())
    edges = np.array([[word[2] for word in row["word_times"][:5]] for row in rows])
    assert abs(edges - edges[0]).max() <= 0.06
