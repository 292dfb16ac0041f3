"""Validation videos, damaged in the ways that tempt a reader to show a word that nobody said."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from lipscribe.data.other_faces import restyled, warp
from lipscribe.data.utterances import Utterance
from lipscribe.video.compression import compressed
from lipscribe.video.picture import FRAME_RATE, Grey

Rng = np.random.Generator
_STILL = 8


class Said(NamedTuple):
    """Crops, and the words that are said in them, with each one's first and end frame if known."""

    crops: Grey
    words: Sequence[str]
    spans: Sequence[tuple[int, int]] = ()

    @classmethod
    def of(cls, video: Utterance, crops: Grey) -> "Said":
        # Sound that was moved into step may put a word's edge outside the picture.
        seconds = np.array([span[1:] for span in video.word_times or ()])
        spans = (seconds * FRAME_RATE).round().astype(int).clip(0, len(crops))
        return cls(crops, video.words, list(map(tuple, spans.tolist())))

    def any_word(self, rng: Rng) -> tuple[int, slice]:
        """Its place and its frames, which leave one over even if it fills the video."""
        first, end = self.spans[place := int(rng.integers(len(self.spans)))]
        return place, slice(max(1, first), end)

    def words_without(self, place: int) -> list[str]:
        return [*self.words[:place], *self.words[place + 1 :]]


Damage = Callable[[Said, Rng], Said]


def another_camera(said: Said, rng: Rng) -> Said:
    """Perhaps mirrored, at fewer frames a second, and compressed."""
    step = rng.uniform(1, 2)
    kept = (np.round(np.arange(len(said.crops)) / step) * step).round().astype(int)
    crops = said.crops[kept.clip(max=len(said.crops) - 1), :, :: rng.choice([-1, 1])]
    return said._replace(crops=compressed(crops, int(rng.integers(20, 32))))


def heavily_compressed(said: Said, rng: Rng) -> Said:
    return said._replace(crops=compressed(said.crops, int(rng.integers(34, 42))))


def another_face(said: Said, rng: Rng) -> Said:
    """Changed beyond what training with `variety` has seen."""
    video, strength = torch.tensor(said.crops)[None].float(), rng.uniform(1.5, 3.5)
    grid = functional.affine_grid(torch.eye(2, 3)[None], [1, 1, *video.shape[2:]], False)
    grid += warp(1, said.crops.shape[1:], strength, rng)
    video = functional.grid_sample(video, grid, padding_mode="border", align_corners=False)
    return said._replace(
        crops=(restyled(video, strength, rng)[0] + 128).clip(0, 255).byte().numpy()
    )


def backwards(said: Said, rng: Rng) -> Said:
    """Speech that is in no language."""
    return Said(np.ascontiguousarray(said.crops[::-1]), [])


def word_cut_out(said: Said, rng: Rng) -> Said:
    place, frames = said.any_word(rng)
    return Said(np.delete(said.crops, frames, axis=0), said.words_without(place))


def word_covered(said: Said, rng: Rng) -> Said:
    """What is said behind a cover cannot be known, so a right guess at it counts as false too."""
    (place, frames), crops = said.any_word(rng), np.array(said.crops)
    height, width = crops.shape[1:]
    top, bottom, left, right = (rng.uniform(0, 0.25, 4) * [height, height, width, width]).astype(
        int
    )
    crops[frames, top : height - bottom, left : width - right] = crops[0, 0].mean()
    return Said(crops, said.words_without(place))


def cut_short(said: Said, rng: Rng) -> Said:
    place, frames = said.any_word(rng)
    if rng.random() < 0.5:
        return Said(said.crops[: frames.start], said.words[:place])
    return Said(said.crops[min(frames.stop, len(said.crops) - 1) :], said.words[place + 1 :])


def excerpt(said: Said, rng: Rng) -> Said:
    """Up to three words, between still lips."""
    first, _ = said.any_word(rng)
    end = min(first + int(rng.integers(1, 4)), len(said.words))
    frames = np.arange(said.spans[first][0], said.spans[end - 1][1] + 1).clip(
        max=len(said.crops) - 1
    )
    return Said(said.crops[np.pad(frames, _STILL, "edge")], said.words[first:end])


def damages_for(said: Said) -> list[Damage]:
    """Those of single words need their times."""
    to_words = (
        [word_cut_out, word_cut_out, word_cut_out, word_covered, cut_short] if said.spans else []
    )
    return [another_camera, heavily_compressed, another_face, backwards, *to_words]
