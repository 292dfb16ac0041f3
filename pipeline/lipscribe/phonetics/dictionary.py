"""How words are said: CMUdict, with the corpus's and the user's own entries."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import dropwhile
from pathlib import Path

from lipscribe.errors import LipscribeError
from lipscribe.files import content_lines, digest
from lipscribe.phonetics import guessing
from lipscribe.phonetics.guessing import Entry, Guesser, can_guess
from lipscribe.phonetics.phonemes import SILENCE, UNKNOWN, fold, parse_label
from lipscribe.phonetics.spelling import spoken_words, without_accents
from lipscribe.storage.user_cache import remembered

_LARGE_DICTIONARY = 30

Pronunciation = tuple[str, ...]
Lexicon = dict[str, list[Pronunciation]]


def _cmudict_file() -> Path:
    from pocketsphinx import get_model_path

    return Path(get_model_path("en-us/cmudict-en-us.dict"))


@cache
def cmudict() -> dict[str, list[str]]:
    entries: dict[str, list[str]] = {}
    for line in _cmudict_file().read_text("utf-8").splitlines():
        word, _, phonemes = line.partition(" ")
        entries.setdefault(word.partition("(")[0], []).append(phonemes)
    return entries


def pronunciations(word: str, own: Mapping[str, list[Pronunciation]]) -> list[Pronunciation]:
    """Own entries replace CMUdict's, and a word is also sought without its accents."""
    for spelling in (word,) if word.isascii() else (word, without_accents(word)):
        if found := own.get(spelling) or [tuple(s.split()) for s in cmudict().get(spelling, [])]:
            return found
    return []


def cmudict_entries() -> list[Entry]:
    return [(word, said.split()) for word, variants in cmudict().items() for said in variants]


@cache
def _guesser() -> Guesser:
    key = digest(Path(guessing.__file__), _cmudict_file())
    return remembered("guessers", key, lambda: Guesser.estimate(cmudict_entries()), Guesser.load)


def guesses(words: Iterable[str], own: Lexicon) -> Lexicon:
    """For those of the words that are in no dictionary, and are spelt in Latin letters."""
    unknown = {
        word: without_accents(word) for word in sorted(words) if not pronunciations(word, own)
    }
    guessed = {word: _guesser()(plain) for word, plain in unknown.items() if can_guess(plain)}
    return {word: [said] for word, said in guessed.items() if said}


def look_up(words: Iterable[str], own: Lexicon, source: object) -> Lexicon:
    lexicon = {word: pronunciations(word, own) for word in sorted(set(words))}
    if unknown := [word for word, variants in lexicon.items() if not variants]:
        raise LipscribeError(
            f"{source}: unknown word {', '.join(map(repr, unknown[:10]))}. Correct the spelling, "
            "or add a line such as 'hello HH AH L OW' to the pronunciations file."
        )
    return lexicon


def _entry(line: str) -> tuple[str, Pronunciation | None]:
    """The spelling and its phonemes; none for a pause or a noise, and None for a bad line."""
    spelling, *cells = re.findall(r'(?:^|[^\s,;:="])[^\s,;:=]*', line.partition(" #")[0].strip('"'))
    labels = (cell.strip('"') for cell in cells)
    phonemes = [parse_label(x) for x in dropwhile(lambda x: re.fullmatch(r"[\d.e+-]+", x), labels)]
    spelling = re.sub(r"\(\d+\)$", "", spelling.strip('"'))
    if phonemes in ([SILENCE], [UNKNOWN]):
        return spelling, ()
    if not phonemes or not {None, SILENCE, UNKNOWN}.isdisjoint(phonemes) or "\ufffd" in spelling:
        return spelling, None
    return spelling, tuple(fold(str(phoneme)) for phoneme in phonemes)


def read_lexicon(path: Path) -> Lexicon:
    """Lines of `word PHONEME PHONEME...`, perhaps with probabilities between; a word may have
    several. Published dictionaries have a few bad lines, which are passed over with a warning."""
    exact, loose, faults = defaultdict[str, list](list), defaultdict[str, list](list), []
    lines = [(n, line) for n, line in content_lines(path, "replace") if not line.startswith(";;;")]
    for number, line in lines:
        spelling, said = _entry(line)
        words = spoken_words(spelling)
        if said is None:
            faults.append(
                f"{path}, line {number}: {line[:60]!r} is not a word and its ARPAbet phonemes"
            )
        elif said and len(words) == 1:  # "x-ray" is looked up as its two words.
            (exact if words[0] == spelling.lower() else loose)[words[0]].append(said)
    if faults and (len(lines) < _LARGE_DICTIONARY or len(faults) > len(lines) / 5):
        raise LipscribeError(
            f"{faults[0]}. Write it like 'hello HH AH L OW', in UTF-8, or start the line with #."
        )
    if faults:
        warnings.warn(f"{faults[0]}. {len(faults)} such lines are left out.", stacklevel=1)
    return {word: list(dict.fromkeys(variants)) for word, variants in (loose | exact).items()}


def format_lexicon(lexicon: Lexicon) -> str:
    return "".join(f"{word} {' '.join(said)}\n" for word in lexicon for said in lexicon[word])
