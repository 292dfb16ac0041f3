"""The folder that the studio was started in: a project, or any other."""

import re
import threading
from pathlib import Path
from typing import Any

from lipscribe import layout
from lipscribe.corpora.catalogue import corpus_of
from lipscribe.corpora.folder import speaker_folders
from lipscribe.errors import LipscribeError
from lipscribe.layout import Project
from lipscribe.params import load_settings
from lipscribe.storage.files import read_json, write_json, write_text

VERSION = 1
_DEFAULTS: dict[str, Any] = {
    "speaker": None,
    "confirm": False,
    "voice": "",
    "model": "",
    "since": 0.0,
    "said": [],
}
_NAME = re.compile(r"[^\W_](?:[^\x00-\x1f<>:\"/\\|?*]{0,38}[^\x00-\x20<>:\"/\\|?*.])?")


def private_folder(folder: Path) -> Path:
    """Should it lie in a repository, git passes over all that we put into a folder of ours."""
    if not folder.exists():
        write_text(folder / ".gitignore", "*\n")
    return folder


class Workspace:
    def __init__(self, project: Project) -> None:
        self.project, self.own = project, project / ".studio"
        is_project = (project / layout.PARAMS).exists() and (project / layout.PIPELINE).exists()
        is_ours = is_project and b"lipscribe" in (project / layout.PIPELINE).read_bytes()
        settings = load_settings(project) if is_ours else None
        corpus = settings and settings.corpus
        # Whether the pipeline here trains on the studio's takes.
        self.can_train = bool(corpus and corpus.name == "folder" and not corpus.is_fetched)
        self.recordings = project / (
            corpus.root if corpus and self.can_train else layout.RECORDINGS
        )
        self.detector = "yunet"
        if settings:
            self.detector = settings.crop.detector_or(corpus_of(settings).detector)
        self.lock, self._state = threading.RLock(), _DEFAULTS | self._saved()

    def _saved(self) -> dict[str, Any]:
        path = self.own / "state.json"
        try:
            saved = read_json(path) if path.exists() else {"version": VERSION}
            if saved["version"] != VERSION:
                raise LipscribeError(f"{path}: is from a later lipscribe. Upgrade this one.")
        except (ValueError, KeyError, TypeError):
            raise LipscribeError(f"{path}: damaged. Delete it; your takes are kept.") from None
        return saved

    def __getitem__(self, key: str) -> Any:
        return self._state[key]

    def update(self, **changes: Any) -> None:
        with self.lock:
            state = self._state | changes | {"version": VERSION}
            write_json(private_folder(self.own) / "state.json", state)
            self._state = state

    def speakers(self) -> list[Path]:
        return speaker_folders(self.recordings)[1:] if self.recordings.is_dir() else []

    @property
    def speaker(self) -> str:
        """At first, whoever was recorded last."""
        last = max(self.speakers(), key=lambda folder: folder.stat().st_mtime, default=Path("me"))
        return self["speaker"] or last.name

    def choose_speaker(self, name: str) -> None:
        if not _NAME.fullmatch(name):
            raise LipscribeError(
                "A name starts with a letter or a digit, has at most 40 characters, does not end "
                'in a full stop, and has none of < > : " / \\ | ? *'
            )
        self.update(speaker=name)

    @property
    def takes(self) -> Path:
        return self.recordings / self.speaker

    @property
    def taught(self) -> Path:
        return self.project / layout.MODELS / "taught" / self.speaker
