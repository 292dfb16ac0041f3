"""The model that reads for one person: their taught one, or a trained one."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from lipscribe import layout
from lipscribe.errors import LipscribeError
from lipscribe.files import digest, write_text
from lipscribe.language.sources import PHRASES
from lipscribe.phonetics.spelling import spoken_words
from lipscribe.reading import model_folder
from lipscribe.reading.reader import Reader
from lipscribe.reading.taught.folder import listed_contents, locked
from lipscribe.studio.comparison import Comparison, compare
from lipscribe.studio.person import Person
from lipscribe.studio.phrase_lists import is_all_spoken
from lipscribe.studio.records import Kind
from lipscribe.studio.teacher import Teacher, stamp_of
from lipscribe.teaching import Take

_NAMES = {"taught": "your takes", "trained": "the fully trained model"}


@lru_cache(maxsize=8)
def _reader(folder: Path, stamp: object, phrases: tuple[str, ...] = ()) -> Reader:
    if not phrases:
        return Reader.load(folder)
    with TemporaryDirectory() as scratch:
        write_text(listed := Path(scratch, PHRASES), "\n".join(phrases))
        return Reader.load(folder, phrases=listed)


def opened(name: Path) -> Reader:
    """A model that the user names. It is kept, so that everyone here shares one copy."""
    folder = model_folder.named(name)
    return _reader(folder, stamp_of(folder))


def _taught_reader(folder: Path, stamp: object) -> Reader:
    with locked(folder):
        return Reader.load(folder)


@lru_cache(maxsize=8)
def _is_empty(taught: Path, stamp: object) -> bool:
    with suppress(LipscribeError):  # Reading with it says what is wrong.
        return not listed_contents(taught).takes
    return False


class Models:
    def __init__(self, person: Person, named: Path | None) -> None:
        """A model that was `named` reads until the user chooses the other on the page."""
        self._person, self.teacher = person, Teacher(person)
        self._trained = named or person.workspace.project / layout.READER
        self._is_named, self._is_shared = named is not None, False
        self._is_projects = named is None
        self._phrases, self._taught_reader = list[str](), lru_cache(1)(_taught_reader)
        self._judge, self._compared = ThreadPoolExecutor(1), object()
        self._comparison: Future[Comparison] | None = None

    def name(self, folder: Path) -> None:
        """As if the studio had been started with this model."""
        self._trained, self._is_named, self._is_projects = folder, True, False

    def follow(self, takes: list[Take], phrases: list[str]) -> None:
        workspace = self._person.workspace
        self._phrases = phrases
        self._is_shared = self._is_projects and workspace.can_train and bool(workspace.speakers())
        self.teacher.follow(takes)

    def _trained_reader(self) -> Reader | None:
        """The project's model knows everyone's phrases as they were. It may show only this
        person's, as they are."""
        if not (stamp := stamp_of(self._trained)):
            return None
        whole = _reader(self._trained, stamp)
        if not (self._is_shared and whole.written):
            return whole
        theirs = tuple(
            phrase
            for phrase in self._phrases
            if is_all_spoken(phrase) and " ".join(spoken_words(phrase)) in whole.written
        )
        if set(theirs) == set(whole.written.values()):
            return whole
        return _reader(self._trained, stamp, theirs) if theirs else None

    def kinds(self) -> list[Kind]:
        found, taught = list[Kind](), self._person.taught
        try:
            found += ["trained"] if self._trained_reader() else []
        except LipscribeError:
            found += ["trained"]  # Reading with it says what is wrong.
        if (stamp := stamp_of(taught)) and not _is_empty(taught, stamp):
            found += ["taught"]
        return found

    @property
    def kind(self) -> Kind | None:
        kinds, wanted = self.kinds(), "trained" if self._is_named else self._person.state.model
        return wanted if wanted in kinds else next(iter(kinds), None)

    @property
    def trained_name(self) -> str:
        return _NAMES["trained"] if self._is_projects else self._trained.resolve().name

    def reader(self) -> Reader | None:
        if self.kind == "taught":
            return self._taught_reader(self._person.taught, stamp_of(self._person.taught))
        return self._trained_reader()

    def choose(self, kind: Kind) -> None:
        self._is_named = False
        self._person.update(model=kind, chosen_beside=self._trained_digest())

    def _trained_digest(self) -> str:
        description = self._trained / model_folder.DESCRIPTION
        return digest(description) if description.exists() else ""

    def settle(self, takes: list[Take]) -> str:
        """Change to the other model if it has proved better, and say so. Gives how they compare."""
        if self.teacher.is_teaching:
            return ""
        kinds, state = self.kinds(), self._person.state
        if len(kinds) == 1 and state.model not in kinds and not self._is_named:
            self._take_up(kinds[0], "The other knows none of your phrases." if state.model else "")
        found = self._compare(takes) if len(kinds) == 2 else None
        if found and not self._is_named and state.chosen_beside != self._trained_digest():
            better = found.better_than(state.model)
            if better != state.model:
                self._take_up(better, str(found) if state.model or better == "taught" else "")
        return str(found or "")

    def _take_up(self, kind: Kind, reason: str) -> None:
        self._person.update(model=kind)
        if reason:
            self._person.tell(f"Now reading with {_NAMES[kind]}. {reason}")

    def _compare(self, takes: list[Take]) -> Comparison | None:
        """None until it is known, and if a model or a take cannot be read."""
        taught = self._person.taught
        with suppress(LipscribeError, OSError):
            trained, known = self._trained_reader(), listed_contents(taught).takes
            learnt = list(
                {take.identity: take for take in takes if take.identity in known}.values()
            )
            # A large model would keep all cores from Live for minutes.
            if trained and not trained.is_large and (trained, learnt) != self._compared:
                if self._comparison:
                    self._comparison.cancel()
                self._compared = trained, learnt
                self._comparison = self._judge.submit(compare, learnt, taught, trained)
            if self._comparison and self._comparison.done():
                return self._comparison.result()
        return None

    @property
    def is_comparing(self) -> bool:
        return bool(self._comparison and not self._comparison.done())

    def rest(self) -> None:
        """Until nothing reads or writes the person's folders."""
        self.teacher.wait()
        wait([self._comparison] if self._comparison else [])
