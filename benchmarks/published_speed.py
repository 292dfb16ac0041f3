"""A converted model beside ESPnet 202402's search, behind our own encoder in torch.

ESPnet has the decoder, language model and search that the authors' code copies. Give a checkpoint
with its `lm`, the folder converted from it, and videos that are already mouth crops. Their crops,
end to end, make a clip of 3 s and one of 12 s.
"""

import argparse
import subprocess
import sys
import time
import warnings
from pathlib import Path
from statistics import median

import numpy as np
import torch
from espnet.nets.batch_beam_search import BatchBeamSearch
from espnet.nets.pytorch_backend.lm.transformer import TransformerLM
from espnet.nets.pytorch_backend.transformer.decoder import Decoder
from espnet.nets.scorers.ctc import CTCPrefixScorer

from common import row
from lipscribe import Reader
from lipscribe.files import read_json
from lipscribe.reading.model_folder import WEIGHTS
from lipscribe.recipes.conformer.network import ConformerReader
from lipscribe.training.weights import load_weights
from lipscribe.video.picture import FRAME_RATE

# Run apart, so that the peer's memory does not count. Prints when it has loaded, and at its end.
_STARTING = """
import sys, lipscribe.cli
reader = lipscribe.Reader.load(sys.argv[1])
print(flush=True)
reader.transcribe(sys.argv[2], cropped=True)
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


class Ctc:
    def __init__(self, head):
        self.log_softmax = lambda encoded: head(encoded).log_softmax(-1)


class Peer:
    def __init__(self, checkpoint, folder, info):
        self.network = load_weights(ConformerReader(info.shape), folder / WEIGHTS)
        count, (width, heads, inner, layers), chosen = (
            len(info.tokens),
            info.shape.decoder,
            info.search,
        )
        decoder = Decoder(count, "selfattn", width, heads, linear_units=inner, num_blocks=layers)
        state = torch.load(checkpoint / "model.pth")
        decoder.load_state_dict({n[8:]: t for n, t in state.items() if n.startswith("decoder.")})
        language = TransformerLM(
            count, argparse.Namespace(**read_json(checkpoint / "lm/model.json"))
        )
        state = torch.load(checkpoint / "lm/model.pth")
        language.load_state_dict(
            {
                n.replace("norm_mha", "norm1").replace("norm_ff", "norm2"): t
                for n, t in state.items()
            }
        )
        ctc = CTCPrefixScorer(Ctc(self.network.encoder.ctc), count - 1)
        self.search = BatchBeamSearch(
            {"decoder": decoder, "ctc": ctc, "lm": language},
            {
                "decoder": 1 - chosen.ctc_weight,
                "ctc": chosen.ctc_weight,
                "lm": chosen.language_weight,
            },
            chosen.beam,
            count,
            sos=count - 1,
            eos=count - 1,
            pre_beam_score_key="decoder",
        ).eval()

    @torch.no_grad()
    def __call__(self, crops):
        features = self.network.front_end(torch.tensor(crops[None, :, 4:-4, 4:-4]))
        return self.search(self.network.encoder(features)[0][0])[0].yseq[1:-1].tolist()


def timed(read, crops):
    started = time.perf_counter()
    tokens = read(crops)
    return time.perf_counter() - started, tokens


def starting(model, video):
    command = [sys.executable, "-W", "ignore", "-c", _STARTING, model, video]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        return time.perf_counter() - started, int(process.stdout.readline()) / 1e6


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("checkpoint", "model"):
        parser.add_argument(name, type=Path)
    parser.add_argument("mouths", type=Path, nargs="+")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    starts = [starting(arguments.model, arguments.mouths[0]) for _ in range(arguments.rounds)]
    print("Ready in {:.1f} s; at most {:.2f} GB.".format(*np.median(starts, axis=0)))
    reader = Reader.load(arguments.model)
    peer, recogniser = Peer(arguments.checkpoint, arguments.model, reader.info), reader.recogniser

    def ours(crops):
        return recogniser.search(recogniser.networks.encode(crops))[0].tokens

    clips = [reader.utterances(video, cropped=True)[0].crops for video in arguments.mouths]
    cases = [(crops[: 3 * FRAME_RATE], arguments.rounds) for crops in clips]
    cases.append((np.concatenate(clips * 4)[: 12 * FRAME_RATE], 1))
    print(f"torch has {torch.get_num_threads()} threads.")
    row("Seconds of video", "Tokens", "ESPnet", "lipscribe", "Ratio", "The same sentence")
    ours(clips[0])
    for crops, rounds in cases:
        runs = [(timed(peer, crops), timed(ours, crops)) for _ in range(rounds)]
        theirs, own = (median(seconds for seconds, _ in side) for side in zip(*runs, strict=True))
        (_, wanted), (_, found) = runs[0]
        times = f"{theirs:.1f} s", f"{own:.2f} s", f"{theirs / own:.1f}"
        row(len(crops) // FRAME_RATE, len(found), *times, found == wanted)
