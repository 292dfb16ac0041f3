"""Everything that one running studio holds."""

from pathlib import Path
from typing import Any

from lipscribe.errors import LipscribeError
from lipscribe.layout import Project
from lipscribe.studio.history import History
from lipscribe.studio.library import Library
from lipscribe.studio.models import Models
from lipscribe.studio.training import Training
from lipscribe.studio.wording import plainly
from lipscribe.studio.workspace import Workspace


class Studio:
    def __init__(self, project: Project, model: Path | None) -> None:
        self.workspace = workspace = Workspace(project)
        self.library, self.models = Library(workspace), Models(workspace, model)
        self.history, self.training = History(workspace), Training(project)

    def state(self) -> dict[str, Any]:
        """All that the page shows. The taught model is brought up to date first."""
        workspace, models, lesson, reader, problem = self.workspace, self.models, None, None, ""
        with workspace.lock:
            takes = self.library.takes()
        models.follow(takes)
        try:
            lesson = models.lesson()
        except (LipscribeError, OSError) as error:
            problem = "" if models.kind == "trained" else plainly(error)
        try:
            reader = None if models.is_teaching else models.reader()
        except LipscribeError as error:
            problem = plainly(error)
        return {
            "speaker": workspace.speaker,
            "speakers": [folder.name for folder in workspace.speakers()],
            "phrases": self.library.listing(takes, lesson),
            "undo": self.library.journal.last,
            "teaching": models.is_teaching,
            "problem": problem,
            "model": models.kind,
            "models": list(models.kinds()),
            "synthetic": bool(reader and reader.synthetic),
            "can_listen": bool(reader and reader.can_listen),
            "training": self.training.status() if workspace.can_train else None,
            "confirm": workspace["confirm"],
            "voice": workspace["voice"],
            "said": self.history.lines(),
        }

    def keep_take(self, video: Path, written: str) -> None:
        self.models.try_take(video, written)
        with self.workspace.lock:
            self.library.add_take(video, written)
            self.models.took_a_take()

    def close(self) -> None:
        self.training.cancel()
        self.library.journal.forget()
