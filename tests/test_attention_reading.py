"""A converted model as a reader like the others. Its weights are random, so its words are too."""

import json
import shutil
import sys

import numpy as np
import pytest
import torch

from helpers import ROOT, code_in, frames_of, read, run, write_video
from lipscribe import LipscribeError, Reader, evaluate
from lipscribe.calibrating import calibrate
from lipscribe.reading.attention.networks import Networks
from lipscribe.reading.attention.stream import LONGEST, PAUSE
from lipscribe.reading.model_folder import BASE, WEIGHTS
from lipscribe.recipes.conformer.network import ConformerReader
from lipscribe.training.weights import load_weights
from lipscribe.video.decode import pictures
from lipscribe.video.research_crops import WINDOW, AlreadyCropped

pytestmark = pytest.mark.filterwarnings("ignore:.*unchecked")


@pytest.fixture(scope="module")
def mouth(examples, reader):
    """The crops of a drawn face that speaks."""
    cropper = reader.cropper()
    return [picture.cut(cropper.find(picture), WINDOW) for picture in pictures(examples[0].video)]


@pytest.fixture
def clip(mouth, tmp_path):
    return write_video(tmp_path / "mouth.mp4", mouth)


def test_kept_keys_and_values_give_the_scores_of_whole_sentences(converted, clip):
    reader = Reader.load(converted)
    network = load_weights(ConformerReader(reader.info.shape), converted / WEIGHTS)
    crops, end = reader.utterances(clip, cropped=True)[0].crops, len(reader.info.tokens) - 1
    found = reader.recogniser.search(reader.recogniser.networks.encode(crops))
    with torch.no_grad():
        encoded, _ = network.encoder(network.front_end(torch.tensor(crops[None, :, 4:92, 4:92])))
        for own in found:
            tokens, places = torch.tensor([[end, *own.tokens]]), torch.arange(len(own.tokens) + 1)
            mask = torch.full((len(places),) * 2, -1e9).triu(1)
            decoder, _ = network.decoder(tokens, places, mask, (), network.decoder.look_at(encoded))
            language, _ = network.language_model(tokens, places, mask)
            following = 0, places, [*own.tokens, end]
            assert own.decoder == pytest.approx(decoder[following].tolist(), abs=1e-3)
            assert own.language == pytest.approx(language[following].sum().item(), abs=1e-3)
    assert len(found) == 5 and any(own.tokens for own in found)


def test_the_command_says_once_that_words_are_unchecked_and_needs_no_torch(
    converted, clip, tmp_path
):
    shutil.copy(clip, tmp_path / "again.mp4")
    (tmp_path / "list").write_text("Hello there!\n")
    line = ("transcribe", ".", "--model", converted, "--cropped", "--best-guess")
    options = ("--phrases", "list", "--format", "json")
    result = run(tmp_path, sys.executable, "-X", "importtime", "-m", "lipscribe", *line, *options)
    assert result.stderr.count("unchecked") == 1 and " torch\n" not in result.stderr
    first, second = map(json.loads, result.stdout.splitlines())
    assert first["segments"] == second["segments"] and first["checked"] is False
    [segment] = first["segments"]
    assert (segment["text"], segment["written"]) == ("hello there", "Hello there!")
    times = [time for word in segment["words"] for time in (word["start"], word["end"])]
    assert len(times) == 4 and times == sorted(times)


def test_a_grammar_holds_and_files_that_cannot_apply_are_refused(converted, clip, tmp_path):
    (tmp_path / "g").write_text("#JSGF V1.0; grammar g; public <a> = (yes | no) [thanks];")
    text = Reader.load(converted, grammar=tmp_path / "g").transcribe(
        clip, None, 0, True, cropped=True
    )
    assert text.text in ("yes", "no", "yes thanks", "no thanks")
    for model, files, remedy in (
        (converted, ("lm",), "--words favours"),
        (converted, ("grammar", "words"), "Give one"),
        (BASE, ("words",), "Put them in a list"),
    ):
        with pytest.raises(LipscribeError, match=remedy):
            Reader.load(model, **dict.fromkeys(files, tmp_path / "g"))


def test_still_lips_never_reach_the_network(converted, mouth, tmp_path, monkeypatch):
    noise = np.random.default_rng(0).normal(0, 2, (100, 96, 96))
    still = list((mouth[len(mouth) // 2] + noise).clip(0, 255).astype(np.uint8))
    monkeypatch.setattr(Networks, "encode", lambda *_: pytest.fail("it was read"))
    video = write_video(tmp_path / "still.mp4", still)
    assert Reader.load(converted).transcribe(video, cropped=True, best_guess=True).segments == []


def test_long_video_is_cut_where_the_lips_pause_or_else_before_it_is_too_long(
    converted, mouth, examples, tmp_path
):
    reader, rest = Reader.load(converted), mouth[-1:] * 150
    spoken = mouth[examples[0].word_frames[0][0] : examples[0].word_frames[-1][1]]
    paused = write_video(tmp_path / "paused.mp4", [*rest, *mouth] * 3)
    found = reader.utterances(paused, cropped=True)
    assert [own.first_frame // (len(mouth) + 150) for own in found] == [0, 1, 2]
    assert all(len(own.crops) <= len(mouth) + 2 * PAUSE for own in found)
    breathless = write_video(tmp_path / "breathless.mp4", spoken * (900 // len(spoken)))
    lengths = [len(own.crops) for own in reader.utterances(breathless, cropped=True)]
    assert max(lengths) <= LONGEST and sum(lengths) == len(frames_of(breathless))


def test_crops_keep_their_grey_levels_however_they_are_stored(mouth, tmp_path):
    for codec, pixels in (("ffv1", "gray"), ("ffv1", "yuv420p"), ("ffv1", "bgr0")):
        video = write_video(tmp_path / "stored.mkv", mouth[:5], None, codec, pixels)
        crops = [crop.pixels for crop in AlreadyCropped(WINDOW).crops(video)]
        assert abs(np.array(crops, int) - mouth[:5]).max() <= 1


def test_a_trained_reader_reads_research_crops_too(reader, examples, clip):
    assert reader.transcribe(clip, cropped=True, best_guess=True).text == examples[0].text


def test_a_changed_weight_is_noticed(converted, tmp_path):
    with (shutil.copytree(converted, tmp_path / "model") / WEIGHTS).open("r+b") as file:
        file.seek(-3, 2)
        file.write(b"xyz")
    with pytest.raises(LipscribeError, match=r"weights.safetensors: missing or damaged"):
        Reader.load(tmp_path / "model")
    (tmp_path / "model" / WEIGHTS).write_bytes(b"cut short")
    with pytest.raises(LipscribeError, match=r"weights.safetensors: missing or damaged"):
        Reader.load(tmp_path / "model")


def labelled(folder, videos, text):
    folder.mkdir()
    for number, frames in enumerate(videos):
        write_video(folder / f"{number}.mp4", frames).with_suffix(".txt").write_text(text)
    return folder


@pytest.mark.slow
def test_a_model_that_is_always_wrong_shows_next_to_nothing_once_calibrated(
    converted, mouth, tmp_path
):
    model = shutil.copytree(converted, tmp_path / "model")
    text = "the quick brown fox jumps over the lazy dog"
    with pytest.raises(LipscribeError, match="only 9 words"):
        calibrate(labelled(tmp_path / "few", [mouth], text), model, 0.035, cropped=True)
    folder = labelled(tmp_path / "more", [mouth[n:] for n in range(6)], text)
    before = evaluate(folder, model, cropped=True)
    assert before["checked"] is False and before["withheld"] < 1
    run(tmp_path, "lipscribe", "calibrate", folder, "--model", model, "--cropped")
    result = run(tmp_path, "lipscribe", "transcribe", folder, "--model", model, "--cropped")
    assert "unchecked" not in result.output
    assert evaluate(folder, model, cropped=True)["withheld"] >= 5 / 6


@pytest.mark.slow
def test_a_trained_model_is_calibrated_anew_and_its_old_description_is_kept(
    reader, examples, tmp_path
):
    model = shutil.copytree(reader.folder, tmp_path / "model")
    old, frames = read(model / "model.json"), frames_of(examples[0].video)
    videos = [frames + frames[-1:] * n for n in range(14)]
    folder = labelled(tmp_path / "videos", videos, examples[0].text)
    fitted = calibrate(folder, model, 0.035)
    assert (fitted.words, fitted.false) == (56, 0)
    assert (
        Reader.load(model).info.calibration.seen
        == fitted.confidence
        != reader.info.calibration.seen
    )
    assert [read(file) for file in (tmp_path / "backups").rglob("model.json")] == [old]
    with pytest.raises(LipscribeError, match="Calibrate a copy"):
        calibrate(folder, BASE, 0.035)


def test_whole_faces_are_read_and_served_as_the_manual_says(
    converted, clip, real_data, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(converted, "spanish")
    shutil.copyfile(real_data / "corpora/grid/s31/bgiq6p.mpg", "talk.mp4")
    [example] = code_in((ROOT / "docs/published.md").read_text(), "python")
    exec(example, names := {})
    transcript = (reader := Reader.load(converted)).transcribe("talk.mp4")
    assert transcript.segments and names["rows"]["caption"].tolist() == [str(transcript)]
    with pytest.raises(LipscribeError, match="add --cropped"):
        reader.transcribe(clip)
