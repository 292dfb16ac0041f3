"""Phrase lists, and the grammar of a corpus whose sentences fill slots."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from lipscribe.errors import LipscribeError
from lipscribe.files import content_lines
from lipscribe.phonetics.spelling import spoken_words


def read_phrases(path: Path) -> list[list[str]]:
    """One phrase a line. Numbers that only count the lines (`1.`, `2)`) are not said."""
    lines = (re.sub(r"^\d+[.)]\s", "", line) for _, line in content_lines(path))
    phrases = [words for words in map(spoken_words, lines) if words]
    if not phrases:
        raise LipscribeError(f"{path}: holds no words. Write one phrase on each line.")
    return phrases


def slot_grammar(slots: Mapping[str, Sequence[str]]) -> str:
    """JSGF for one word from each slot, all equally likely."""
    rules = [f"public <sentence> = {' '.join(f'<{slot}>' for slot in slots)};"]
    rules += [f"<{slot}> = {' | '.join(words)};" for slot, words in slots.items()]
    return "#JSGF V1.0;\ngrammar corpus;\n\n" + "\n".join(rules) + "\n"
