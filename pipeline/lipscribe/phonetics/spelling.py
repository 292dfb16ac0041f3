"""Text as people write it, turned into the words that are said."""

import itertools
import re
import unicodedata

from lipscribe.phonetics.numbers import NUMBER, ways_to_say

# A stretch of text as the ways in which it may be said, the most usual first.
Choice = list[list[str]]

_MOST_FORMS = 24
_APOSTROPHES = str.maketrans("\u2019\u2018\u02bc`\u00b4", "'''''")
_SIGNS = {"&": " and ", "%": " percent ", "\u00b0": " degrees "}
_NOTES = re.compile(
    r"<[^<>]*>|\{[^{}]*\}|\[[^\[\]]*\]|\*[^*\n]+\*|[\u266a\u266b][^\u266a\u266b\n]*[\u266a\u266b]?"
)
_NAME = r"(?:[A-Z\u00c0-\u00de][\w.'-]*)(?: (?:[A-Z\u00c0-\u00de][\w.'-]*|#?\d+)){0,2}"
# Notes and speakers' names, as a rule; but speech can look like them.
_DOUBTFUL = re.compile(rf"(\([^()]*\)|(?:^[->\s]*|(?<=>> )){_NAME} ?:(?=\s|$))", re.MULTILINE)


def _words(text: str) -> list[str]:
    kept = (
        c if c.isalnum() or c == "'" or unicodedata.category(c)[0] == "M" else " " for c in text
    )
    return re.findall(r"[^\s']+(?:'[^\s']+)*", "".join(kept))


def spoken_choices(text: str) -> list[Choice]:
    text = re.sub("([\u00bc-\u00be\u2150-\u215e])", r" \1", text.translate(_APOSTROPHES))
    text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).lower())
    text = text.translate(str.maketrans(_SIGNS))
    choices, end = [], 0
    for number in NUMBER.finditer(text):
        choices += [[[word]] for word in _words(text[end : number.start()])]
        choices.append(ways_to_say(number))
        end = number.end()
    return choices + [[[word]] for word in _words(text[end:])]


def usual_words(choices: list[Choice]) -> list[str]:
    return [word for choice in choices for word in choice[0]]


def spoken_words(text: str) -> list[str]:
    """`Don’t take 2!` gives don't, take, two."""  # noqa: RUF002
    if text.isascii() and text.isalpha():
        return [text.lower()]
    return usual_words(spoken_choices(text))


def spoken_forms(text: str) -> list[list[str]]:
    """The usual way to say all of it, and some of the others."""
    forms = itertools.islice(itertools.product(*spoken_choices(text)), _MOST_FORMS)
    return [[word for way in form for word in way] for form in forms]


def _without_sure_notes(text: str) -> list[str]:
    """Every second piece is doubtful."""
    return _DOUBTFUL.split(
        _NOTES.sub("", re.sub(r"(?<=\w)(?=[\[{*])|(?<=[\]}*])(?=\w)", " ", text))
    )


def without_notes(text: str) -> str:
    """A transcript or a subtitle, less its tags, sound notes, songs and speakers' names."""
    return " ".join(" ".join(_without_sure_notes(text)[::2]).split()).lstrip("-> ")


def transcript_choices(text: str) -> list[Choice]:
    """What may be a note or a name is left out, unless the sound shows that it was said."""
    choices = []
    for place, piece in enumerate(_without_sure_notes(text)):
        if place % 2 == 0:
            choices += spoken_choices(piece)
        elif _may_be_speech(piece):
            choices.append([[], spoken_words(piece)])
    return choices


def _may_be_speech(piece: str) -> bool:
    """`(laughs)` and `JOHN:` are not; `(the red one)` and `Remember:` may be."""
    count = len(spoken_words(piece))
    return count > 2 if piece.startswith("(") else count == 1 and not piece.isupper()


def without_accents(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c))
