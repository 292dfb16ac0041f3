"""How well clips are classified: by the STCNN, and by the baselines beside it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from lipscribe.data.dataset import Dataset, Part
from lipscribe.data.tables import Table
from lipscribe.evaluation.accuracy import TOP_K, ranks_of
from lipscribe.evaluation.intervals import bootstrap_interval
from lipscribe.phonetics.phonemes import viseme
from lipscribe.recipes.own_network import Network
from lipscribe.recipes.stcnn.batches import ClipViewer

_BATCH = 128


def _batches(clips: Table) -> list[Table]:
    return [clips[start : start + _BATCH] for start in range(0, len(clips), _BATCH)]


@torch.no_grad()
def classify(network: Callable[[Tensor], Tensor], view: ClipViewer, clips: Table) -> Tensor:
    return torch.cat([network(view(batch)) for batch in _batches(clips)])


class PhonemeResults:
    """Scores for a part's phoneme clips, one column for each class but silence."""

    def __init__(self, data: Dataset, part: Part, scores: Tensor) -> None:
        self.clips, self.classes = data.clips_of(part), data.classes[:-1]
        self.said: NDArray[np.int64] = self.clips["label"].copy()
        self.read: NDArray[np.int64] = scores.argmax(1).numpy()
        self.ranks = ranks_of(scores, torch.from_numpy(self.said)).numpy()
        speakers = data.tables.videos["speaker"][self.clips["video"]]
        self.speakers = np.array(data.tables.speakers)[speakers]

    @classmethod
    def of_network(cls, network: Network, view: ClipViewer, part: Part) -> "PhonemeResults":
        return cls(view.data, part, classify(network, view, view.data.clips_of(part))[:, :-1])

    @classmethod
    def of_nearest_mean(cls, view: ClipViewer, part: Part) -> "PhonemeResults":
        """The paper's baseline: one mean image for each phoneme, and a clip takes the nearest."""
        data, view = view.data, view._replace(length=3, past=0, ahead=0)
        sums = torch.zeros(data.silence, view.size[0] * view.size[1])
        for batch in _batches(data.clips_of("train")):
            sums.index_add_(0, torch.tensor(batch["label"].copy()), view(batch).mean(1).flatten(1))
        counts = torch.from_numpy(class_counts(data)[:-1])
        means = sums / counts.clamp(min=1)[:, None]
        scores = classify(
            lambda x: -torch.cdist(x.mean(1).flatten(1), means), view, data.clips_of(part)
        )
        return cls(data, part, scores.masked_fill(counts == 0, -torch.inf))

    @classmethod
    def of_majority(cls, data: Dataset, part: Part) -> "PhonemeResults":
        # The small ramp settles ties between equally common phonemes.
        scores = torch.from_numpy(class_counts(data)[:-1] - np.linspace(0, 0.5, data.silence))
        return cls(data, part, scores.expand(len(data.clips_of(part)), -1))

    def top_k(self, speaker: str | None = None, intervals: bool = False) -> dict[str, Any]:
        chosen = self.speakers == speaker if speaker else slice(None)
        ranks = self.ranks[chosen]
        figures: dict[str, Any] = {f"top{k}": float(np.mean(ranks <= k)) for k in TOP_K}
        videos = np.unique(self.clips["video"][chosen], return_inverse=True)[1]
        for k in TOP_K if intervals else ():
            hits = np.bincount(videos, ranks <= k)
            figures[f"top{k}_interval"] = bootstrap_interval(hits, np.bincount(videos))
        return figures | {"clips": len(ranks), "videos": int(videos.max()) + 1}

    def by_speaker(self, intervals: bool = False) -> dict[str, dict[str, Any]]:
        return {str(name): self.top_k(name, intervals) for name in np.unique(self.speakers)}

    def confusions(self) -> NDArray[np.int64]:
        size = len(self.classes)
        return np.bincount(self.said * size + self.read, minlength=size**2).reshape(size, size)

    def by_class(self) -> dict[str, float]:
        right = self.said == self.read
        return {self.classes[c]: float(right[self.said == c].mean()) for c in np.unique(self.said)}

    def by_viseme(self) -> dict[str, float]:
        """The share of clips read as a phoneme that looks like theirs."""
        groups = np.array([viseme(name) for name in self.classes])
        said, right = groups[self.said], groups[self.said] == groups[self.read]
        shares = {str(name): float(right[said == name].mean()) for name in np.unique(said)}
        return {"all": float(right.mean())} | shares


def class_counts(data: Dataset) -> NDArray[np.int64]:
    labels = data.clips_of("train", with_silence=True)["label"]
    return np.bincount(labels, minlength=len(data.classes))
