"""Taking back the head start that common classes have in a network's scores."""

import numpy as np
import torch

# Fewer examples than this say too little about how common a class is.
_SMOOTHING = 100


def prior_correction(counts: np.ndarray, silence: int, weight: float) -> torch.Tensor:
    """Zero for silence and, on average, for speech, so that their balance stays."""
    speech = np.where(np.arange(len(counts)) == silence, 0, counts)
    logs = np.log(counts + _SMOOTHING)
    correction = weight * (np.average(logs, weights=speech + 1e-9) - logs)
    return torch.from_numpy(np.where(speech > 0, correction, 0)).float()
