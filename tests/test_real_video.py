"""Checks that need real faces and voices. They skip without LIPSCRIBE_TEST_DATA."""

import shutil

import cv2
import jiwer
import numpy as np
import pytest

from helpers import configure, frames_of, read, run, write_video
from lipscribe import LipscribeError
from lipscribe.corpora.vidtimit import read_prompts
from lipscribe.corpora.whisper import WhisperUnavailable, label_from_sound
from lipscribe.phonetics.alignment import force_align
from lipscribe.phonetics.dictionary import look_up
from lipscribe.video.crop import crop_video
from lipscribe.video.decode import sound
from lipscribe.video.detectors import find_detector
from lipscribe.video.regions import REGIONS


def mouths(video):
    return crop_video(video, find_detector("yunet").for_thread(), REGIONS["mouth"].window)


def test_word_edges_agree_with_grids_own(real_data, tmp_path):
    run(
        tmp_path, "lipscribe", "init", ".", "--corpus", "grid", "--root", real_data / "corpora/grid"
    )
    configure(tmp_path, corpus__speakers=["s26", "s31"])
    run(tmp_path, "dvc", "repro", "align")
    report = read(tmp_path / "reports/align.json")
    assert report["kept"] == 20 and report["median_word_edge_error_seconds"] <= 0.03


def test_words_that_do_not_fit_the_sound_are_not_aligned(real_data):
    words = "thank you very much for that".split()
    samples = sound(real_data / "corpora/grid/s1/bbaf2n.mpg")
    assert force_align(samples, words, look_up(words, {}, "test")).words == []


def test_a_cut_mpeg_stream_is_noticed(real_data, tmp_path):
    whole = (real_data / "corpora/grid/s1/bbaf2n.mpg").read_bytes()
    (tmp_path / "cut.mpg").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(LipscribeError, match="cut short"):
        frames_of(tmp_path / "cut.mpg")


def test_vidtimit_as_published_becomes_clips(real_data, tmp_path):
    root = real_data / "corpora/vidtimit"
    run(tmp_path, "lipscribe", "init", ".", "--corpus", "vidtimit", "--root", root)
    run(tmp_path, "dvc", "repro", "split")
    assert [len(read(tmp_path / "data/split.json")[p]) for p in ("train", "val", "test")] == [
        8,
        1,
        1,
    ]
    assert len(read(tmp_path / "data/clips/classes.json")) > 30


def test_a_tilted_moving_head_gives_the_same_mouth(real_data, tmp_path):
    video = real_data / "corpora/grid/s1/bbaf2n.mpg"
    frames = []
    for number, frame in enumerate(frames_of(video)):
        move = cv2.getRotationMatrix2D((180, 170), 20, 1.2)
        move[:, 2] += 100 + 40 * np.sin(number / 8), 60
        frames.append(cv2.warpAffine(frame, move, (560, 440), borderMode=cv2.BORDER_REPLICATE))
    clean, moved = mouths(video), mouths(write_video(tmp_path / "moved.mp4", frames))
    # Landmarks may place the two a few pixels apart, but then alike in every frame.
    pairs = zip(clean, moved[:, 6:-6, 6:-6], strict=True)
    assert np.mean([cv2.matchTemplate(a, b, cv2.TM_CCOEFF_NORMED) for a, b in pairs], 0).max() > 0.9


@pytest.mark.parametrize(("name", "frames"), [("lrarzn", 75), ("sgib8n", 75), ("lrae3s", 74)])
def test_grids_oddities_are_cropped_whole(real_data, name, frames):
    crops = mouths(real_data / f"corpora/grid/s1/{name}.mpg")
    assert len(crops) == frames and crops.std(axis=(1, 2)).min() > 5


def test_whisper_labels_are_marked_and_doubtful_ones_left_out(real_data, tmp_path):
    source, model = real_data / "corpora/vidtimit", "openai/whisper-tiny"
    try:
        heard = label_from_sound(source / "fadg0/audio/sa2.wav", model)
    except WhisperUnavailable:
        pytest.skip(f"{model} cannot be downloaded")
    assert jiwer.wer(" ".join(read_prompts(source / "prompts.txt")["sa2"]), " ".join(heard)) <= 0.5
    (tmp_path / "videos/her").mkdir(parents=True)
    write_video(tmp_path / "videos/her/a.mp4", [np.zeros((32, 32), np.uint8)])
    shutil.copy(source / "fadg0/audio/sa2.wav", tmp_path / "videos/her/a.wav")
    run(tmp_path, "lipscribe", "init", "mine", "--root", "videos")
    configure(tmp_path / "mine", corpus__whisper=model)
    run(tmp_path / "mine", "dvc", "repro", "prepare")
    assert read(tmp_path / "mine/data/manifest.jsonl")["model_labelled"]
    recording = (source / "fadg0/audio/sa2.wav").read_bytes()
    backwards = np.frombuffer(recording[44:], np.int16)[::-1].tobytes()
    (tmp_path / "backwards.wav").write_bytes(recording[:44] + backwards)
    with pytest.raises(LipscribeError, match="doubtful"):
        label_from_sound(tmp_path / "backwards.wav", model)
