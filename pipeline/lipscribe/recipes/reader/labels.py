"""What the reader should say at each moment of an aligned video."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lipscribe.data.dataset import Dataset
from lipscribe.data.tables import TICKS_PER_FRAME, Sound
from lipscribe.phonetics.phonemes import UNITS, UNKNOWN, unit_in_word

OTHER_WORD = 1
# Of frames inside a video without times, whose mouth is hidden, and whose speech is not known.
UNLABELLED, HIDDEN, UNKNOWN_SPEECH = -100, -1, -2
_LEAST_EXAMPLES, _MOST_WORDS = 4, 500


def sound_counts(data: Dataset) -> NDArray[np.int64]:
    """How many ticks of the timed training videos each of the corpus's sounds fills."""
    tables, counts = data.tables, np.zeros(len(data.tables.sounds), np.int64)
    videos = tables.videos[data.is_in("train") & tables.videos["is_timed"]]
    for first, frames in videos[["first_tick", "frames"]].tolist():
        np.add.at(counts, tables.ticks[first : first + frames * TICKS_PER_FRAME], 1)
    return counts


def class_counts(
    data: Dataset, word_units: Sequence[str], words: Sequence[str]
) -> list[NDArray[np.float64]]:
    """How many ticks of the timed training videos each phoneme, word unit and word fills."""
    table, counts = label_table(data.tables.sounds, word_units, words), sound_counts(data)
    is_known, sizes = table[:, 0] >= 0, (len(UNITS), len(word_units) + 2, len(words) + 2)
    return [
        np.bincount(labels[is_known], counts[is_known], size).astype(float)
        for labels, size in zip(table.T, sizes, strict=True)
    ]


def frequent_words(data: Dataset) -> tuple[list[str], list[str]]:
    """The word units, and the words, that are seen often enough for outputs of their own."""
    tables = data.tables
    is_used = (data.is_in("train") & tables.videos["is_timed"])[tables.words["video"]]
    counts = np.bincount(tables.words["word"][is_used])
    commonest = np.argsort(-counts, kind="stable")[:_MOST_WORDS]
    words = {tables.vocabulary[n] for n in commonest if counts[n] >= _LEAST_EXAMPLES}
    seen = (tables.sounds[n] for n in sound_counts(data).nonzero()[0])
    return sorted(
        unit_in_word(*sound) for sound in seen if sound.word in words and sound.phoneme != UNKNOWN
    ), sorted(words)


def label_table(
    sounds: Sequence[Sound], word_units: Sequence[str], words: Sequence[str]
) -> NDArray[np.int16]:
    """(sounds, 3): each sound's phoneme, word unit and word. Silence is 0 in each."""
    unit_labels = {unit: number for number, unit in enumerate(word_units, OTHER_WORD + 1)}
    word_labels = {word: number for number, word in enumerate(words, OTHER_WORD + 1)}
    rows = [
        (UNKNOWN_SPEECH,) * 3
        if sound.phoneme == UNKNOWN
        else (
            UNITS.index(sound.phoneme),
            unit_labels.get(unit_in_word(*sound), OTHER_WORD),
            word_labels.get(sound.word, OTHER_WORD),
        )
        for sound in sounds[1:]
    ]
    return np.array([(0, 0, 0), *rows], np.int16)
