"""Checks that need real faces and voices. They skip without LIPSCRIBE_TEST_DATA."""

import shutil
import wave

import cv2
import jiwer
import numpy as np
import pytest

from helpers import configure, frames_of, read, run, write_video
from joining import join, loose_cue
from lipscribe import LipscribeError
from lipscribe.corpora import grid
from lipscribe.corpora.vidtimit import read_prompts
from lipscribe.corpora.whisper import WhisperUnavailable, label_from_sound
from lipscribe.files import read_jsonl
from lipscribe.phonetics.alignment import force_align
from lipscribe.phonetics.dictionary import look_up
from lipscribe.phonetics.spelling import spoken_words, transcript_choices
from lipscribe.reading.subtitles import subtitles
from lipscribe.video.crop import Cropper, crop_video
from lipscribe.video.detectors import find_detector
from lipscribe.video.regions import REGIONS
from lipscribe.video.sound import sound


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
    assert (
        force_align(samples, [[[word]] for word in words], look_up(words, {}, "test"))[0].words
        == []
    )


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
    assert (
        jiwer.wer(
            " ".join(read_prompts(source / "prompts.txt")["sa2"]),
            " ".join(spoken_words(heard.cues[0].text)),
        )
        <= 0.5
    )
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


def test_the_sound_chooses_how_a_number_is_said(real_data):
    """bbaf2n.mpg says "bin blue at f two now"; a price is usually said with its unit."""
    choices = transcript_choices("Remember: bin blue at f $2 now")
    lexicon = look_up((word for choice in choices for way in choice for word in way), {}, "test")
    found, _ = force_align(sound(real_data / "corpora/grid/s1/bbaf2n.mpg"), choices, lexicon)
    assert [span.label for span in found.words] == "bin blue at f two now".split()


@pytest.mark.parametrize(
    "name", ["dropout.mkv", "rate-changes.ts", "anti-phase.mp4", "second-track.mkv"]
)
def test_odd_sound_gives_the_true_times(real_data, name):
    words = "bin blue at f two now".split()
    samples = sound(real_data / "cases/sound" / name)
    found, _ = force_align(samples, [[[word]] for word in words], look_up(words, {}, "test"))
    assert found.words[0].start == pytest.approx(0.92, abs=0.04)


def test_a_person_is_followed_across_a_cut_and_never_exchanged(real_data):
    def seconds_seen(face):
        cropper = Cropper(find_detector("yunet").for_thread(), REGIONS["mouth"].window, face)
        crops = cropper.crops(real_data / "cases/video/two-then-one.mp4")
        return sum(crop.pixels is not None for crop in crops) / 25, cropper.follower.unread

    assert seconds_seen(None) == (pytest.approx(9, abs=0.3), [])
    assert seconds_seen(2) == (pytest.approx(3, abs=0.3), [pytest.approx((3, 9), abs=0.3)])


def test_a_mouth_alone_is_refused_for_what_it_is(real_data):
    with pytest.raises(LipscribeError, match="eyes must be in view"):
        mouths(real_data / "cases/video/mouth-only.mp4")


def test_loose_cues_get_their_true_times_and_a_wrong_one_is_listed(real_data, tmp_path):
    sources = sorted((real_data / "corpora/grid/s1").glob("*.mp4"))[:12]
    said = [
        found.describe()[0]
        for found in grid.find(real_data / "corpora/grid")
        if found.video in sources
    ]
    starts = join(sources, video := tmp_path / "videos/s1/talk.mkv")
    rng = np.random.default_rng(0)
    cues = [loose_cue(found, start, rng) for found, start in zip(said, starts, strict=True)]
    cues[5] = (*cues[5][:2], "Thank you very much for watching this")
    video.with_suffix(".en.srt").write_text(subtitles(cues, "srt"))
    run(tmp_path, "lipscribe", "init", "mine", "--root", "videos")
    run(tmp_path / "mine", "dvc", "repro", "align")
    assert list(read(tmp_path / "mine/reports/align.json")["skipped"]) == ["s1/talk@00006"]
    rows = list(read_jsonl(tmp_path / "mine/data/alignments.jsonl"))
    true = [[s + w.start for w in found.word_times] for found, s in zip(said, starts, strict=True)]
    errors = np.array([[w[1] for w in row["word_times"]] for row in rows]) - np.delete(true, 5, 0)
    assert np.median(abs(errors)) < 0.04


def test_whisper_labels_a_long_recording_cue_by_cue(real_data, tmp_path):
    source = real_data / "corpora/vidtimit"
    names = sorted(path.stem for path in source.glob("fadg0/audio/s*.wav"))
    with wave.open(str(tmp_path / "long.wav"), "w") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(
            np.concatenate([sound(source / f"fadg0/audio/{n}.wav") for n in names]).tobytes()
        )
    try:
        heard = label_from_sound(tmp_path / "long.wav", "openai/whisper-tiny")
    except WhisperUnavailable:
        pytest.skip("openai/whisper-tiny cannot be downloaded")
    said = " ".join(word for name in names for word in read_prompts(source / "prompts.txt")[name])
    text = " ".join(cue.text for cue in sorted(heard.cues + heard.doubtful))
    assert len(heard.cues) > 1 and jiwer.wer(said, " ".join(spoken_words(text))) < 0.4
