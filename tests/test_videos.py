"""Videos as people bring them, read by the demo's model."""

import json
import shutil
import wave
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from helpers import frames_of, run, write_video
from lipscribe import LipscribeError, Reader
from lipscribe.video import decode
from lipscribe.video.crop import Crop
from lipscribe.video.picture import Pose, Window


@pytest.fixture(scope="module")
def example(examples):
    return examples[0]


@pytest.fixture(scope="module")
def frames(example):
    return frames_of(example.video)


def retimed(frames, rate, start=0.0):
    times = np.arange(0, (len(frames) - 1) / 25, 1 / rate)
    return {"frames": [frames[round(time * 25)] for time in times], "times": times + start}


def each(change):
    return lambda frames: {"frames": [change(frame) for frame in frames]}


def placed(frame, left, top=40):
    return cv2.copyMakeBorder(frame, top, 160 - top, left, 300 - left, cv2.BORDER_REPLICATE)


VARIANTS = {
    "30 fps.mp4": lambda f: retimed(f, 30),
    "60 fps.mkv": lambda f: retimed(f, 60),
    "uneven.webm": lambda f: {
        "frames": f,
        "times": np.arange(len(f)) / 25 + np.random.default_rng(0).uniform(0, 0.015, len(f)),
        "codec": "libvpx",
    },
    "late.mkv": lambda f: retimed(f, 25, start=5),
    "turned left.mov": lambda f: each(lambda x: np.rot90(x, -1))(f) | {"rotation": 90},
    "turned right.mp4": lambda f: each(np.rot90)(f) | {"rotation": -90},
    "upside down.mp4": lambda f: each(lambda x: np.rot90(x, 2))(f) | {"rotation": 180},
    "wide pixels.mp4": lambda f: (
        each(lambda x: cv2.resize(x, None, fx=0.5, fy=1))(f) | {"aspect": 2}
    ),
    "mirrored.avi": lambda f: each(np.fliplr)(f) | {"codec": "mpeg4"},
    "ten bits.mp4": lambda f: {"frames": f, "pixels": "yuv420p10le"},
    "animated.gif": lambda f: {"frames": f, "codec": "gif", "pixels": "gray"},
    "disc.vob": lambda f: {"frames": f, "codec": "mpeg2video"},
    "large.mp4": each(lambda x: cv2.resize(x, None, fx=5, fy=5)),
    "dim.mp4": each(lambda x: x // 4),
    "off centre \u5507.mp4": each(lambda x: placed(x, 280)),
    "moving.mp4": lambda f: {"frames": [placed(x, 20 + 2 * n, n) for n, x in enumerate(f)]},
    "grey start.mp4": lambda f: {"frames": [np.full_like(f[0], 128)] * 12 + f},
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_reads_like_the_clean_video(reader, example, frames, tmp_path, name):
    video = write_video(tmp_path / name, **VARIANTS[name](frames))
    assert reader.transcribe(video).text == example.text


def test_a_folder_of_frames_is_read_in_numeric_order(reader, example, frames, tmp_path):
    for number, frame in enumerate(frames):
        cv2.imwrite(str(tmp_path / f"frame{number}.png"), frame)
    (tmp_path / ".DS_Store").write_text("stray")
    assert reader.transcribe(tmp_path).text == example.text


def test_a_face_that_leaves_and_comes_back_elsewhere(reader, example, frames, tmp_path):
    first, second = ([placed(frame, left) for frame in frames] for left in (0, 290))
    video = write_video(tmp_path / "v.mp4", first + [first[0] * 0] * 50 + [second[0]] * 10 + second)
    before, after = reader.transcribe(video).segments
    assert before.text == after.text == example.text
    assert after.start - before.start == pytest.approx((len(frames) + 60) / 25, abs=0.09)


def test_of_two_faces_one_is_followed_even_when_it_leaves(reader, examples, tmp_path):
    left, right = (frames_of(example.video) for example in examples[:2])
    length = max(len(left), len(right))
    left, right = (frames + frames[-1:] * (length - len(frames)) for frames in (left, right))
    pairs = [*zip(left, right, strict=True), *((frame * 0, frame) for frame in right)]
    video = write_video(tmp_path / "two.mp4", [np.hstack(pair) for pair in pairs])
    assert reader.transcribe(video, face=1).text == examples[0].text
    assert reader.transcribe(video, face=2).text == f"{examples[1].text} {examples[1].text}"
    assert reader.transcribe(video).faces == 2
    ((since, until),) = reader.transcribe(video, face=1).unread
    assert (since, until) == pytest.approx((length / 25, 2 * length / 25), abs=0.2)
    with pytest.raises(LipscribeError, match="2 seen"):
        reader.transcribe(video, face=3)


@pytest.mark.parametrize("moment", [0, 20, 26])
def test_a_still_face_gives_no_segment(reader, frames, tmp_path, moment):
    assert reader.transcribe(write_video(tmp_path / "v.mp4", [frames[moment]] * 60)).segments == []


def test_speech_outside_the_phrases_is_unreadable(reader, example, tmp_path):
    (tmp_path / "phrases").write_text("thank you very much\nwhere is the station")
    transcript = Reader.load(reader.folder, phrases=tmp_path / "phrases").transcribe(example.video)
    assert (transcript.text, str(transcript)) == ("", "[unreadable]")


def test_a_word_that_training_never_saw_can_be_added(reader, examples, tmp_path):
    *opening, last = examples[0].text.split()
    (tmp_path / "words").write_text(f"zzyx {' '.join(reader.search.lexicon[last][0])}")
    (tmp_path / "phrases").write_text(f"{' '.join(opening)} zzyx\n{examples[1].text}")
    extended = Reader.load(
        reader.folder, phrases=tmp_path / "phrases", pronunciations=tmp_path / "words"
    )
    assert extended.transcribe(examples[0].video).text.split() == [*opening, "zzyx"]


def test_the_batch_size_of_a_stream_changes_nothing(reader, examples):
    pixels = [crop.pixels for e in examples[:3] for crop in reader.cropper().crops(e.video)]
    results = [
        [(s.start, s.end, s.text) for s in reader.stream(batch).read(map(Crop, range(999), pixels))]
        for batch in (1, 7, 1000)
    ]
    assert results[0] == results[1] == results[2]
    assert [text for _, _, text in results[0]] == [example.text for example in examples[:3]]


def test_each_bad_file_gets_one_line_and_stops_no_other(trained, example, frames, tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "cut.mp4").write_bytes(example.video.read_bytes()[:3000])
    whole = write_video(tmp_path / "cut.mkv", frames * 4).read_bytes()
    (tmp_path / "cut.mkv").write_bytes(whole[: len(whole) // 2])
    with wave.open(str(tmp_path / "sound.mov"), "w") as sound:
        sound.setparams((1, 2, 16000, 0, "NONE", ""))
        sound.writeframes(bytes(32000))
    write_video(tmp_path / "wall.mp4", [frames[0] * 0] * 20)
    shutil.copy(example.video, tmp_path / "good.mp4")
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile good.mp4\n")
    result = run(
        trained, "lipscribe", "transcribe", tmp_path, "gone.mp4", "--format", "json", fails=True
    )
    assert json.loads(result.stdout)["text"] == example.text
    causes = ["cut.mkv: cut short", "cut.mp4: not a video", "empty.mp4: the file is empty"]
    causes += [
        "list.mp4: not a video",
        "sound.mov: holds no picture",
        "wall.mp4: no face",
        "gone.mp4: No such",
    ]
    assert all(
        cause in line for cause, line in zip(causes, result.stderr.splitlines(), strict=True)
    )


@pytest.mark.parametrize(("limit", "value"), [("MAX_PIXELS", 1000), ("MAX_SECONDS", 1)])
def test_limits_refuse_before_any_frame(example, monkeypatch, limit, value):
    monkeypatch.setattr(decode, limit, value)
    with pytest.raises(LipscribeError, match="limit"):
        next(decode.pictures(example.video))


def test_subtitle_files_are_written_but_never_overwritten(trained, examples, tmp_path):
    command = ["lipscribe", "transcribe", *(e.video for e in examples[:2]), "--format", "srt"]
    assert "--output" in run(trained, *command, fails=True).stderr
    run(trained, *command, "--output", tmp_path)
    assert examples[0].text in next(tmp_path.rglob(f"{examples[0].video.stem}.srt")).read_text()
    assert "overwritten" in run(trained, *command, "--output", tmp_path, fails=True).stderr
    run(trained, *command, "--output", tmp_path, "--overwrite", "--end", "0:00.2")
    assert {path.read_text() for path in tmp_path.rglob("*.srt")} == {""}


def test_a_time_range_is_read_on_the_files_own_clock(reader, examples, tmp_path):
    parts = [frames_of(example.video) for example in examples]
    video = write_video(tmp_path / "v.mp4", [frame for part in parts for frame in part])
    start, end = len(parts[0]) / 25, (len(parts[0]) + len(parts[1])) / 25
    (found,) = reader.transcribe(video, start=start, end=end).segments
    assert found.text == examples[1].text
    assert found.start == pytest.approx(reader.transcribe(video).segments[1].start, abs=0.05)
    with pytest.raises(LipscribeError, match="no picture from 99 s"):
        reader.transcribe(video, start=99)


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_every_orientation_of_a_jpeg_is_shown_as_a_viewer_shows_it(tmp_path, turns, mirrored):
    stored = Image.fromarray(
        np.arange(48, dtype=np.uint8).reshape(6, 8).repeat(8, 0).repeat(8, 1) * 5
    )
    (exif := Image.Exif())[0x0112] = 1 + 2 * turns + mirrored
    stored.save(tmp_path / "1.jpg", exif=exif, quality=95)
    expected = np.array(ImageOps.exif_transpose(Image.open(tmp_path / "1.jpg")))
    (picture,), (height, width) = decode.pictures(tmp_path), expected.shape
    shown = picture.cut(
        Pose((width - 1) / 2, (height - 1) / 2, 1, 0), Window(width, height, width, 0)
    )
    assert abs(shown.astype(int) - expected).mean() < 3


def test_a_jump_of_a_broadcasts_clock_is_no_time(frames, tmp_path):
    times = np.arange(20) / 25 + 600 * (np.arange(20) >= 10)
    video = write_video(tmp_path / "v.ts", frames[:20], times)
    assert [picture.time for picture in decode.pictures(video)][-1] == pytest.approx(
        19 / 25, abs=0.1
    )


def test_an_avi_that_was_written_to_a_pipe_is_whole(frames, tmp_path):
    with (tmp_path / "v.avi").open("wb") as file:
        pipe = SimpleNamespace(write=file.write, name="v.avi")
        with av.open(pipe, "w") as media:
            stream = media.add_stream(
                "mpeg4", 25, width=frames[0].shape[1], height=frames[0].shape[0]
            )
            for frame in [*(av.VideoFrame.from_ndarray(f, "gray") for f in frames), None]:
                media.mux(stream.encode(frame))
    assert len(frames_of(tmp_path / "v.avi")) == len(frames)


@pytest.mark.parametrize("name", ["model.json", "reader.onnx", "grammar.jsgf", "dictionary.txt"])
def test_a_copied_model_works_and_a_damaged_one_is_named(reader, example, tmp_path, name):
    copy = shutil.copytree(reader.folder, tmp_path / "model")
    assert Reader.load(copy).transcribe(example.video).text == example.text
    (copy / name).write_bytes(b"damaged file " + (copy / name).read_bytes()[:50])
    with pytest.raises(LipscribeError, match=name):
        Reader.load(copy)
