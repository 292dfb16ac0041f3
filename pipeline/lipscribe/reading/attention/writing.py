"""From spoken words in lower case to a caption: sentence case, digits, and the user's spellings."""

from collections.abc import Mapping, Sequence

from lipscribe.phonetics.digits import with_digits


class Writer:
    def __init__(self, language: str, space: str, terms: Mapping[tuple[str, ...], str]) -> None:
        """`terms` has names and terms as they are written, by their words."""
        self._language, self._space, self._terms = language, space, terms
        self._longest = max(map(len, terms), default=0)

    def __call__(self, words: Sequence[str], opens_a_sentence: bool = True) -> str:
        written = with_digits(self._with_terms(list(words)), self._language)
        if self._language == "en":
            written = [w.capitalize() if w.partition("'")[0] == "i" else w for w in written]
        # A term such as iPhone keeps its own capitals.
        if opens_a_sentence and written[0].islower():
            written[0] = written[0].capitalize()
        return self._space.join(written)

    def _with_terms(self, words: list[str]) -> list[str]:
        written = []
        while words:
            lengths = range(min(self._longest, len(words)), 0, -1)
            length = next((n for n in lengths if tuple(words[:n]) in self._terms), 1)
            written.append(self._terms.get(tuple(words[:length]), words[0]))
            del words[:length]
        return written
