"""The paper's way to sentences: the STCNN, slid over a video whose boundaries it is not told."""

import torch

from lipscribe.language.search import FLOOR, Scores
from lipscribe.phonetics.phonemes import UNITS, Units, fold
from lipscribe.recipes.own_network import Network
from lipscribe.recipes.prior import prior_correction
from lipscribe.recipes.stcnn.batches import ClipViewer, sliding_clips
from lipscribe.recipes.stcnn.results import class_counts, classify

_PRIOR_WEIGHT = 0.5


class SlidingScorer:
    units = Units("frames")

    def __init__(self, network: Network, view: ClipViewer) -> None:
        self._network, self._view, data = network, view, view.data
        self._correction = prior_correction(class_counts(data), data.silence, _PRIOR_WEIGHT)
        self._folding = torch.tensor([[fold(c) == unit for unit in UNITS] for c in data.classes])

    def __call__(self, video: int) -> Scores:
        clips = sliding_clips(video, self._view.data.tables.videos[video]["frames"])
        chances = classify(self._network, self._view, clips).softmax(1) * self._correction.exp()
        return (chances @ self._folding.float()).log().clamp(min=FLOOR).numpy()
