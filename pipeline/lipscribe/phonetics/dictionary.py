"""How words are said: CMUdict, with the corpus's and the user's own entries."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from lipscribe.errors import LipscribeError
from lipscribe.files import content_lines
from lipscribe.phonetics.phonemes import SILENCE, fold, parse_label
from lipscribe.phonetics.spelling import spoken_words

Pronunciation = tuple[str, ...]
Lexicon = dict[str, list[Pronunciation]]


@cache
def cmudict() -> dict[str, list[str]]:
    from pocketsphinx import get_model_path

    entries: dict[str, list[str]] = {}
    for line in Path(get_model_path("en-us/cmudict-en-us.dict")).read_text("utf-8").splitlines():
        word, _, phonemes = line.partition(" ")
        entries.setdefault(word.partition("(")[0], []).append(phonemes)
    return entries


def pronunciations(word: str, own: Mapping[str, list[Pronunciation]]) -> list[Pronunciation]:
    """Own entries replace CMUdict's. An unknown word has none."""
    return own.get(word) or [tuple(said.split()) for said in cmudict().get(word, [])]


def look_up(words: Iterable[str], own: Lexicon, source: object) -> Lexicon:
    lexicon = {word: pronunciations(word, own) for word in sorted(set(words))}
    if unknown := [word for word, variants in lexicon.items() if not variants]:
        raise LipscribeError(
            f"{source}: unknown word {', '.join(map(repr, unknown[:10]))}. Correct the spelling, "
            "or add a line such as 'hello HH AH L OW' to the pronunciations file."
        )
    return lexicon


def read_lexicon(path: Path) -> Lexicon:
    """Lines of `word PHONEME PHONEME...`; a word may have several."""
    lexicon: Lexicon = {}
    for number, line in content_lines(path):
        if line.startswith(";;;"):  # CMUdict's comments
            continue
        spelling, *labels = re.findall(r'[^\s,;:="]+', line.partition(" #")[0]) or [""]
        words = spoken_words(re.sub(r"\(\d+\)$", "", spelling))
        phonemes = [parse_label(label) for label in labels]
        said = tuple(fold(phoneme) for phoneme in phonemes if phoneme and phoneme != SILENCE)
        if len(words) != 1 or not said or len(said) < len(labels):
            raise LipscribeError(
                f"{path}, line {number}: {line[:60]!r} is not one word and its ARPAbet phonemes. "
                "Write it like 'hello HH AH L OW', or start the line with #."
            )
        if said not in lexicon.setdefault(words[0], []):
            lexicon[words[0]].append(said)
    return lexicon


def format_lexicon(lexicon: Lexicon) -> str:
    return "".join(f"{word} {' '.join(said)}\n" for word in lexicon for said in lexicon[word])
