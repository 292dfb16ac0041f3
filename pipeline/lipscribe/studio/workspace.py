"""The folder that the studio was started in: a project, or any other."""

import threading
from functools import lru_cache
from pathlib import Path

from filelock import FileLock, Timeout

from lipscribe import layout
from lipscribe.corpora.catalogue import corpus_of
from lipscribe.errors import LipscribeError
from lipscribe.files import visible_entries
from lipscribe.layout import Project
from lipscribe.params import load_settings
from lipscribe.storage.privacy import private_folder
from lipscribe.video.decode import is_video

STATE, SHORTCUT, FIRST_NAME = "state.json", "open.html", "me"


@lru_cache(10_000)
def _holds_frames(folder: Path, changed: int) -> bool:
    """Every request asks who is here, and should not list all their takes for that."""
    return is_video(folder)


class Workspace:
    def __init__(self, project: Project) -> None:
        self.project, self.own = project, project / layout.STUDIO
        is_project = (project / layout.PARAMS).exists() and (project / layout.PIPELINE).exists()
        is_ours = is_project and b"lipscribe" in (project / layout.PIPELINE).read_bytes()
        self.settings = settings = load_settings(project) if is_ours else None
        corpus = settings and settings.corpus
        # Whether the pipeline here trains on the studio's takes.
        self.can_train = bool(corpus and corpus.name == "folder" and not corpus.is_fetched)
        root = corpus.root if corpus and self.can_train else layout.RECORDINGS
        self.recordings, self.taught = project / root, project / layout.TAUGHT
        self.people = self.own / "people"
        self.detector = "yunet"
        if settings:
            self.detector = settings.crop.detector_or(corpus_of(settings).detector)
        self.lock = threading.RLock()
        self._claim = FileLock(self.own / "running.lock", timeout=0, thread_local=False)

    def claim(self) -> None:
        """Two studios would each overwrite what the other stores. A kill frees the lock."""
        private_folder(self.own)
        try:
            self._claim.acquire()
        except Timeout:
            raise LipscribeError(
                f"{self.project.root.resolve()}: a studio is already running here. "
                f"Open {self.own / SHORTCUT} in a browser to use it, or stop it first."
            ) from None
        for folder in filter(Path.is_dir, (self.project / layout.RECORDINGS, self.taught)):
            private_folder(folder)

    def release(self) -> None:
        self._claim.release()

    def speakers(self) -> list[Path]:
        entries = visible_entries(self.recordings) if self.recordings.is_dir() else []
        return [e for e in entries if e.is_dir() and not _holds_frames(e, e.stat().st_mtime_ns)]

    def names(self) -> list[str]:
        """Of everyone who has takes, a model or a state here."""
        parents = filter(Path.is_dir, (self.taught, self.people))
        others = [
            entry for parent in parents for entry in visible_entries(parent) if entry.is_dir()
        ]
        found = {folder.name for folder in (*self.speakers(), *others)}
        return sorted(found, key=str.casefold) or [FIRST_NAME]

    def folders_of(self, name: str) -> list[Path]:
        return [parent / name for parent in (self.recordings, self.taught, self.people)]
