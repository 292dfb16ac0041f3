"""Each network as a function from a video's crops to the scores that the word search reads."""

import numpy as np
import torch
from torch import Tensor, nn

from lipscribe.clips.dataset import Dataset
from lipscribe.clips.frame_labels import OTHER_WORD, Labeller
from lipscribe.clips.phoneme_batches import ClipViewer, sliding_clips
from lipscribe.clips.utterances import Utterance
from lipscribe.clips.views import plain_view
from lipscribe.language.search import FLOOR, Scores, Units
from lipscribe.networks.sentence_reader import SIZE, SentenceReader
from lipscribe.networks.stcnn import STCNN
from lipscribe.phonetics.phonemes import UNITS, fold
from lipscribe.settings import TrainSettings
from lipscribe.training.phoneme_results import class_counts, classify

# How much of a class's head start from being common is taken back.
_PRIOR_WEIGHT = 0.5
# Fewer examples than this say too little about how common a class is.
_PRIOR_SMOOTHING = 100


def _prior_correction(counts: np.ndarray, silence: int) -> Tensor:
    """Zero for silence and, on average, for speech, so that their balance stays."""
    speech = np.where(np.arange(len(counts)) == silence, 0, counts)
    logs = np.log(counts + _PRIOR_SMOOTHING)
    correction = _PRIOR_WEIGHT * (np.average(logs, weights=speech + 1e-9) - logs)
    return torch.from_numpy(np.where(speech > 0, correction, 0)).float()


class ReaderScorer(nn.Module):
    """What a model folder runs: members, of which every second sees a mirror, and heads joined."""

    def __init__(self, network: SentenceReader, data: Dataset) -> None:
        super().__init__()
        self.network, self.margin = network, data.crops.region.margin
        shape, training = network.shape, data.videos("train")
        timed = [utterance for utterance in training if utterance.phoneme_times]
        if len(timed) < len(training) / 2:
            self.units = Units("ctc")
            return
        self.units = Units("frames", [*UNITS, *shape.word_units])
        labeller = Labeller(shape.word_units, shape.words)
        ticks = np.concatenate([labeller(utterance) for utterance in timed])
        self.corrections = [
            _prior_correction(np.bincount(labels, minlength=classes), silence=0)
            for labels, classes in zip(ticks.T, network.classes[1:], strict=True)
        ]
        parts = [unit.split("/") for unit in shape.word_units]
        self.phoneme_of = torch.tensor([UNITS.index(p) for _, _, p in parts], dtype=torch.long)
        words = [shape.words.index(word) + OTHER_WORD + 1 for word, _, _ in parts]
        self.word_of = torch.tensor(words, dtype=torch.long)

    def forward(self, crops: Tensor) -> Tensor:
        video = plain_view(crops[:, None].float(), self.margin, SIZE).transpose(0, 1)
        views = [video.flip(-1) if n % 2 else video for n in range(self.network.shape.members)]
        ctc, *framewise = (
            torch.cat(head).mean(0) for head in zip(*self.network(views), strict=True)
        )
        if self.units.topology == "ctc":
            return ctc
        phonemes, units, words = map(torch.add, framewise, self.corrections)
        if not len(self.word_of):
            return phonemes
        own = phonemes[:, self.phoneme_of] + units[:, OTHER_WORD + 1 :] + words[:, self.word_of]
        return torch.cat([phonemes, own / 3], dim=1)  # (time, units)


class SlidingScorer:
    """The paper's route: the STCNN, slid over a video whose boundaries it is not told."""

    units = Units("frames")

    def __init__(self, network: STCNN, data: Dataset, settings: TrainSettings) -> None:
        self._network, self._data, self._view = network, data, ClipViewer(data, settings)
        self._correction = _prior_correction(class_counts(data), data.silence)
        self._numbers = {utterance.id: number for number, utterance in enumerate(data.utterances)}
        self._folding = torch.tensor([[fold(c) == unit for unit in UNITS] for c in data.classes])

    def __call__(self, utterance: Utterance) -> Scores:
        clips = sliding_clips(self._numbers[utterance.id], len(self._data.crops[utterance.id]))
        chances = classify(self._network, self._view, clips).softmax(1) * self._correction.exp()
        return (chances @ self._folding.float()).log().clamp(min=FLOOR).numpy()
