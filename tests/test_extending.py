"""The examples of docs/extending.md, as they stand there."""

import shutil

import pytest
import torch
from ruamel.yaml import YAML

from helpers import ROOT, code_in, configure, read, run, settings_of
from lipscribe import LipscribeError, Project, Reader
from lipscribe.data.dataset import Dataset
from lipscribe.params import write_settings
from lipscribe.project.init import init_project
from lipscribe.recipes.catalogue import RECIPES
from lipscribe.settings import dotted_keys
from lipscribe.sweeps.sweep import run_sweep

PAGE = (ROOT / "docs/extending.md").read_text()
NETWORKS, CORPUS = code_in(PAGE, "python")


def test_own_networks_train_are_swept_and_transcribe_without_their_file(project, examples):
    (project / "networks.py").write_text(NETWORKS)
    write_settings(
        Project.find(project), dotted_keys(YAML(typ="safe").load(code_in(PAGE, "yaml")[0]))
    )
    run(project, "dvc", "repro")
    metrics = read(project / "reports/metrics.json")
    assert metrics["stcnn"]["top1"] > metrics["majority"]["top1"]
    (study := project / "widths.yaml").write_text(
        "figure: trend\nvary: {reader.options.width: [8, 16]}"
    )
    run_sweep(Project.find(project), study, overrides={"reader.steps": 5})
    assert len(read(project / "reports/studies/widths/trials.json")["data"]) == 2
    (project / "networks.py").unlink()
    reader = Reader.load(project / "models/reader")
    assert (reader.info.past, reader.info.shape["options"]) == (6, {"width": 96})
    assert reader.transcribe(examples[0].video, best_guess=True).text == examples[0].text


FROZEN = """
class Frozen({base}):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.layers[:3].requires_grad_(False)
        self.layers[-1].requires_grad_(True)
        self.unused = nn.ModuleList([nn.Linear(2, 2), nn.Linear(2, 2)])
"""


@pytest.mark.parametrize(("name", "base"), [("stcnn", "Classifier"), ("reader", "Reader")])
def test_frozen_layers_stay_and_the_others_learn(project, name, base):
    (project / "networks.py").write_text(NETWORKS + FROZEN.format(base=base))
    recipe = RECIPES[name]
    short = {
        "train.epochs": 1,
        "reader.steps": 3,
        f"{recipe.section}.network": "networks.py:Frozen",
    }
    settings = settings_of(project).changed(short)
    data = Dataset.load(settings.project)
    torch.manual_seed(0)
    before = recipe.training.build(data, settings)
    after = recipe.training.train(data, settings).network.state_dict()
    for key, weight in before.named_parameters():
        assert torch.equal(weight, after[key]) == (not weight.requires_grad or "unused" in key), key


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("class Other: pass", "defines no Mine"),
        ("class Mine(:", "line 1"),
        ("import missing_thing", "could not be run.*missing_thing"),
        ("class Mine: pass", "takes the settings"),
        (
            "from torch import nn\nMine = lambda settings, classes: nn.Linear(1, classes)",
            "lacks size",
        ),
    ],
)
def test_a_bad_network_is_explained(trained, tmp_path, code, message):
    (tmp_path / "mine.py").write_text(code)
    settings = settings_of(trained).changed({"train.network": f"{tmp_path}/mine.py:Mine"})
    with pytest.raises(LipscribeError, match=message):
        RECIPES["stcnn"].training.build(Dataset.load(settings.project), settings)


def test_an_own_corpus_brings_its_official_split(examples, tmp_path):
    videos = shutil.copytree(examples[0].video.parent, tmp_path / "videos")
    rows = [
        f"{e.video.name},ann,{e.text},{part}"
        for e, part in zip(examples, ["TEST", "Training", " valid"], strict=True)
    ]
    (videos / "videos.csv").write_text("\n".join(["file,speaker,text,part", *rows]))
    init_project(project := tmp_path / "project", None, videos)
    (project / "table_corpus.py").write_text(CORPUS)
    configure(project, corpus__name="table_corpus.py", crop__detector="haar")
    run(project, "dvc", "repro", "split")
    split = read(project / "data/split.json")
    assert [split[part] for part in ("test", "train", "val")] == [
        [f"ann/{n}.mp4"] for n in range(3)
    ]
    (videos / "videos.csv").write_text((videos / "videos.csv").read_text().replace("TEST", "eval"))
    assert "its part is 'eval'" in run(project, "dvc", "repro", "split", fails=True).output
