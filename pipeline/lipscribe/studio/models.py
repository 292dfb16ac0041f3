"""The model that reads: the taught one, which follows the takes, or a trained one."""

import shutil
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import lru_cache
from pathlib import Path

from lipscribe import layout
from lipscribe.reading import model_folder
from lipscribe.reading.reader import Reader
from lipscribe.reading.taught.folder import prepare
from lipscribe.reading.taught.measuring import Measurer
from lipscribe.studio.workspace import Workspace, private_folder
from lipscribe.teaching import Lesson, Take, identity_of, learn, teach_takes
from lipscribe.video.crop import crop_video
from lipscribe.video.detectors import find_detector
from lipscribe.video.regions import REGIONS

# Seconds for which a request waits for the teaching. After that the page asks again.
_PATIENCE = 3.0
# Seconds until a teaching that failed, as for want of a download, is tried again.
_RETRY = 30.0


@lru_cache(maxsize=2)
def _reader_as_of(folder: Path, changed: float) -> Reader:
    return Reader.load(folder)


def _changed(folder: Path) -> float:
    description = folder / model_folder.DESCRIPTION
    return description.stat().st_mtime if description.exists() else 0


class Models:
    def __init__(self, workspace: Workspace, named: Path | None) -> None:
        """A model that was `named` reads until the user chooses the other on the page."""
        self._workspace, self._is_named = workspace, named is not None
        self._trained = model_folder.named(named) if named else workspace.project / layout.READER
        self._teacher, self._asked = ThreadPoolExecutor(1), list[Take]()
        self._asked_at = 0.0
        self._lesson: Future[Lesson | None] = self._teacher.submit(lambda: None)
        if named:
            Reader.load(named)  # A wrong name is best told where it was typed.

    def kinds(self) -> dict[str, Path]:
        folders = {"taught": self._workspace.taught, "trained": self._trained}
        return {kind: folder for kind, folder in folders.items() if _changed(folder)}

    @property
    def kind(self) -> str | None:
        """The one that was chosen, or given a take, or trained, most recently."""
        kinds, workspace = self.kinds(), self._workspace
        if "trained" in kinds and (self._is_named or _changed(self._trained) > workspace["since"]):
            return "trained"
        return workspace["model"] if workspace["model"] in kinds else next(iter(kinds), None)

    def choose(self, kind: str) -> None:
        self._is_named = False
        self._workspace.update(model=kind, since=time.time())

    def took_a_take(self) -> None:
        if not self._is_named:
            self.choose("taught")

    def reader(self) -> Reader | None:
        folder = self.kinds().get(self.kind or "")
        return _reader_as_of(folder, _changed(folder)) if folder else None

    def try_take(self, video: Path, written: str) -> None:
        """Raises if it is of no use."""
        workspace = self._workspace
        private_folder(workspace.taught.parent)
        if workspace.detector == "haar":  # Such a project trains without any download.
            crop_video(video, find_detector("haar").for_thread(), REGIONS["mouth"].window)
        else:
            take = Take(video, written, identity_of(video))
            self._teacher.submit(_learn, take, workspace.taught).result()

    def follow(self, takes: list[Take]) -> None:
        """Teach these, unless that is done or under way."""
        workspace = self._workspace
        with workspace.lock:
            has_failed = self._lesson.done() and self._lesson.exception() is not None
            if takes != self._asked or (has_failed and time.monotonic() > self._asked_at + _RETRY):
                self._asked, self._asked_at = takes, time.monotonic()
                self._lesson = self._teacher.submit(
                    _teach, takes, workspace.takes, workspace.taught
                )
        wait([self._lesson], _PATIENCE)

    @property
    def is_teaching(self) -> bool:
        return not self._lesson.done()

    def lesson(self) -> Lesson | None:
        return None if self.is_teaching else self._lesson.result()


def _learn(take: Take, model: Path) -> None:
    prepare(model)
    learn(Measurer(model), model, take)


def _teach(takes: list[Take], folder: Path, model: Path) -> Lesson | None:
    if takes:
        return teach_takes(takes, folder, model, {})
    if _changed(model) and model_folder.is_taught(model):
        shutil.rmtree(model)
    return None
