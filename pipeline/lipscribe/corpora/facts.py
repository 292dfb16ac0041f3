"""What a corpus brings besides its recordings, as `prepare` records it for the later stages."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lipscribe import layout
from lipscribe.files import read_json
from lipscribe.layout import Project
from lipscribe.phonetics.dictionary import Lexicon, read_lexicon


class CorpusFacts(NamedTuple):
    name: str
    synthetic: bool
    slots: Mapping[str, list[str]]
    pronunciations: Mapping[str, Sequence[Sequence[str]]]
    detector: str
    effort: float

    def lexicon(self, project: Project) -> Lexicon:
        """The corpus's own pronunciations, and the user's over them."""
        own = {word: list(map(tuple, said)) for word, said in self.pronunciations.items()}
        return own | users_lexicon(project)

    @property
    def title(self) -> str:
        return f"{self.name} (synthetic)" if self.synthetic else self.name


def read_facts(project: Project) -> CorpusFacts:
    return CorpusFacts(**read_json(project / layout.CORPUS))


def users_lexicon(project: Project) -> Lexicon:
    path = project.locate(layout.PRONUNCIATIONS)
    return read_lexicon(path) if path.exists() else {}
