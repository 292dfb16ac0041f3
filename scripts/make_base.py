"""Train the model that ships in the package, on a copy of GRID."""

import argparse
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch
from safetensors.torch import save

from lipscribe import Project
from lipscribe.data.dataset import Dataset
from lipscribe.data.views import plain_view
from lipscribe.files import atomic, digest_of, write_text
from lipscribe.params import load_settings
from lipscribe.project.init import init_project
from lipscribe.provenance import write_trained_on
from lipscribe.reading import model_folder
from lipscribe.reading.framewise.folder import read_info, write_info
from lipscribe.reading.model_folder import BASE, WEIGHTS
from lipscribe.recipes.reader.packaging import package_reader
from lipscribe.recipes.reader.scorer import ReaderScorer
from lipscribe.recipes.reader.training import train
from lipscribe.training.weights import stored_in, to_onnx

SETTINGS = {
    "reader.start_from": None,
    "reader.members": 3,
    "reader.steps": 2200,
    "reader.compressed": 0.2,
}
# Its confidence must hold on new faces, so it is that of a twin which has never seen these.
STRANGERS = ("s4",)
CARD = """# base

The model that comes with lipscribe: `lipscribe transcribe VIDEO --model base`.

**It can** guess at GRID's six-word commands, such as "bin blue at f two now", from a face seen
from the front. It is where `lipscribe teach` and the training on a small corpus start.

**It cannot** read conversation, other words or other languages. On a face that it has not seen,
its best guess has about two words in five wrong, and it marks most of the speech as unreadable.
It has only seen young adults who speak British English in a studio, and most of that is one man.
Do not rely on it where a wrong word does harm.

`make base` trained it on the GRID corpus and nothing else: {videos} videos of the speakers
{speakers}. By `trained_on.txt`, lipscribe keeps those out of any score.

GRID: M. Cooke, J. Barker, S. Cunningham and X. Shao, "An audio-visual corpus for speech
perception and automatic speech recognition", JASA 120(5), 2006. CC BY 4.0.
https://zenodo.org/records/3625687
"""


class Embedder(torch.nn.Module):
    def __init__(self, scorer):
        super().__init__()
        self.network, self.margin = scorer.network, scorer.margin

    def forward(self, crops):
        video = plain_view(crops[:, None].float(), self.margin, self.network.size).transpose(0, 1)
        return self.network.members[0].embedding(video)[0]


def with_weights_in(file, graph):
    """The graph, with its weights as ONNX's external data in a safetensors file of halves."""
    model, stored = onnx.load_from_string(graph), stored_in(file)
    for weight in model.graph.initializer:
        half = f"{weight.name}.half"
        cast = onnx.helper.make_node("Cast", [half], [weight.name], to=weight.data_type)
        model.graph.node.insert(0, cast)
        weight.CopyFrom(stored[weight.name.removeprefix("network.")])
        weight.name, weight.data_type = half, onnx.TensorProto.FLOAT16
    return model.SerializeToString()


def calibration_of_a_twin(data, settings):
    def are_strangers(names, wanted):
        return [name for name in names if (name.partition("/")[0] in STRANGERS) == wanted]

    train_on, val = data.split.train, data.split.val
    val = sorted(val + are_strangers(train_on, True))
    data = replace(data, split=data.split._replace(train=are_strangers(train_on, False), val=val))
    with TemporaryDirectory() as folder:
        package_reader(train(data, settings).network, data, settings, Path(folder))
        return read_info(Path(folder)).calibration


def write_base(network, calibration, data, settings, folder):
    """A model folder that holds its weights once, in half precision, and no detector."""
    package_reader(network.half().float(), data, settings, folder)
    info, scorer = read_info(folder), ReaderScorer(network, data, settings.reader.prior_weight)
    (folder / model_folder.DETECTOR).unlink()
    weights = {name: weight.half().contiguous() for name, weight in network.state_dict().items()}
    (folder / WEIGHTS).write_bytes(save(weights))
    example = torch.tensor(data.crops.frames[:8])
    for name, module in {
        model_folder.NETWORK: scorer,
        model_folder.EMBEDDER: Embedder(scorer),
    }.items():
        graph = to_onnx(module, example, "crops", fold=False)
        (folder / name).write_bytes(with_weights_in(folder / WEIGHTS, graph))
    # Other copies of GRID are encoded differently, but have the same names.
    seen = [*data.utterances("train"), *data.utterances("val")]
    write_trained_on(
        folder, (mark for video in seen for mark in (video.digest, digest_of(video.id)))
    )
    speakers = ", ".join(sorted(data.speakers("train"), key=lambda name: int(name[1:])))
    write_text(
        folder / model_folder.CARD, CARD.format(videos=len(data.split.train), speakers=speakers)
    )
    write_info(folder, info._replace(calibration=calibration))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grid", type=Path, help="The folder of GRID's speakers.")
    parser.add_argument("project", type=Path, help="Where to keep the crops and times.")
    arguments = parser.parse_args()
    init_project(arguments.project, "grid", arguments.grid)
    subprocess.run([shutil.which("dvc"), "repro", "split"], cwd=arguments.project, check=True)
    settings = load_settings(Project.find(arguments.project)).changed(SETTINGS)
    data = Dataset.load(settings.project)
    # Its figures come from strangers, so the test videos can train.
    everything = data.split._replace(train=sorted(data.split.train + data.split.test), test=[])
    data = replace(data, split=everything)
    calibration = calibration_of_a_twin(data, settings)
    with atomic(BASE) as folder:
        network = train(data, settings, as_stage=True).network
        write_base(network, calibration, data, settings, folder)
