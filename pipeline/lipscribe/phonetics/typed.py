"""A taught phrase is the text as it was typed, in any script. No English spelling touches it."""

import unicodedata
from functools import lru_cache

import regex

_SAME_MARKS = str.maketrans("\u2019\u2018\u02bc", "'''", "\ufe0e\ufe0f")
# Not within a number, as in 2.5, nor in a smiley.
_SENTENCE_PUNCTUATION = regex.compile(
    r"""[\p{Terminal_Punctuation}\u00bf\u00a1"\u201c-\u201e\u00ab\u00bb]++(?![\d()]|-[()])"""
)
_SPACED = r"[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"
# All but those between two words.
_IDLE_SPACE = regex.compile(rf"(?<!{_SPACED}) | (?!{_SPACED})", regex.VERSION1)


def plain_text(written: str) -> str:
    """In lower case, and without sentence punctuation unless that is all there is."""
    text = unicodedata.normalize("NFKC", written.translate(_SAME_MARKS)).lower()
    return " ".join(_SENTENCE_PUNCTUATION.sub(" ", text).split() or text.split())


@lru_cache(10_000)
def phrase_key(written: str) -> str:
    """The same for two ways to type one phrase."""
    return _IDLE_SPACE.sub("", plain_text(written).casefold())
