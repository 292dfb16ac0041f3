"""Times for videos without sound, found from the lips by the model that training starts from."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from filelock import FileLock
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lipscribe.data.dataset import Dataset
from lipscribe.data.tables import Tables, write_tables
from lipscribe.data.utterances import Utterance
from lipscribe.files import digest, digest_of
from lipscribe.phonetics.dictionary import Lexicon, guesses, pronunciations
from lipscribe.phonetics.phonemes import UNITS
from lipscribe.phonetics.spans import Span
from lipscribe.reading.framewise.folder import read_info
from lipscribe.reading.model_folder import NETWORK, WEIGHTS
from lipscribe.reading.onnx_network import OnnxNetwork
from lipscribe.reading.speech import is_speech
from lipscribe.sourcecode import code_digest
from lipscribe.video.picture import FRAME_RATE

# Fast speech has about as many phonemes as frames, so each frame is two steps.
_STEPS = 2
# In frames: the rest that is put around a video, and how long the lips move before the network,
# which learnt its times from sound, calls it speech.
_HELD, _LEAD = 8, 4
# In nats. A stranger's scores are rough, so they are held to even lengths and to few pauses.
_FLOOR, _UNEVEN, _PAUSE = -8.0, 3.0, 6.0
_LONGEST = 25 * _STEPS


def phoneme_steps(scores: NDArray, words: Sequence[Sequence[int]]) -> list[tuple[int, int]] | None:
    """The first and the end step of each phoneme, given (steps, units) scores that start and end
    with speech. There may be a pause before any later word."""
    steps, count = len(scores), sum(map(len, words))
    if steps < count:
        return None
    sums = np.vstack([np.zeros(scores.shape[1]), scores.cumsum(0)]) / _STEPS
    usual = max(is_speech(scores).sum() + 2 * _LEAD * _STEPS, _STEPS * count)
    lengths = np.arange(_LONGEST, 0, -1)
    costs = _UNEVEN * np.log(lengths * count / min(usual, steps)) ** 2
    costs[lengths < min(_STEPS, steps // count)] = np.inf
    every, best, ways = np.arange(steps + 1), np.full(steps + 1, -np.inf), []
    best[0] = 0
    for number, word in enumerate(words):
        for place, unit in enumerate(word):
            last_end = every
            if number and not place:
                ahead = best - sums[:, 0]
                leader = np.maximum.accumulate(every * (ahead == np.maximum.accumulate(ahead)))
                paused = ahead[leader] + sums[:, 0] - _PAUSE
                last_end, best = np.where(paused > best, leader, every), np.maximum(paused, best)
            starts = np.concatenate([np.full(_LONGEST, -np.inf), (best - sums[:, unit])[:-1]])
            options = sliding_window_view(starts, _LONGEST) - costs
            ways.append((every - lengths[options.argmax(1)], last_end))
            best = options.max(1) + sums[:, unit]
    if best[-1] == -np.inf:
        return None
    spans, end = [], steps
    for firsts, last_end in reversed(ways):
        spans.append((int(firsts[end]), end))
        end = int(last_end[firsts[end]])
    return spans[::-1]


def _timed(video: Utterance, scores: NDArray, lexicon: Lexicon) -> Utterance:
    words = [pronunciations(word, lexicon)[0] for word in video.words]
    phonemes = [phoneme for word in words for phoneme in word]
    speech = np.flatnonzero(is_speech(scores))
    first, end = 0, len(scores)
    if len(speech) and speech[-1] - speech[0] + 2 * _LEAD > 1.2 * len(phonemes):
        first, end = max(0, int(speech[0]) - _LEAD), min(end, int(speech[-1]) + _LEAD + 1)
    by_step = scores[first:end, : len(UNITS)].clip(_FLOOR).repeat(_STEPS, 0)
    steps = phoneme_steps(by_step, [list(map(UNITS.index, word)) for word in words])
    if steps is None:
        return video
    times = [
        Span(phoneme, *((first + step / _STEPS) / FRAME_RATE for step in span))
        for phoneme, span in zip(phonemes, steps, strict=True)
    ]
    edges = pairwise(np.cumsum([0, *map(len, words)]))
    word_times = [
        Span(word, times[a].start, times[b - 1].end)
        for word, (a, b) in zip(video.words, edges, strict=True)
    ]
    return video._replace(word_times=word_times, phoneme_times=times)


def with_lip_times(data: Dataset, start: Path | None) -> Dataset:
    """A model that learnt from words alone knows no times, and can give none."""
    videos = data.tables.videos
    is_wanted = videos["has_words"] & ~videos["is_timed"]
    if start is None or data.has_lip_times or not is_wanted.any():
        return data
    if read_info(start).units.topology != "frames":
        return data
    code = code_digest("recipes/reader/lip_times.py")
    key = digest_of((data.crops.digest, data.tables.digest, digest(start / WEIGHTS), code))
    folder = data.project.cache / "lip_times" / key
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder.parent}.lock"):
        if not folder.exists():
            for old in sorted(folder.parent.iterdir(), key=lambda path: path.stat().st_mtime)[:-3]:
                shutil.rmtree(old, ignore_errors=True)
            write_tables(folder, _with_times(data, is_wanted, OnnxNetwork(start / NETWORK)))
    return replace(data, tables=Tables(folder), has_lip_times=True)


def _with_times(data: Dataset, is_wanted: NDArray, network: OnnxNetwork) -> list[Utterance]:
    videos, lexicon = list(data.tables.utterances), data.corpus.lexicon(data.project)
    lexicon |= guesses({word for video in videos for word in video.words}, lexicon)
    for number in is_wanted.nonzero()[0]:
        held = np.pad(data.crops_of(videos[number]), ((_HELD, _HELD), (0, 0), (0, 0)), "edge")
        videos[number] = _timed(videos[number], network(held)[_HELD:-_HELD], lexicon)
    return videos
