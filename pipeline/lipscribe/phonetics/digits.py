"""Spoken numbers, written in digits where there is no doubt of them."""

from collections.abc import Iterable, Sequence
from functools import cache

_LANGUAGES = ("de", "en", "es", "fr", "it", "nl", "pt")
# Those under ten stay words, as subtitlers' guides have it.
_IN_DIGITS = (*range(10, 2100), *range(2100, 10_000, 100), *range(10_000, 1_000_000, 1000))
_YEARS = range(1800, 2100)
_MOST_WORDS = 7


def _said(number: float, language: str, to: str = "cardinal") -> tuple[str, ...]:
    from num2words import num2words

    return tuple(num2words(number, lang=language, to=to).replace(",", "").replace("-", " ").split())


@cache
def _number_words(language: str) -> frozenset[str]:
    """Any of these beside a number makes it a part of something longer."""
    whole = (*range(101), *range(200, 1001, 100), 10**6, 2 * 10**6, 10**9, 10**12)
    point = _said(1.5, language)[1]
    ordinals = (_said(number, language, "ordinal")[-1] for number in range(1, 10))
    return frozenset([point, *ordinals, *(_said(number, language)[-1] for number in whole)])


@cache
def _numbers(language: str) -> dict[tuple[str, ...], int]:
    found = {_said(number, language): number for number in _IN_DIGITS}
    if language == "en":
        found |= {tuple(w for w in words if w != "and"): number for words, number in found.items()}
        found |= {_said(year, language, "year"): year for year in _YEARS}
    return found


def with_digits(words: Sequence[str], language: str) -> list[str]:
    if language not in _LANGUAGES:
        return list(words)

    def has_a_number(some: Iterable[str]) -> bool:
        return not _number_words(language).isdisjoint(some)

    def length_of_number(first: int) -> int:
        # "And" joins the parts of a number too, so it is looked past.
        before = [word for word in words[max(0, first - 2) : first] if word != "and"]
        if not has_a_number(words[first : first + 1]) or has_a_number(before[-1:]):
            return 0
        for end in range(min(len(words), first + _MOST_WORDS), first, -1):
            after = [word for word in words[end : end + 2] if word != "and"]
            if tuple(words[first:end]) in _numbers(language):
                return 0 if has_a_number(after[:1]) else end - first
        return 0

    written, place = [], 0
    while place < len(words):
        said = tuple(words[place : place + length_of_number(place)])
        written.append(str(_numbers(language)[said]) if said else words[place])
        place += len(said) or 1
    return written
