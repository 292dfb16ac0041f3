"""From a published checkpoint to a model folder, which must give what the authors' code gives."""

import csv
import hashlib
import json
import os
import shutil
import sys
import threading
from collections import defaultdict
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
import torch

from helpers import read, run, wait_for
from lipscribe import LipscribeError, Reader
from lipscribe.reading import published
from lipscribe.reading.attention.folder import read_info
from lipscribe.recipes.conformer.conversion import convert
from lipscribe.video.decode import pictures
from lipscribe.video.detectors import find_detector
from lipscribe.video.research_crops import WINDOW, ResearchCropper
from made_up_checkpoints import LETTERS, write_checkpoint
from studio_client import studio_in

pytestmark = pytest.mark.filterwarnings("ignore:.*unchecked")


@pytest.mark.parametrize("size", ["small", pytest.param("large", marks=pytest.mark.slow)])
def test_the_converted_model_gives_the_authors_outputs_and_five_best(size, real_data, tmp_path):
    given = real_data / "pretrained"
    run(tmp_path, sys.executable, given / "make_checkpoint.py", size, "checkpoint")
    run(tmp_path, "lipscribe", "convert", "checkpoint", "--output", "model")
    reader, videos = Reader.load(tmp_path / "model"), sorted((given / "mouths").iterdir())
    assert len(videos) == 3
    for video in videos:
        outputs = np.load(given / size / f"expected/{video.stem}.npz")
        wanted = read(given / size / f"expected/{video.stem}.json")
        [utterance] = reader.utterances(video, cropped=True)
        encoded = reader.recogniser.networks.encode(utterance.crops)
        assert abs(encoded.frames[::5] - outputs["encoder"]).max() < 1e-3
        found = reader.recogniser.search(encoded)
        assert [own.tokens for own in found] == [own["tokens"] for own in wanted]
        for ours, theirs in zip(found, wanted, strict=True):
            scores = [theirs[name] for name in ("score", "decoder", "ctc", "lm")]
            own = [ours.score, sum(ours.decoder), ours.ctc, ours.language]
            assert own == pytest.approx(scores, abs=0.02)
    text = reader.transcribe(video, cropped=True, best_guess=True).text
    assert text == wanted[0]["text"].lower()
    for folder in ("checkpoint", "model"):
        shutil.rmtree(tmp_path / folder)  # Gigabytes.


@pytest.mark.slow
def test_crops_lie_where_the_authors_do(real_data):
    windows, errors = defaultdict(dict), []
    with (real_data / "pretrained/windows.csv").open() as rows:
        for video, frame, *window in list(csv.reader(rows))[1:]:
            windows[video][int(frame)] = list(map(float, window))
    for video, theirs in windows.items():
        cropper, own = ResearchCropper(find_detector("yunet").for_thread()), []
        for number, pose in enumerate(map(cropper.find, pictures(real_data / "corpora" / video))):
            if pose and number in theirs:
                x, y, side, degrees = theirs[number]
                shift = (pose.x - x) * 96 / side, (pose.y - y) * 96 / side
                size, turn = pose.unit * WINDOW.span / side - 1, np.degrees(pose.angle) - degrees
                own.append([*shift, np.hypot(*shift), abs(size), abs(turn)])
        errors.append(np.median(own, axis=0))
    assert (np.array(errors)[:, 2:] < [5, 0.08, 4]).all(axis=1).sum() >= 26
    assert np.hypot(*np.mean(errors, axis=0)[:2]) < 1


def rewrite(checkpoint, change):
    torch.save(change(torch.load(checkpoint / "model.pth")), checkpoint / "model.pth")


def test_the_other_layout_needs_only_its_file_and_the_token_list(tmp_path):
    checkpoint = write_checkpoint(tmp_path / "checkpoint", rel_pos_type="latest")
    shutil.rmtree(checkpoint / "lm")
    convert(checkpoint, tmp_path / "first")

    def renamed(name):
        return name.replace("encoder.frontend.", "frontend.").replace(
            "encoder.embed.0.", "proj_encoder."
        )

    rewrite(checkpoint, lambda state: {renamed(name): state[name] for name in state})
    (checkpoint / "model.json").unlink()
    units = "".join(f"{token} {n}\r\n" for n, token in enumerate(LETTERS[1:-1], 1))
    (checkpoint / "unigram5000_units.txt").write_text(units)
    convert(checkpoint / "model.pth", tmp_path / "second")
    assert read(tmp_path / "second/model.json") == read(tmp_path / "first/model.json")


@pytest.mark.parametrize(
    "letter, language, beam, weight, bonus", [("Ñ", "es", 30, 0.4, 0), ("好", "zh", 20, 0.3, 0.3)]
)
def test_each_language_gets_its_authors_search(letter, language, beam, weight, bonus, tmp_path):
    convert(write_checkpoint(tmp_path / "a", [*LETTERS[:-1], letter, "<eos>"]), tmp_path / "b")
    search = (info := read_info(tmp_path / "b")).search
    assert info.language == language
    assert (search.beam, search.language_weight, search.length_bonus) == (beam, weight, bonus)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_what_cannot_be_run_exactly_is_refused_by_name_and_no_code_runs(tmp_path):
    whole, bias = write_checkpoint(tmp_path / "whole"), "decoder.output_layer.bias"

    def refused(reason, change=dict, **settings):
        shutil.rmtree(tmp_path / "own", ignore_errors=True)
        rewrite(checkpoint := shutil.copytree(whole, tmp_path / "own"), change)
        (checkpoint / "model.json").write_text(json.dumps({"char_list": LETTERS} | settings))
        with pytest.raises(LipscribeError, match=reason):
            convert(checkpoint, tmp_path / "model")
        assert {entry.name for entry in tmp_path.iterdir()} == {"whole", "own"}

    refused("holds more than weights", lambda state: state | {"trap": Trap(tmp_path / "ran")})
    refused("relu_type is 'prelu'", relu_type="prelu")
    refused("transformer_input_layer is 'conv1d'", transformer_input_layer="conv1d")
    refused("aux_encoder.weight", lambda state: state | {"aux_encoder.weight": torch.ones(2)})
    refused("no weights for decoder.out.bias", lambda s: {n: s[n] for n in s if n != bias})
    refused(rf"{bias} has the shape \(3,\)", lambda state: state | {bias: torch.ones(3)})
    refused(f"{bias} is not finite", lambda state: state | {bias: state[bias] * torch.nan})
    refused("gives 3 tokens", char_list=LETTERS[:3])
    (whole / "lm/model.json").write_text('{"model_module": "default"}')
    refused("model_module is 'default'")
    with pytest.raises(LipscribeError, match="holds something already"):
        convert(whole, whole)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A local server in Hugging Face's place, with a tiny checkpoint. Gives what it is asked."""
    folder, asked, files = write_checkpoint(tmp_path / "hub"), [], []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    for name, *_ in published.DOWNLOADS:
        content = (folder / name).read_bytes()
        files.append(
            published.Download(name, name, len(content), hashlib.sha256(content).hexdigest())
        )
    monkeypatch.setattr(published, "DOWNLOADS", files)
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.chdir(tmp_path)
        yield asked
        server.shutdown()


def test_the_published_model_is_offered_and_fetched_once_when_it_is_named(hub, tmp_path, capsys):
    with pytest.raises(LipscribeError, match=r"--model auto-avsr.* GB.*non-commercial"):
        Reader.load("models/reader")
    assert hub == []
    weights = (tmp_path / "hub/model.pth").read_bytes()
    (tmp_path / "hub/model.pth").write_bytes(b"something else")
    with pytest.raises(LipscribeError, match=r"wrong checksum.*lipscribe convert"):
        Reader.load("auto-avsr")
    assert "non-commercial research" in capsys.readouterr().err
    (tmp_path / "hub/model.pth").write_bytes(weights)
    assert Reader.load("auto-avsr").folder == published.home()
    assert len(hub) == 5 and not list((tmp_path / "cache").rglob("*.pth"))
    Reader.load("auto-avsr")
    assert len(hub) == 5
    (tmp_path / "auto-avsr").mkdir()
    with pytest.raises(LipscribeError, match="no model here"):
        Reader.load("auto-avsr")


def test_the_studio_offers_it_and_reads_with_it_when_asked(hub, real_data, tmp_path):
    video = real_data / "corpora/grid/s1/bbaf2n.mpg"
    (tmp_path / "studio").mkdir()
    with studio_in(tmp_path / "studio") as studio:
        assert "non-commercial" in studio.state()["published"]["offer"]
        assert "auto-avsr" in studio.upload("transcribe", video)["error"]
        assert hub == []
        studio.ask("published/fetch")
        wait_for(lambda: not (studio.state()["published"] or {}).get("running"))
        state = studio.state()
        assert (state["published"], state["unchecked"]) == (None, True)
        assert studio.read(video)
