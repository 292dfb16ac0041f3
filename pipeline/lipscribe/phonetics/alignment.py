"""When each word and phoneme is said, found from a recording's own sound."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lipscribe.phonetics.dictionary import Lexicon
from lipscribe.phonetics.spans import Alignment, Span

_FRAMES_PER_SECOND = 100
_STOPS = frozenset("P B T D K G".split())
_LONGEST_STOP = 15
# Acoustic score per frame. On GRID and VidTIMIT, true words score above -33.
_WORST_FIT = -45


@cache
def _decoder() -> Any:
    from pocketsphinx import Decoder

    wide = {"beam": 1e-100, "wbeam": 1e-80, "pbeam": 1e-100}
    return Decoder(lm=None, dict=None, bestpath=False, loglevel="FATAL", **wide)


def _entry(word: str, lexicon: Lexicon) -> str:
    """The word's name in the decoder. It spells out the variants, as entries cannot be changed."""
    name = "+".join("_".join(said) for said in lexicon[word])
    if _decoder().lookup_word(name) is None:
        for number, said in enumerate(lexicon[word], 1):
            _decoder().add_word(name if number == 1 else f"{name}({number})", " ".join(said), False)
    return name


def _span(phoneme: Any, first: bool) -> Span:
    start, end = phoneme.start, phoneme.start + phoneme.duration
    if first and phoneme.name in _STOPS:
        start = max(start, end - _LONGEST_STOP)  # Its silent closure swallows a pause before it.
    return Span(phoneme.name, start / _FRAMES_PER_SECOND, end / _FRAMES_PER_SECOND)


def force_align(samples: NDArray[np.int16], words: Sequence[str], lexicon: Lexicon) -> Alignment:
    """Align 16 kHz sound to its words. The result is empty when they do not fit it."""
    decoder = _decoder()

    def listen() -> None:
        decoder.reinit_feat()  # Or the last recording's noise estimate would shape this one.
        decoder.start_utt()
        decoder.process_raw(samples.tobytes(), full_utt=True)
        decoder.end_utt()

    try:
        decoder.set_align_text(" ".join(_entry(word, lexicon) for word in words))
        listen()
        decoder.set_alignment()
        listen()
    except RuntimeError:
        return Alignment([], [])

    found, margin = Alignment([], []), 0
    for entry in decoder.get_alignment():
        if re.match("[A-Z]", entry.name):
            phonemes = [_span(phoneme, first=n == 0) for n, phoneme in enumerate(entry)]
            found.words.append(Span(words[len(found.words)], phonemes[0].start, phonemes[-1].end))
            found.phonemes.extend(phonemes)
            margin += entry.score - _WORST_FIT * entry.duration
    return found if len(found.words) == len(words) and margin > 0 else Alignment([], [])
