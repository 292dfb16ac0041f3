"""Running the encoder, and the decoder and language model one token at a time."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lipscribe.reading.attention import folder as files
from lipscribe.reading.attention.folder import Shape, Stack
from lipscribe.reading.onnx_network import LargeNetwork
from lipscribe.video.picture import Grey
from lipscribe.video.research_crops import SEEN

# The front end sees this many frames either side.
_REACH = 2
# The front end takes so many frames at once: more would not stay in the processor's cache.
_CHUNK = 40
# Adding slots copies them all, so a few are added ahead of need.
_SPARE_SLOTS = 24
_HIDDEN = np.float32(-1e9)


class Encoded(NamedTuple):
    frames: NDArray[np.float32]  # (time, width)
    ctc: NDArray[np.float32]  # (time, tokens) log posteriors
    # The keys and the values of the frames, for each of the decoder's blocks in turn.
    video: list[NDArray[np.float32]]


class TokenScorer:
    """Scores the next token of each of a search's hypotheses.

    The hypotheses form a tree. Each token in it has its keys and values worked out once, and
    kept in a slot for as long as any hypothesis goes through it.
    """

    def __init__(self, network: LargeNetwork, stack: Stack, video: list[NDArray]) -> None:
        self._network, self._video = network, video
        size = stack.width // stack.heads
        self._keys = np.zeros((stack.layers, 1, stack.heads, size, 0), np.float32)
        self._values = np.zeros((stack.layers, 1, stack.heads, 0, size), np.float32)
        # (hypotheses, length): the slots of each one's tokens.
        self._paths = np.zeros((1, 0), np.int64)

    def __call__(self, parents: NDArray[np.int64], tokens: NDArray[np.int64]) -> NDArray:
        """Log-probabilities after hypotheses that each add a token to one of the last call's."""
        paths, count, slots = self._paths[parents], len(tokens), self._values.shape[3]
        mask = np.full((count, slots + count), _HIDDEN)
        np.put_along_axis(mask, paths, 0, axis=1)
        np.fill_diagonal(mask[:, slots:], 0)
        past = [array for pair in zip(self._keys, self._values, strict=True) for array in pair]
        positions = np.full(count, paths.shape[1])
        scores, *new = self._network(tokens, mask, *past, *self._video, positions)
        free = self._free_slots(paths, count)
        self._keys[..., free], self._values[..., free, :] = new[::2], new[1::2]
        self._paths = np.column_stack([paths, free])
        return scores

    def _free_slots(self, paths: NDArray[np.int64], count: int) -> NDArray[np.int64]:
        slots = self._values.shape[3]
        free = np.setdiff1d(np.arange(slots + count), paths)[:count]
        if free[-1] >= slots:
            more = (0, free[-1] + 1 - slots + _SPARE_SLOTS)
            self._keys = np.pad(self._keys, [(0, 0)] * 4 + [more])
            self._values = np.pad(self._values, [(0, 0)] * 3 + [more, (0, 0)])
        return free


class Networks:
    def __init__(self, folder: Path, shape: Shape) -> None:
        self._shape = shape
        # Held while an utterance is read. Two at once would only share the cores, in more memory.
        self.in_use = threading.Lock()
        with ThreadPoolExecutor(1) as thread:
            checking = thread.submit(files.verify_weights, folder)
            try:
                self._front_end = LargeNetwork(folder / files.FRONT_END)
                self._encoder = LargeNetwork(folder / files.ENCODER, runs_often=False)
                self._decoder = LargeNetwork(folder / files.DECODER)
                self._language = shape.language and LargeNetwork(folder / files.LANGUAGE_MODEL)
            finally:
                checking.result()  # If they are damaged, that is the error to give.

    def features(self, crops: Grey) -> NDArray[np.float32]:
        margin, found = (crops.shape[1] - SEEN) // 2, []
        seen = np.ascontiguousarray(crops[:, margin : margin + SEEN, margin : margin + SEEN])
        for first in range(0, len(seen), _CHUNK):
            start = max(0, first - _REACH)
            [features] = self._front_end(seen[start : first + _CHUNK + _REACH])
            found.append(features[first - start :][:_CHUNK])
        return np.concatenate(found)

    def encode(self, crops: Grey) -> Encoded:
        frames, ctc, *video = self._encoder(self.features(crops))
        return Encoded(frames, ctc, video)

    def decoder(self, encoded: Encoded) -> TokenScorer:
        return TokenScorer(self._decoder, self._shape.decoder, encoded.video)

    def language_model(self) -> TokenScorer | None:
        shape = self._shape.language
        return TokenScorer(self._language, shape.stack, []) if self._language and shape else None
