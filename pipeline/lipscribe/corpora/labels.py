"""The label files that users bring: transcripts, Praat TextGrids and TIMIT-style tables."""

import math
import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from praatio import textgrid
from praatio.utilities.errors import PraatioException

from lipscribe.corpora.cues import Cue
from lipscribe.errors import LipscribeError
from lipscribe.files import content_lines, visible_entries
from lipscribe.phonetics.phonemes import SILENCE, parse_label
from lipscribe.phonetics.spans import Span
from lipscribe.phonetics.spelling import (
    spoken_words,
    without_notes,
)

TIMIT_RATE, GRID_RATE = 16000, 25000
_PAUSE_WORDS = frozenset(["sil", "sp", "spn", "<sil>", "<eps>"])


def by_lower_name(folder: Path) -> dict[str, Path]:
    """A folder's entries, so that `SA1.TXT` is found as `sa1.txt`."""
    entries = visible_entries(folder) if folder.is_dir() else []
    return {entry.name.lower(): entry for entry in entries}


def transcript_text(path: Path) -> str:
    """Plain, or as TIMIT or LRS write it."""
    text = "\n".join(line for _, line in content_lines(path))
    if of_lrs := re.match(r"(?is)text:([^\n]*)(\n+(conf|ref):.*)?$", text):
        return of_lrs[1].strip()
    return re.sub(r"^0 \d{4,} ", "", text)  # TIMIT's first and last sample.


def read_table(path: Path, rate: int = TIMIT_RATE) -> list[Span]:
    """Lines of `start end label`, with times in samples."""
    spans: list[Span] = []
    for number, line in content_lines(path):
        cells = re.findall(r'[^\s,;|"]+', line)
        if len(cells) == 3 and cells[0].isdecimal() and cells[1].isdecimal():
            spans.append(Span(cells[2], int(cells[0]) / rate, int(cells[1]) / rate))
        elif cells and (spans or cells[0][0].isdigit()):  # Anything else is a heading.
            raise LipscribeError(
                f"{path}, line {number}: {line[:60]!r} is not 'start end label'. "
                f"Give times as whole samples at {rate} Hz."
            )
    if not spans:
        raise LipscribeError(f"{path}: holds no labels. Write lines of 'start end label'.")
    return spans


def word_spans(spans: list[Span]) -> list[Span]:
    """One span for each spoken word; `twenty-one` shares its time between two."""
    found = []
    for label, start, end in spans:
        words = [] if label.strip().lower() in _PAUSE_WORDS else spoken_words(without_notes(label))
        for place, word in enumerate(words):
            step = (end - start) / len(words)
            found.append(Span(word, start + place * step, start + (place + 1) * step))
    return found


def phoneme_spans(spans: list[Span], path: Path) -> list[Span]:
    if any(b.start < a.end - 0.001 for a, b in pairwise(spans)) or not all(
        0 <= span.start <= span.end < math.inf for span in spans
    ):
        raise LipscribeError(f"{path}: its times overlap or run backwards. Put them in order.")
    found = []
    for span in spans:
        phoneme = parse_label(span.label)
        if phoneme is None:
            raise LipscribeError(f"{path}: {span.label!r} is no phoneme. Use ARPAbet or TIMIT's.")
        if phoneme != SILENCE:
            found.append(span._replace(label=phoneme))
    return found


class TextGrid(NamedTuple):
    """`phonemes` is empty unless they are ARPAbet or TIMIT's. Without a tier of words, a tier of
    whole utterances gives `cues`."""

    words: list[Span]
    phonemes: list[Span]
    cues: list[Cue]
    seconds: float


def read_textgrid(path: Path) -> TextGrid:
    try:
        grid = textgrid.openTextgrid(str(path), False, reportingMode="silence")
    except (PraatioException, ValueError, LookupError, AttributeError):
        raise LipscribeError(
            f"{path}: not a TextGrid. Save it from Praat as a text file."
        ) from None

    tiers = {
        tier.name.lower(): [Span(entry.label, entry.start, entry.end) for entry in tier.entries]
        for tier in grid.tiers
        if isinstance(tier, textgrid.IntervalTier) and tier.entries
    }

    def only(kind: str, names: list[str]) -> list[Span]:
        if len(names) > 1:
            raise LipscribeError(f"{path}: has several {kind} tiers. Keep the speaker's alone.")
        return tiers[names[0]] if names else []

    words, phones = (
        only(kind, [name for name in tiers if kind in name]) for kind in ("word", "phon")
    )
    others = [] if words else only("utterance", [name for name in tiers if "phon" not in name])
    is_ipa = any(not span.label.isascii() or parse_label(span.label) is None for span in phones)
    phonemes = [] if is_ipa and (words or others) else phoneme_spans(phones, path)
    cues = [Cue(start, end, label) for label, start, end in others]
    if not (words or phonemes or cues):
        raise LipscribeError(f"{path}: has no labels in an interval tier. Add a tier 'words'.")
    return TextGrid(word_spans(words), phonemes, cues, grid.maxTimestamp)
