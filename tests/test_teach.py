"""`lipscribe teach` and the model in the package, on real video."""

import json
import shutil
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file

import lipscribe
from alterations import crops_under
from helpers import frames_of, read, release, run, write_video
from lipscribe import LipscribeError, Reader, teach
from lipscribe.files import digest
from lipscribe.reading.model_folder import BASE
from studio_client import put_takes

TEXTS = ["stop navigation", "i love this game", "you are welcome", "have a good time", "previous"]
WRITTEN = {
    "previous": "\u6211\u8981\u559d\u6c34\uff01",
    "you are welcome": "You're welcome, Zo\u00eb",
}


@pytest.fixture
def takes(miracl, tmp_path):
    (folder := tmp_path / "takes/me").mkdir(parents=True)
    for text in TEXTS:
        for video in (miracl(text, take) for take in (1, 2, 3)):
            shutil.copyfile(video, folder / video.name)
            (folder / f"{video.stem}.txt").write_text(WRITTEN.get(text, text))
    return folder.parent


def test_taught_phrases_are_read_as_written_and_others_are_withheld(takes, miracl, tmp_path):
    program = "import sys, lipscribe; lipscribe.teach('takes', 'm'); print('torch' in sys.modules)"
    assert run(tmp_path, sys.executable, "-c", program).output == "False\n"
    model = shutil.move(tmp_path / "m", tmp_path / "elsewhere")
    shutil.rmtree(takes)
    reader = Reader.load(model)
    right = [
        [s.caption for s in reader.transcribe(miracl(text, take)).segments]
        == [WRITTEN.get(text, text)]
        for text in TEXTS
        for take in range(4, 11)
    ]
    others = ["excuse me", "thank you", "good bye", "begin", "choose", "hello", "web"]
    shown = [reader.transcribe(miracl(text, take)).text for text in others for take in (1, 2, 3)]
    assert np.mean(right) >= 0.7 and np.mean(list(map(bool, shown))) <= 0.1

    frames = [frames_of(miracl(text, 5)) for text in TEXTS[:2]]
    film = [frame for own in frames for frame in own[:1] * 15 + own + own[-1:] * 15]
    video = write_video(tmp_path / "long.mp4", film, [n / 13 for n in range(len(film))])
    subtitles = run(tmp_path, "lipscribe", "transcribe", video, "--model", model, "--format", "srt")
    assert subtitles.stdout.splitlines()[2::4] == TEXTS[:2] and subtitles.stderr == ""


def test_a_mirrored_video_is_read_like_the_plain_one(takes, miracl, tmp_path):
    reader = Reader.load(teach(takes, tmp_path / "model").model)
    frames = [frames_of(miracl(text, take)) for take in (5, 6) for text in TEXTS]
    film = [frame for own in frames for frame in own[:1] * 15 + own + own[-1:] * 15]
    times = [number / 15 for number in range(len(film))]
    plain, mirrored = (
        [s.text for s in reader.transcribe(write_video(tmp_path / "a.mp4", own, times)).segments]
        for own in (film, [frame[:, ::-1] for frame in film])
    )
    assert sum(map(bool, mirrored)) >= sum(map(bool, plain)) - 1 >= 5
    assert set(mirrored) <= {"", *reader.written}


def test_a_side_lamp_costs_a_poor_cameras_face_next_to_nothing(real_data, tmp_path):
    folder, texts = real_data / "corpora/miracl/F02", TEXTS[:4]
    names = {file.read_text().strip(): file.stem[:-3] for file in folder.glob("*_01.txt")}

    def video(text, take):
        return folder / f"{names[text]}_{take:02}.mp4"

    reader = Reader.load(teach(put_takes(tmp_path / "me", video, texts), tmp_path / "model").model)
    left = [(text, video(text, take)) for text in texts for take in range(4, 11)]

    def right(crops_of):
        readings = ((text, reader.stream().read(crops_of(path))) for text, path in left)
        return sum([s.text for s in segments] == [text] for text, segments in readings)

    lit = right(lambda path: crops_under("a side lamp", reader.cropper, path))
    assert lit >= right(lambda path: reader.cropper().crops(path)) - 2 >= 16


def test_real_silence_is_no_take_and_no_phrase(real_data, tmp_path):
    case = real_data / "cases/found/idle-take"
    lesson = teach(case / "takes", tmp_path / "model")
    assert [video.name for video in lesson.skipped] == ["bin-2.mp4"]
    reader = Reader.load(lesson.model)
    assert [reader.transcribe(video).segments for video in case.glob("*.mp4")] == [[]] * 3


def test_untaught_speech_that_runs_into_a_phrase_is_not_two_phrases(real_data, tmp_path):
    case = real_data / "cases/found/joined-unsaid-word"
    reader = Reader.load(teach(case / "takes", tmp_path / "model").model)
    assert [str(reader.transcribe(video)) for video in case.glob("*.mp4")] == ["[unreadable]"] * 2


def test_a_mouth_that_opens_waits_and_closes_says_nothing(real_data, tmp_path):
    case = real_data / "cases/found/mouth-opening"
    reader = Reader.load(teach(case / "takes", tmp_path / "model").model)
    assert [reader.transcribe(video).text for video in case.glob("*.mp4")] == [""] * 2


def test_only_what_changed_is_worked_on_and_no_picture_is_kept(takes, miracl, tmp_path):
    model = teach(takes, tmp_path / "model").model
    (model / "notes.txt").write_text("mine")
    before = {file: file.stat().st_mtime_ns for file in model.glob("takes/*")}
    for video in takes.glob("me/words06*.mp4"):
        video.unlink()
    shutil.copyfile(miracl("hello", 1), takes / "me/new.mp4")
    (takes / "me/new.txt").write_text("\ufeffHello!\r\n\r\n")
    lesson = teach(takes, model)
    after = {file: file.stat().st_mtime_ns for file in model.glob("takes/*")}
    assert (lesson.new, lesson.phrases["Hello!"], len(lesson.phrases)) == (1, 1, 5)
    assert len(after) == 13 and len(after.items() & before.items()) == 12
    assert (model / "notes.txt").exists()
    assert {key: rows.shape[1:] for key, rows in load_file(min(after)).items()} == {
        "speed": (),
        "shape": (210,),
        "texture_change": (144,),
        "embedding": (128,),
    }
    assert all("trained on it" in why for why in _evaluated(takes, miracl, model).values())


def _evaluated(takes, miracl, model):
    shutil.copyfile(miracl(TEXTS[0], 9), takes / "me/unseen.mp4")
    (takes / "me/unseen.txt").write_text(TEXTS[0])
    figures = lipscribe.evaluate(takes, model)
    assert (figures["videos"], figures["wer"], len(figures["skipped"])) == (1, 0, 13)
    return figures["skipped"]


def test_bad_takes_are_named_and_the_rest_is_taught(takes, miracl, tmp_path):
    folder = takes / "me"
    write_video(folder / "still.mp4", frames_of(miracl("hello", 1))[:1] * 30)
    (folder / "broken.mp4").write_bytes(b"no video")
    shutil.copyfile(miracl("hello", 2), folder / "unlabelled.mp4")
    shutil.copyfile(miracl("choose", 2), folder / "wrong.mp4")
    for name in ("still", "broken", "wrong"):
        (folder / f"{name}.txt").write_text(TEXTS[0])
    result = run(tmp_path, "lipscribe", "teach", "takes", "--output", "model")
    assert "reads 5 phrases, from 16 takes" in result.stdout
    for cause in ("still.mp4: the lips say nothing", "broken.mp4: not a", "unlabelled.mp4: has no"):
        assert cause in result.stderr
    assert "wrong.mp4: is unlike" in result.stdout


def test_teaching_replaces_nothing_else(takes, tmp_path, monkeypatch):
    trained = shutil.copytree(BASE, tmp_path / "trained")
    for folder in (trained, takes):
        (folder / "landmarker.tflite").touch()
    for output in (trained, takes, takes / "me/words06_01.txt"):
        with pytest.raises(LipscribeError, match="holds something else"):
            teach(takes, output)
    monkeypatch.setenv("LIPSCRIBE_LANDMARKER", str(tmp_path / "absent.task"))
    with pytest.raises(LipscribeError, match="Point LIPSCRIBE_LANDMARKER"):
        teach(takes, tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_a_model_that_loses_takes_is_backed_up_and_the_user_is_told(takes, miracl, tmp_path):
    before = read(teach(takes, tmp_path / "model").model / "model.json")
    put_takes(tmp_path / "others", miracl, ["hello", TEXTS[0]])
    told = run(tmp_path, "lipscribe", "teach", "others", "--output", "model").stderr
    (old,) = tmp_path.glob("backups/*/model")
    assert "loses 12 takes" in told and repr(TEXTS[1]) in told and repr(TEXTS[0]) not in told
    assert old.parent.name in told and read(old / "model.json") == before
    assert len(Reader.load(old).written) == len(TEXTS)
    assert teach(tmp_path / "others", tmp_path / "model").backup is None


@pytest.mark.parametrize("pattern", ["embedder.onnx", "model.json", "takes/*"])
def test_damage_is_never_signed_as_good(takes, tmp_path, pattern):
    model = teach(takes, tmp_path / "model").model
    whole, file = digest(model), min(model.glob(pattern))
    file.write_bytes(broken := file.read_bytes()[:-4] + b"oops")
    with pytest.raises(LipscribeError, match=f"{file.name}: missing or damaged"):
        Reader.load(model)
    assert (teach(takes, model).backup / file.relative_to(model)).read_bytes() == broken
    assert digest(model) == whole


def _reverse_the_phrases(model):
    fields = read(model / "model.json")
    (model / "model.json").write_text(json.dumps(fields | {"phrases": fields["phrases"][::-1]}))


def test_reordered_phrases_keep_their_takes_or_are_refused(takes, miracl, tmp_path):
    old = release("071feca", tmp_path / "code")
    run(tmp_path, "lipscribe", "teach", takes, "--output", "old", **old)
    video, new = miracl(TEXTS[0], 5), teach(takes, tmp_path / "new").model
    _reverse_the_phrases(new)
    for model in (new, tmp_path / "old"):
        assert Reader.load(model).transcribe(video).text == TEXTS[0]
    _reverse_the_phrases(tmp_path / "old")
    with pytest.raises(LipscribeError, match="damaged"):
        Reader.load(tmp_path / "old")


def _with_one_value_spoilt(value, bad):
    """Each way to put `bad` in one place. Of many values in a row, the first few stand for all."""
    yield bad
    keys = value if isinstance(value, dict) else range(len(value) if type(value) is list else 0)
    for key in list(keys)[: 2 if len(keys) > 12 else None]:
        for inner in _with_one_value_spoilt(value[key], bad) if key != "shape" else [bad]:
            (copy := value.copy())[key] = inner
            yield copy


@pytest.mark.parametrize("kind", ["trained", "taught"])
def test_a_null_anywhere_in_a_description_is_explained(kind, takes, tmp_path):
    model = tmp_path / "model"
    shutil.copytree(BASE, model) if kind == "trained" else teach(takes, model)
    for fields in _with_one_value_spoilt(read(model / "model.json"), None):
        (model / "model.json").write_text(json.dumps(fields))
        with pytest.raises(LipscribeError, match="damaged"):
            Reader.load(model)


def test_cues_are_told_apart_by_both_their_times(miracl, tmp_path):
    frames = frames_of(miracl("hello", 1)) + frames_of(miracl("stop navigation", 1))
    (folder := tmp_path / "takes").mkdir()
    write_video(folder / "a.mp4", frames, [n / 15 for n in range(len(frames))])
    cues = "WEBVTT\n\n00:00.000 --> 00:00.400\nHello\n\n00:00.450 --> 00:0{}\nStop\n"
    for end, new in (("1.200", 2), ("1.500", 1)):
        (folder / "a.vtt").write_text(cues.format(end))
        lesson = teach(folder, tmp_path / "model")
        assert (lesson.phrases, lesson.new) == ({"Hello": 1, "Stop": 1}, new)


def test_base_is_small_credits_grid_and_gives_way_to_a_folder(tmp_path, monkeypatch):
    assert sum(file.stat().st_size for file in BASE.iterdir()) < 5_000_000
    assert "CC BY 4.0" in (BASE / "README.md").read_text()
    monkeypatch.chdir(tmp_path)
    assert Reader.load("base").scores(np.zeros((3, 70, 80), np.uint8)).shape[0] == 3
    shutil.copytree(BASE, "base")
    assert Reader.load("base").folder.resolve() == tmp_path / "base"


def test_base_reads_grid_but_is_never_scored_on_what_it_saw_however_encoded(real_data, tmp_path):
    video = real_data / "corpora/grid/s1/bbaf2n.mpg"
    command = ("lipscribe", "transcribe", video, "--model", "base", "--format", "json")
    assert json.loads(run(tmp_path, *command, "--best-guess").stdout)["text"].startswith("bin blue")
    (tmp_path / "s1").mkdir()
    write_video(tmp_path / "s1/bbaf2n.mp4", frames_of(video))
    (tmp_path / "s1/bbaf2n.txt").write_text("bin blue at f two now")
    with pytest.raises(LipscribeError, match="trained on it"):
        lipscribe.evaluate(tmp_path, "base")
