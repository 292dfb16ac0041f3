"""Between a model's tokens, which are subwords or characters, and words in lower case."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lipscribe.phonetics.spelling import without_accents

# What is left in a word for a token that spells nothing, such as <unk>.
UNKNOWN = "\ufffd"


class Word(NamedTuple):
    text: str
    # The places of its tokens in the sentence.
    first: int
    end: int


def _letters(token: str) -> str:
    if token == "<space>":
        return " "
    is_a_mark = token.startswith("<") and token.endswith(">")
    return UNKNOWN if is_a_mark else token.replace("\u2581", " ").lower()


class Vocabulary:
    def __init__(self, tokens: Sequence[str]) -> None:
        self.letters = list(map(_letters, tokens))
        self.end = len(tokens) - 1
        self._numbers = {own: n for n, own in enumerate(self.letters) if own != UNKNOWN}
        self._longest = max(map(len, self.letters))
        # What comes before each word, which in Mandarin is nothing; and the part of that which a
        # sentence starts with unspelt, as subwords bring their own space and characters do not.
        self.space = " " if any(own.startswith(" ") for own in self.letters) else ""
        self.opening = self.space if self._longest == 1 else ""

    def words(self, tokens: Sequence[int]) -> list[Word]:
        """Without spaces, each token is a word."""
        words, is_open = list[Word](), False
        for place, token in enumerate(tokens):
            letters = self.letters[token]
            is_open &= bool(self.space) and not letters.startswith(" ")
            if is_open:
                words[-1] = Word(words[-1].text + letters, words[-1].first, place + 1)
            elif is_open := bool(letters.strip()):
                words.append(Word(letters.strip(), place, place + 1))
        return words

    def spelling(self, word: str) -> str | None:
        """With the space before it, and without accents that the model lacks."""
        letters = "".join(own if own in self._numbers else without_accents(own) for own in word)
        return self.space + letters if self._numbers.keys() >= set(letters) else None

    def as_its_words(self, words: Sequence[str]) -> tuple[str, ...]:
        """As the model would give them."""
        spelt = [(self.spelling(word) or word).strip() for word in words]
        return tuple(spelt if self.space else "".join(spelt))

    def starts_of(self, letters: str) -> Iterator[tuple[int, int]]:
        """The tokens that these letters begin with, and their lengths."""
        for length in range(1, min(len(letters), self._longest) + 1):
            if (token := self._numbers.get(letters[:length])) is not None:
                yield token, length
