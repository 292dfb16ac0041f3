"""The corpora by name: each is a module here, or a Python file of the project's own."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from lipscribe.errors import LipscribeError
from lipscribe.files import read_text
from lipscribe.settings import Settings
from lipscribe.sourcecode import load_from_file

if TYPE_CHECKING:
    from lipscribe.corpora.corpus import Corpus

_HERE = Path(__file__).parent


def corpus_names() -> list[str]:
    return sorted(file.stem for file in _HERE.glob("*.py") if "\nCORPUS = " in read_text(file))


def corpus_file(name: str, project_file: Path) -> Path:
    if name.endswith(".py"):
        return project_file.absolute()
    if name not in corpus_names():
        raise LipscribeError(
            f"params.yaml: corpus.name: {name!r} is unknown. "
            f"Use one of {', '.join(corpus_names())}, or name a Python file of your own."
        )
    return _HERE / f"{name}.py"


def named_corpus(name: str, project_file: Path) -> "Corpus":
    file = corpus_file(name, project_file)
    if file.parent == _HERE:
        return import_module(f"lipscribe.corpora.{name}").CORPUS
    return load_from_file(file, "CORPUS")


def corpus_of(settings: Settings) -> "Corpus":
    return named_corpus(settings.corpus.name, settings.project.locate(settings.corpus.name))


def corpus_folder(settings: Settings) -> Path:
    """Where the videos are."""
    chosen, project = settings.corpus, settings.project
    if not chosen.is_fetched:
        return project.locate(chosen.root)
    folder = chosen.root / Path(chosen.name).stem
    # An experiment in a copy of the project shares its downloads, but draws its own videos.
    return project / folder if corpus_of(settings).synthetic else project.home / folder
