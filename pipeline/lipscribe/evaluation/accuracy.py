"""Top-k accuracy and loss, summed so that several ranks give exactly what one would."""

import torch
from torch import Tensor
from torch.nn import functional
from torchmetrics import Metric

TOP_K = (1, 3, 5)


def ranks_of(scores: Tensor, labels: Tensor) -> Tensor:
    """The true class's place among the scores, from 1. Ties and NaNs count against it."""
    true = scores.gather(1, labels[:, None])
    return scores.shape[1] - (scores < true).sum(1)


class Accuracy(Metric):
    totals: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.add_state("totals", torch.zeros(2 + len(TOP_K)), dist_reduce_fx="sum")

    def update(self, scores: Tensor, labels: Tensor) -> None:
        scores = scores.detach().float()
        ranks = ranks_of(scores, labels)
        loss = functional.cross_entropy(scores, labels, reduction="sum")
        hits = [(ranks <= k).sum() for k in TOP_K]
        self.totals += torch.stack([loss.new_tensor(len(labels)), loss, *hits])

    def compute(self) -> Tensor:
        return self.totals

    def take(self, part: str) -> dict[str, float]:
        """The figures since the last call; none if nothing was seen."""
        count, *sums = self.compute().tolist()
        self.reset()
        names = ["loss", *(f"top{k}" for k in TOP_K)]
        return {f"{part}/{n}": total / count for n, total in zip(names, sums, strict=True) if count}
