"""When each word and phoneme is said, found from a recording's own sound."""

from collections.abc import Sequence
from contextlib import chdir
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lipscribe.files import digest_of
from lipscribe.phonetics.dictionary import Lexicon
from lipscribe.phonetics.spans import Alignment, Span
from lipscribe.phonetics.spelling import Choice

_FRAMES_PER_SECOND = 100
_STOPS = frozenset("P B T D K G".split())
_LONGEST_STOP = 15
# Acoustic score per frame. On GRID and VidTIMIT, true words score above -33.
_WORST_FIT = -45
# How much less likely any way to say something is than the usual one.
_UNUSUAL = 0.01
_OWN, _BESIDE = "w", "n"


@cache
def _decoder() -> Any:
    from pocketsphinx import Decoder, get_model_path

    wide = {"beam": 1e-100, "wbeam": 1e-80, "pbeam": 1e-100}
    # By a relative path, since on Windows it cannot open one with other letters than ASCII.
    with chdir(get_model_path("en-us")):
        return Decoder(hmm="en-us", lm=None, dict=None, bestpath=False, loglevel="FATAL", **wide)


class _Grammar:
    """Choices of words in a row. It has no wordless transitions, which the aligner refuses."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self.words = lexicon, dict[str, str]()
        self._transitions: list[tuple[int, int, float, str]] = []
        # The states at which the words so far may end.
        self._ends, self._states = [0], 0

    def _entry(self, word: str, role: str) -> str:
        """Its name in the decoder. That covers its variants, as entries cannot be changed."""
        name = role + digest_of((word, self._lexicon[word]))
        if _decoder().lookup_word(name) is None:
            for number, said in enumerate(self._lexicon[word], 1):
                _decoder().add_word(
                    name if number == 1 else f"{name}({number})", " ".join(said), False
                )
        self.words[name] = word
        return name

    def _state(self) -> int:
        self._states += 1
        return self._states

    def add(self, ways: Choice, role: str, unusual: float) -> None:
        end = self._state()
        for words in filter(None, ways):
            sources, chance = self._ends, 1.0 if words == ways[0] else unusual
            for place, word in enumerate(words, 1):
                target = end if place == len(words) else self._state()
                name = self._entry(word, role)
                self._transitions += [(source, target, chance, name) for source in sources]
                sources, chance = [target], 1.0
        self._ends = [*self._ends, end] if [] in ways else [end]

    def finished(self) -> Any:
        *others, final = self._ends
        shortcuts = [(a, final, *rest) for a, b, *rest in self._transitions if b in others]
        return _decoder().create_fsg("words", 0, final, [*self._transitions, *shortcuts])


def _span(phoneme: Any, first: bool) -> Span:
    start, end = phoneme.start, phoneme.start + phoneme.duration
    if first and phoneme.name in _STOPS:
        start = max(start, end - _LONGEST_STOP)  # Its silent closure swallows a pause before it.
    return Span(phoneme.name, start / _FRAMES_PER_SECOND, end / _FRAMES_PER_SECOND)


def _listen(samples: NDArray[np.int16]) -> None:
    decoder = _decoder()
    decoder.reinit_feat()  # Or the last recording's noise estimate would shape this one.
    decoder.start_utt()
    decoder.process_raw(samples.tobytes(), full_utt=True)
    decoder.end_utt()


def force_align(
    samples: NDArray[np.int16],
    choices: Sequence[Choice],
    lexicon: Lexicon,
    before: Sequence[str] = (),
    after: Sequence[str] = (),
) -> tuple[Alignment, list[Span]]:
    """Align 16 kHz sound to its words, in the way of saying them that fits best. The alignment is
    empty when they do not fit. The sound may also hold the end of `before` and the start of
    `after`; those words' times come second."""
    decoder, grammar = _decoder(), _Grammar(lexicon)
    if before:
        grammar.add([list(before[first:]) for first in range(len(before), -1, -1)], _BESIDE, 1)
    for choice in choices:
        grammar.add(choice, _OWN, _UNUSUAL)
    if after:
        grammar.add([list(after[:count]) for count in range(len(after) + 1)], _BESIDE, 1)
    try:
        decoder.add_fsg("words", grammar.finished())
        decoder.activate_search("words")
        _listen(samples)
        decoder.set_alignment()
        _listen(samples)
    except RuntimeError:
        return Alignment([], []), []

    found, beside, margin = Alignment([], []), [], 0
    for entry in decoder.get_alignment():
        if word := grammar.words.get(entry.name.partition("(")[0]):
            phonemes = [_span(phoneme, first=n == 0) for n, phoneme in enumerate(entry)]
            span = Span(word, phonemes[0].start, phonemes[-1].end)
            if entry.name.startswith(_BESIDE):
                beside.append(span)
                continue
            found.words.append(span)
            found.phonemes.extend(phonemes)
            margin += entry.score - _WORST_FIT * entry.duration
    is_whole = len(found.words) >= sum(min(map(len, choice)) for choice in choices)
    return (found, beside) if is_whole and margin > 0 else (Alignment([], []), [])
