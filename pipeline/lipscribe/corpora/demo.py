"""The synthetic demo corpus: seeded, drawn faces, written as videos in the `folder` layout."""

import itertools
import math
from pathlib import Path

import av
import cv2
import numpy as np
from praatio import textgrid
from tqdm import trange

from lipscribe.corpora import folder as folder_corpus
from lipscribe.corpora.corpus import Corpus
from lipscribe.corpora.demo_face import HEIGHT, SHAPES, WIDTH, Looks, draw_face
from lipscribe.corpora.demo_voice import add_voice
from lipscribe.phonetics.dictionary import pronunciations
from lipscribe.phonetics.phonemes import viseme
from lipscribe.phonetics.spans import Alignment, Span
from lipscribe.settings import Settings
from lipscribe.storage.outputs import replacing
from lipscribe.video.compression import REPEATABLE_H264
from lipscribe.video.picture import FRAME_RATE

# Bats, mats and pads look almost alike, as do fans and vans, and b and p, and t and d.
SLOTS = {
    "verb": ["open", "move", "show", "find"],
    "colour": ["blue", "yellow", "green", "white"],
    "thing": ["bats", "mats", "pads", "fans", "vans", "chairs"],
    "letter": ["b", "p", "t", "d", "o", "f"],
}
SPEAKERS = {
    "face1": Looks(skin=190, background=90, size=1.0, mouth=1.0, clarity=1.0, noise=3),
    "face2": Looks(skin=150, background=200, size=0.92, mouth=1.08, clarity=0.85, noise=5),
    "face3": Looks(skin=120, background=170, size=1.05, mouth=0.94, clarity=0.7, noise=6),
    "face4": Looks(skin=205, background=130, size=0.96, mouth=1.03, clarity=0.55, noise=9),
}
# How far each of a shape's numbers typically lies from its viseme's.
_SPREAD = np.array([1.5, 1.0, 0.5, 0.15, 0.15, 0.15])


def write_demo(folder: Path, count: int) -> None:
    """Video number n is the same whatever the count."""
    sentences = list(itertools.product(*SLOTS.values()))
    order = np.random.default_rng(0).permutation(len(sentences))
    for number in trange(count, desc="demo", unit="video", mininterval=1):
        speaker = list(SPEAKERS)[number % len(SPEAKERS)]
        stem = folder / speaker / f"{number:05}"
        stem.parent.mkdir(parents=True, exist_ok=True)
        rng = np.random.default_rng(number)
        times = speak(sentences[order[number % len(order)]], rng)
        end = times.words[-1].end + rng.uniform(0.4, 0.6)
        film(stem.with_suffix(".mp4"), SPEAKERS[speaker], times.phonemes, end, rng, aloud=True)
        grid = textgrid.Textgrid()
        for name, spans in zip(("words", "phones"), times, strict=True):
            grid.addTier(textgrid.IntervalTier(name, [(s, e, x) for x, s, e in spans], 0, end))
        grid.save(str(stem.with_suffix(".TextGrid")), "short_textgrid", True)


def speak(words: tuple[str, ...], rng: np.random.Generator) -> Alignment:
    times = Alignment([], [])
    now, pace = round(rng.uniform(0.3, 0.6), 2), rng.uniform(0.75, 1.2)
    for word in words:
        start = now
        for phoneme in pronunciations(word, {})[0]:
            length = rng.uniform(0.08, 0.17) if phoneme[0] in "AEIOU" else rng.uniform(0.04, 0.11)
            times.phonemes.append(Span(phoneme, now, now := round(now + length * pace, 2)))
        times.words.append(Span(word, start, now))
    return times


def _shape(phoneme: str, clarity: float, rng: np.random.Generator) -> np.ndarray:
    """Its viseme's, with a slight mark of its own, said a little differently each time."""
    own = np.random.default_rng(list(phoneme.encode())).normal(0, 0.6, len(_SPREAD))
    shape = SHAPES[viseme(phoneme)] + (own + rng.normal(0, 1, len(_SPREAD))) * _SPREAD
    return (clarity * shape + (1 - clarity) * np.array(SHAPES["silence"])).clip(0)


def film(
    path: Path,
    looks: Looks,
    phonemes: list[Span],
    end: float,
    rng: np.random.Generator,
    aloud: bool = False,
) -> None:
    shapes = np.tile(np.array(SHAPES["silence"], float), (math.ceil(end * 100), 1))
    for label, start, stop in phonemes:
        shapes[round(start * 100) : round(stop * 100)] = _shape(label, looks.clarity, rng)
    # Lips glide from one shape to the next.
    glided = np.asarray(cv2.GaussianBlur(shapes, (1, 15), 0, sigmaY=2.2), float)
    x, y, phase = WIDTH / 2 + rng.uniform(-8, 8), HEIGHT / 2 + rng.uniform(-5, 5), rng.uniform(0, 6)
    light = rng.uniform(0.7, 1.1) * (1 + rng.uniform(-0.3, 0.3) * np.linspace(-1, 1, WIDTH))
    with av.open(str(path), "w") as media:
        options = REPEATABLE_H264 | {"crf": "23"}
        stream = media.add_stream("h264", FRAME_RATE, options, width=WIDTH, height=HEIGHT)
        if aloud:
            add_voice(media, phonemes, end, pitch=looks.skin)
        for index, shape in enumerate(glided[2 :: 100 // FRAME_RATE]):
            sway = 2 * math.sin(phase + index / 12)
            face = draw_face(looks, shape, x + sway, y + sway / 2)
            noise = rng.integers(-looks.noise, looks.noise + 1, face.shape)
            noisy = (face * light + noise).clip(0, 255).astype(np.uint8)
            media.mux(stream.encode(av.VideoFrame.from_ndarray(noisy, "gray")))
        media.mux(stream.encode())


def _fetch(settings: Settings, folder: Path) -> None:
    project = settings.project
    with replacing(project, folder.relative_to(project.root), lambda name: True) as partial:
        write_demo(partial, settings.corpus.demo_videos)


CORPUS = Corpus(
    folder_corpus.find,
    layout="<speaker>/<name>.mp4",
    fetch=_fetch,
    slots=SLOTS,
    synthetic=True,
    detector="haar",
    effort=0.3,
)
