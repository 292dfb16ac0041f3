"""The synthetic demo corpus: seeded, drawn faces, written as videos in the `folder` layout."""

import itertools
import math
from pathlib import Path

import av
import cv2
import numpy as np
from praatio import textgrid
from tqdm import trange

from lipscribe.corpora.demo_face import HEIGHT, SHAPES, WIDTH, Looks, draw_face
from lipscribe.files import atomic
from lipscribe.phonetics.dictionary import pronunciations
from lipscribe.phonetics.phonemes import viseme
from lipscribe.phonetics.spans import Alignment, Span
from lipscribe.video.compression import REPEATABLE_H264
from lipscribe.video.picture import FRAME_RATE

SLOTS = {
    "verb": ["open", "move", "show", "find"],
    "number": ["two", "three", "five", "seven"],
    "colour": ["blue", "yellow", "green", "white"],
    "thing": ["books", "maps", "chairs", "fish"],
}
SPEAKERS = {
    "face1": Looks(skin=190, background=90, size=1.0, mouth=1.0),
    "face2": Looks(skin=150, background=200, size=0.92, mouth=1.08),
    "face3": Looks(skin=120, background=170, size=1.05, mouth=0.94),
    "face4": Looks(skin=205, background=130, size=0.96, mouth=1.03),
}


def write_demo(folder: Path, count: int) -> None:
    """Video number n is the same whatever the count."""
    sentences = list(itertools.product(*SLOTS.values()))
    order = np.random.default_rng(0).permutation(len(sentences))
    with atomic(folder) as partial:
        for number in trange(count, desc="demo", unit="video", mininterval=1):
            speaker = list(SPEAKERS)[number % len(SPEAKERS)]
            stem = partial / speaker / f"{number:05}"
            stem.parent.mkdir(parents=True, exist_ok=True)
            rng = np.random.default_rng(number)
            times = speak(sentences[order[number % len(order)]], rng)
            end = times.words[-1].end + rng.uniform(0.4, 0.6)
            film(stem.with_suffix(".mp4"), SPEAKERS[speaker], times.phonemes, end, rng)
            grid = textgrid.Textgrid()
            for name, spans in zip(("words", "phones"), times, strict=True):
                grid.addTier(textgrid.IntervalTier(name, [(s, e, x) for x, s, e in spans], 0, end))
            grid.save(str(stem.with_suffix(".TextGrid")), "short_textgrid", True)


def speak(words: tuple[str, ...], rng: np.random.Generator) -> Alignment:
    times = Alignment([], [])
    now = round(rng.uniform(0.3, 0.6), 2)
    for word in words:
        start = now
        for phoneme in pronunciations(word, {})[0]:
            length = rng.uniform(0.1, 0.16) if phoneme[0] in "AEIOU" else rng.uniform(0.06, 0.11)
            times.phonemes.append(Span(phoneme, now, now := round(now + length, 2)))
        times.words.append(Span(word, start, now))
    return times


def film(
    path: Path, looks: Looks, phonemes: list[Span], end: float, rng: np.random.Generator
) -> None:
    shapes = np.tile(np.array(SHAPES["silence"], float), (math.ceil(end * 100), 1))
    for label, start, stop in phonemes:
        shapes[round(start * 100) : round(stop * 100)] = SHAPES[viseme(label)]
    # Lips glide from one shape to the next.
    glided = np.asarray(cv2.GaussianBlur(shapes, (1, 15), 0, sigmaY=2.2), float)
    x, y, phase = WIDTH / 2 + rng.uniform(-8, 8), HEIGHT / 2 + rng.uniform(-5, 5), rng.uniform(0, 6)
    with av.open(str(path), "w") as media:
        options = REPEATABLE_H264 | {"crf": "23"}
        stream = media.add_stream("h264", FRAME_RATE, options, width=WIDTH, height=HEIGHT)
        for index, shape in enumerate(glided[2 :: 100 // FRAME_RATE]):
            sway = 2 * math.sin(phase + index / 12)
            face = draw_face(looks, shape, x + sway, y + sway / 2)
            noisy = (face + rng.integers(-3, 4, face.shape)).clip(0, 255).astype(np.uint8)
            media.mux(stream.encode(av.VideoFrame.from_ndarray(noisy, "gray")))
        media.mux(stream.encode())
