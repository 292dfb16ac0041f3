"""One running studio: its folder, its people, and the training that they share."""

from pathlib import Path

from lipscribe.errors import LipscribeError
from lipscribe.layout import Project
from lipscribe.reading.project_model import bring_up_to_date
from lipscribe.studio.fetching import Fetching
from lipscribe.studio.migration import last_recorded, migrate
from lipscribe.studio.models import opened
from lipscribe.studio.person import Person, checked_name
from lipscribe.studio.records import FolderState, read_record, write_record
from lipscribe.studio.session import Session
from lipscribe.studio.training import Training
from lipscribe.studio.workspace import STATE, Workspace


class Studio:
    def __init__(self, project: Project, model: Path | None) -> None:
        # A wrong name is best told where it was typed.
        self._model = opened(model).folder if model else None
        self.workspace = workspace = Workspace(project)
        self.training, self._sessions = Training(project), list[Session]()
        self.fetching = Fetching(self._read_with)
        workspace.claim()
        try:
            migrate(workspace)
            bring_up_to_date(project)
            self.first_name()
        except BaseException:
            workspace.release()
            raise

    def _read_with(self, model: Path) -> None:
        folder = opened(model).folder
        with self.workspace.lock:
            self._model = folder
            for session in self._sessions:
                session.models.name(folder)

    def first_name(self) -> str:
        """Whoever was chosen last, or else recorded last."""
        path, names = self.workspace.own / STATE, self.workspace.names()
        chosen = read_record(path, FolderState).last if path.exists() else ""
        return next(n for n in (chosen, last_recorded(self.workspace), *names) if n in names)

    def remember(self, name: str) -> None:
        write_record(self.workspace.own / STATE, FolderState(last=name))

    def choose(self, typed: str) -> str:
        """Someone who is here already, in whatever letter case, or else someone new."""
        with self.workspace.lock:
            names = self.workspace.names()
            name = typed if typed in names else checked_name(typed)
            if name not in names:
                name = next((n for n in names if n.casefold() == name.casefold()), name)
            (self.workspace.people / name).mkdir(parents=True, exist_ok=True)
            self.remember(name)
        return name

    def session(self, person: str) -> Session:
        with self.workspace.lock:
            names = self.workspace.names()
            self._sessions = [own for own in self._sessions if own.person.name in names]
            if found := [own for own in self._sessions if own.person.name == person]:
                return found[0]
            if person not in names:
                raise LipscribeError(f"No one here is called {person} any more. Reload the page.")
            self._sessions.append(
                Session(Person(self.workspace, person), self._model, self.training, self.fetching)
            )
            return self._sessions[-1]

    def close(self) -> None:
        self.training.cancel()
        for session in self._sessions:
            session.journal.close()
        self.workspace.release()
