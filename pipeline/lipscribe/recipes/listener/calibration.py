"""Fitting, on validation videos, the chance that a word from the lips and the sound is right."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from lipscribe.data.dataset import Dataset
from lipscribe.data.utterances import Utterance
from lipscribe.language.search import Scores
from lipscribe.reading.confidence import Confidence, Regression
from lipscribe.reading.framewise.calibration import usual_calibration
from lipscribe.reading.framewise.features import HeardFeatures
from lipscribe.reading.framewise.folder import write_info
from lipscribe.reading.framewise.hearing import UNSEEN, Ear
from lipscribe.reading.framewise.reader import TrainedReader
from lipscribe.reading.framewise.recogniser import SentenceRecogniser
from lipscribe.reading.framewise.synchrony import OFFSETS
from lipscribe.recipes.confidence import Faults
from lipscribe.recipes.listener.noise import Noise, samples_of, spoken, under
from lipscribe.recipes.listener.training import sounds_of
from lipscribe.recipes.listener.voices import Wave, in_another_voice, through_another_microphone
from lipscribe.recipes.reader.calibration import FAULTS, fit_trials, validation_videos
from lipscribe.recipes.reader.damage import Rng, Said, another_face, word_covered
from lipscribe.recipes.reader.packaging import in_corpus_language
from lipscribe.recipes.reader.trials import MOST_DAMAGED, REAL, Trial
from lipscribe.sampling import spread_over
from lipscribe.video.picture import FRAME_RATE
from lipscribe.video.spectrogram import FRAME_SAMPLES, Spectrogram

_OF_MISTAKES = ("margin", "blurred_margin", "nll", *HeardFeatures._fields)


def faults_beside(seen: Confidence, dubbed: Regression | Sequence[str]) -> Faults:
    """First comes someone else's voice. Faults of a whole sentence show in fused scores as in the
    lips'."""
    return {
        "dubbed": dubbed,
        "foreign": seen.free_of["foreign"],
        "incomplete": seen.free_of["incomplete"],
        "filled_in": FAULTS["filled_in"],
        "mistaken": _OF_MISTAKES,
    }


class Voiced(NamedTuple):
    said: Said
    samples: Wave

    def samples_of(self, place: int) -> slice:
        return slice(*(frame * FRAME_SAMPLES for frame in self.said.spans[place]))


class Pairing(NamedTuple):
    """Lips and a sound, and the words that the person in view says."""

    kind: str
    seen: Scores
    samples: Wave
    words: Sequence[str]
    is_dubbed: bool = False


def voiced(data: Dataset, videos: Iterable[Utterance]) -> list[Voiced]:
    """Those of the videos that have sound, and times for their words."""
    sounds, numbers = sounds_of(data), {name: n for n, name in enumerate(data.tables.ids)}
    return [
        Voiced(Said.of(v, data.crops_of(v)), samples_of(data, sounds, numbers[v.id]).astype("f4"))
        for v in videos
        if v.id in sounds.videos and v.word_times
    ]


def face_gone(seen: Scores, said: Said, rng: Rng) -> Scores:
    gone, first = np.array(seen), rng.integers(said.spans[0][1], said.spans[-1][1] + 1)
    gone[first : first + rng.integers(FRAME_RATE // 3, 2 * FRAME_RATE)] = UNSEEN
    return gone


def in_noise(samples: Wave, noise: Noise, snr: float, rng: Rng) -> Wave:
    return samples + under(noise.any_kind(len(samples), rng), spoken(samples).std(), snr)


def _damaged(
    reader: TrainedReader, video: Voiced, other: Voiced, noise: Noise, rng: Rng
) -> Iterator[Pairing]:
    said, own, words = video.said, video.samples, video.said.words
    seen, strange = reader.scores(said.crops), reader.scores(another_face(said, rng).crops)
    yield Pairing("noisy", seen, in_noise(own, noise, rng.uniform(-3, 5), rng), words)
    yield Pairing("very_noisy", seen, in_noise(own, noise, rng.uniform(-10, -3), rng), words)
    yield Pairing("late", seen, np.roll(own, rng.choice(OFFSETS) * FRAME_SAMPLES), words)
    another_voice = through_another_microphone(in_another_voice(own, rng), rng)
    yield Pairing("stranger", strange, another_voice, words)
    yield Pairing("face_gone", face_gone(seen, said, rng), own, words)
    yield Pairing("covered", reader.scores(word_covered(said, rng).crops), own, words)

    place, frames = said.any_word(rng)
    word, left = video.samples_of(place), reader.scores(np.delete(said.crops, frames, axis=0))
    yield Pairing("word_cut_out", left, np.delete(own, word), said.words_without(place))
    dubbed, theirs = np.array(own), other.samples_of(min(place, len(other.said.spans) - 1))
    dubbed[word] = np.resize(other.samples[theirs], len(dubbed[word]))
    yield Pairing("word_dubbed", seen, dubbed, words)


def pairings(
    reader: TrainedReader, data: Dataset, rng: Rng, most_damaged: int = MOST_DAMAGED
) -> Iterator[Pairing]:
    videos, noise = voiced(data, validation_videos(data)), Noise(data, sounds_of(data), "val")
    for said, samples in videos:
        yield Pairing(REAL, reader.scores(said.crops), samples, said.words)
    for video in spread_over(videos, most_damaged):
        yield from _damaged(reader, video, videos[rng.integers(len(videos))], noise, rng)


def trials(reader: TrainedReader, found: Iterable[Pairing]) -> Iterator[Trial]:
    for kind, seen, samples, words, is_dubbed in found:
        ear = Ear(reader.listener, Spectrogram([samples]))
        recogniser = SentenceRecogniser(reader.search, reader.info.calibration, hear=ear.hear)
        *_, fused = recogniser.candidates(seen, 0)
        yield Trial(kind, fused.fit, words, reader.search.kind, is_dubbed)


def calibrate_hearing(folder: Path, data: Dataset, false_words: float) -> None:
    """For a model folder whose lips are calibrated already. Only real strangers can teach whose
    voice it is, and a corpus may have none, so that regression is the usual one."""
    reader = in_corpus_language(folder, data)
    if reader.can_listen:
        own = reader.info.calibration
        found = trials(reader, pairings(reader, data, np.random.default_rng(0)))
        usual = usual_calibration().heard
        faults = faults_beside(own.seen, usual.free_of["dubbed"])
        heard = fit_trials(found, faults, own.usual_frames, false_words, usual).confidence
        write_info(folder, reader.info._replace(calibration=replace(own, heard=heard)))
