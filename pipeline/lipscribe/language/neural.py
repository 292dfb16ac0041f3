"""A fixed-window neural language model (Bengio et al. 2003), run without torch."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save_file

WINDOW = 3
# One id pads the start of a sentence and is predicted at its end.
EDGE, UNKNOWN = 0, 1


def windows(sentence: Sequence[str], ids: Mapping[str, int]) -> NDArray[np.int64]:
    """A row for each word and for the end: the words before it, then the word itself."""
    padded = [EDGE] * WINDOW + [ids.get(word, UNKNOWN) for word in sentence] + [EDGE]
    return np.lib.stride_tricks.sliding_window_view(np.array(padded), WINDOW + 1)


def word_ids(vocabulary: Sequence[str]) -> dict[str, int]:
    return {word: number for number, word in enumerate(vocabulary, UNKNOWN + 1)}


class NeuralModel:
    def __init__(self, vocabulary: Sequence[str], weights: dict[str, NDArray[np.float32]]) -> None:
        self._ids, self._weights = word_ids(vocabulary), weights

    def log_probability(self, sentence: Sequence[str]) -> float:
        rows, weights = windows(sentence, self._ids), self._weights
        joined = weights["embedding.weight"][rows[:, :-1]].reshape(len(rows), -1)
        hidden = np.tanh(joined @ weights["hidden.weight"].T + weights["hidden.bias"])
        scores = hidden @ weights["output.weight"].T + weights["output.bias"]
        scores -= scores.max(axis=1, keepdims=True)
        true = scores[np.arange(len(rows)), rows[:, -1]]
        return float((true - np.log(np.exp(scores).sum(axis=1))).sum())

    def save(self, path: Path) -> None:
        save_file(self._weights, path, {"vocabulary": json.dumps(list(self._ids))})

    @classmethod
    def load(cls, path: Path) -> "NeuralModel":
        with safe_open(path, "numpy") as file:
            weights = {name: file.get_tensor(name) for name in file.offset_keys()}
            return cls(json.loads(file.metadata()["vocabulary"]), weights)
