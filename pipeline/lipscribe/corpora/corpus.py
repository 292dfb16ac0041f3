"""What a corpus's module defines as its `CORPUS`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from lipscribe.corpora.manifest import Recording

if TYPE_CHECKING:
    from lipscribe.settings import Settings


class Found(NamedTuple):
    """A video. Describing it is put off, so that a bad label costs only that video."""

    speaker: str
    video: Path
    describe: Callable[[], Sequence[Recording]]


class Corpus(NamedTuple):
    find: Callable[[Path], Iterable[Found]]
    # An example of a video's path, and how to give it a transcript, for messages.
    layout: str
    how_to_label: str = "Add a .txt file"
    # Downloads or draws it into a folder, unless it is there.
    fetch: Callable[["Settings", Path], None] | None = None
    # What `lipscribe init` sets in params.yaml, given the corpus's root if there is one.
    defaults: Callable[[Path | None], dict[str, Any]] = lambda root: {}
    # A corpus whose sentences are one word from each slot brings that as its grammar.
    slots: Mapping[str, list[str]] = {}
    pronunciations: Mapping[str, Sequence[Sequence[str]]] = {}
    synthetic: bool = False
    detector: str = "yunet"
    # The share of the usual training steps that it needs.
    effort: float = 1.0
