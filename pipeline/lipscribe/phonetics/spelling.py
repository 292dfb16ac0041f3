"""Text as people write it, turned into the words that are said."""

import re
import unicodedata

_NUMBER = re.compile(r"(\d{1,3}(?:,\d{3})+|\d+)(\.\d+)?(?:(st|nd|rd|th)\b)?")
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_APOSTROPHES = str.maketrans("\u2019\u2018\u02bc`\u00b4", "'''''")


def _spelt_out(number: re.Match[str]) -> str:
    from num2words import num2words

    whole, fraction, ordinal = number[1].replace(",", ""), number[2], number[3]

    def digit_by_digit(digits: str) -> str:
        return " ".join(num2words(int(digit)) for digit in digits)

    if whole.startswith("0") or len(whole) > 12:
        said = digit_by_digit(whole)
    else:
        said = num2words(int(whole), ordinal=bool(ordinal))
    return f" {said} point {digit_by_digit(fraction[1:])} " if fraction else f" {said} "


def spoken_words(text: str) -> list[str]:
    """`Don’t take 2!` gives don't, take, two."""  # noqa: RUF002
    decomposed = unicodedata.normalize("NFKD", text.translate(_APOSTROPHES)).lower()
    plain = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    return _WORD.findall(
        _NUMBER.sub(_spelt_out, plain.replace("&", " and ").replace("%", " percent "))
    )
