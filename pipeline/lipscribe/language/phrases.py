"""Phrase lists, and the grammar of a corpus whose sentences fill slots."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from lipscribe.errors import LipscribeError
from lipscribe.files import content_lines
from lipscribe.phonetics.spelling import spoken_forms

# Each way to say a phrase, and the phrase as its user wrote it.
Phrases = dict[tuple[str, ...], str]


def phrases_in(lines: Iterable[str]) -> Phrases:
    """Numbers that only count the lines (`1.`, `2)`) are not said."""
    phrases: Phrases = {}
    written = [" ".join(re.sub(r"^\d+[.)]\s", "", line.strip()).split()) for line in lines]
    # A phrase's usual form comes before any other phrase's unusual ones.
    for forms in (slice(1), slice(None)):
        for text in written:
            for words in filter(None, spoken_forms(text)[forms]):
                phrases.setdefault(tuple(words), text)
    return phrases


def read_phrases(path: Path) -> Phrases:
    phrases = phrases_in(line for _, line in content_lines(path))
    if not phrases:
        raise LipscribeError(f"{path}: holds no words. Write one phrase on each line.")
    return phrases


def slot_grammar(slots: Mapping[str, Sequence[str]]) -> str:
    """JSGF for one word from each slot, all equally likely."""
    rules = [f"public <sentence> = {' '.join(f'<{slot}>' for slot in slots)};"]
    rules += [f"<{slot}> = {' | '.join(words)};" for slot, words in slots.items()]
    return "#JSGF V1.0;\ngrammar corpus;\n\n" + "\n".join(rules) + "\n"
