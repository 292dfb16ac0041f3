"""Word error with the lips, the sound and both, under noise and other damage."""

from pathlib import Path
from typing import NamedTuple

import jiwer
import numpy as np

from common import enter_project, row, videos_of
from lipscribe import Reader
from lipscribe.video.crop import Crop
from lipscribe.video.picture import FRAME_RATE
from lipscribe.video.sound import SAMPLE_RATE, sound
from lipscribe.video.spectrogram import Spectrogram
from noises import Noises, delayed, mixed

NOISES = [("rival", 0), ("babble", 0), ("babble", -5), ("babble", -15), ("rival", -15)]
NOISES += [("fan", 0), ("music", 0), ("fan", -15), ("music", -15)]


class Case(NamedTuple):
    crops: list
    samples: np.ndarray
    words: list[str]


def noisy(video, samples, noises, kind, snr):
    span = video.word_times[0].start, video.word_times[-1].end
    return mixed(samples, getattr(noises, kind)(len(samples)), snr, span)


def cases_of(video, crops, samples, other_voice, other_digit, noises, rng):
    words, times = video.words, video.word_times
    yield "Clean", Case(crops, samples, words)
    for kind, snr in NOISES:
        yield (
            f"{kind.title()}, {snr} dB",
            Case(crops, noisy(video, samples, noises, kind, snr), words),
        )
    is_on = (np.arange(len(samples)) / SAMPLE_RATE + rng.random()) % 1 < 0.5
    yield "Half the sound missing", Case(crops, samples * is_on, words)
    for name, seconds in (("late", 0.3), ("early", -0.3)):
        yield f"Sound 0.3 s {name}", Case(crops, delayed(samples, seconds), words)

    place = rng.integers(1, len(words) - 1)
    first, end = (round(time * FRAME_RATE) for time in times[place][1:])
    hidden = [np.full_like(crop, crop.mean()) + crop % 4 for crop in crops[first:end]]
    yield (
        "The mouth covered for a word",
        Case([*crops[:first], *hidden, *crops[end:]], samples, words),
    )
    gone = round(times[3].start * FRAME_RATE)
    yield (
        "The face gone for three words",
        Case([*crops[:gone], *[None] * len(crops[gone:])], samples, words),
    )
    cut = slice(first * SAMPLE_RATE // FRAME_RATE, end * SAMPLE_RATE // FRAME_RATE)
    rest = words[:place] + words[place + 1 :]
    yield (
        "A word spliced out of both",
        Case(crops[:first] + crops[end:], np.delete(samples, cut), rest),
    )
    yield "The voice says another sentence", Case(crops, other_voice, words)
    word = slice(*(round(time * SAMPLE_RATE) for time in times[4][1:]))
    dubbed = samples.copy()
    dubbed[word] = np.resize(other_digit, len(dubbed[word]))
    yield "The voice says another digit", Case(crops, dubbed, words)
    yield "A still face under the voice", Case(crops[:1] * len(crops), samples, [])


def read(reader, case):
    """By the lips, as shown; by the sound, at its best guess; by both, as shown and at best."""
    crops, spectra = (
        list(map(Crop, range(len(case.crops)), case.crops)),
        Spectrogram([case.samples]),
    )
    lips = reader.stream().read(crops)
    heard = reader.search.best_guess(reader.listener(spectra(0, len(crops)))).text
    both = list(reader.stream(best_guess=True, sound=Spectrogram([case.samples])).read(crops))
    texts = [lips, (s for s in both if s.readable), both]
    lips, shown, guessed = (" ".join(s.text for s in found if s.text) for found in texts)
    return lips, heard, shown, guessed


def figures(cases, readings):
    said = [" ".join(case.words) for case in cases]
    columns = list(zip(*readings, strict=True))
    rates = [f"{jiwer.wer(said, list(texts)):.1%}" if said[0] else "" for texts in columns]
    invented = [
        np.mean(
            [
                not set(text.split()) <= set(case.words)
                for case, text in zip(cases, texts, strict=True)
            ]
        )
        for texts in (columns[0], columns[2])
    ]
    return *rates, *(f"{share:.0%}" for share in invented)


def all_cases(reader, videos, voices):
    noises, rng, found = Noises(voices), np.random.default_rng(0), {}
    for video, other in zip(videos, np.roll(range(len(videos)), len(videos) // 2), strict=True):
        crops = [crop.pixels for crop in reader.cropper().crops(video.path)]
        if any(crop is None for crop in crops):
            crops = [
                next(c for c in crops[n:] + crops[::-1] if c is not None) for n in range(len(crops))
            ]
        lead = video.word_times[0].start - videos[other].word_times[0].start
        other_voice = delayed(sound(videos[other].path), lead)
        rival = next(v for v in videos[other:] + videos if v.words[4] != video.words[4])
        digit = slice(*(round(time * SAMPLE_RATE) for time in rival.word_times[4][1:]))
        other_digit = sound(rival.path)[digit]
        for name, case in cases_of(
            video, crops, sound(video.path), other_voice, other_digit, noises, rng
        ):
            found.setdefault(name, []).append(case)
    return found


if __name__ == "__main__":
    arguments = enter_project(
        __doc__, voices=Path(), part="test", speaker="s1", model="models/reader"
    )
    reader = Reader.load(arguments.model)
    videos = videos_of(*arguments.part.split(","), speaker=arguments.speaker)
    row(f"{len(videos)} videos", "Lips", "Sound", "Both", "Both, best guess", "Wrong: lips", "both")
    for name, cases in all_cases(reader, videos, arguments.voices).items():
        row(name, *figures(cases, [read(reader, case) for case in cases]))
