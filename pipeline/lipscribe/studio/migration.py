"""From state 1, in which the people of a folder shared everything but their takes."""

import shutil

import msgspec

from lipscribe import layout
from lipscribe.files import read_text, write_text
from lipscribe.language.sources import PHRASES
from lipscribe.reading.model_folder import DESCRIPTION
from lipscribe.studio.person import checked_name
from lipscribe.studio.records import (
    FolderState,
    Kind,
    Line,
    PersonState,
    Record,
    read_record,
    write_record,
)
from lipscribe.studio.workspace import FIRST_NAME, STATE, Workspace


class _State1(Record):
    speaker: str | None = None
    confirm: bool = False
    voice: str = ""
    model: str = ""
    # When `model` was chosen. A model that was trained after that took over.
    since: float = 0.0
    said: list[Line] = msgspec.field(default_factory=list)


def last_recorded(workspace: Workspace) -> str:
    latest = max(workspace.speakers(), key=lambda folder: folder.stat().st_mtime, default=None)
    return latest.name if latest else FIRST_NAME


def migrate(workspace: Workspace) -> None:
    """Everyone keeps the phrases and choices that they saw. The transcript does not say whose
    lines it has, and goes to whoever used the studio last."""
    path, phrases = workspace.own / STATE, workspace.own / PHRASES
    if path.exists() and read_record(path, Record).version > 1:
        return
    if not (path.exists() or phrases.exists()):
        return
    old = read_record(path, _State1) if path.exists() else _State1()
    last = checked_name(old.speaker) if old.speaker else last_recorded(workspace)
    (workspace.people / last).mkdir(parents=True, exist_ok=True)
    for name in workspace.names():
        said, model = old.said if name == last else [], _model_in_use(old, workspace)
        state = PersonState(confirm=old.confirm, voice=old.voice, model=model, said=said)
        write_record(workspace.people / name / STATE, state)
        if phrases.exists():
            write_text(workspace.people / name / PHRASES, read_text(phrases))
    shutil.rmtree(workspace.own / "trash", ignore_errors=True)  # It was deleted on purpose.
    write_record(path, FolderState(last=last))
    phrases.unlink(missing_ok=True)


def _model_in_use(old: _State1, workspace: Workspace) -> Kind | None:
    """None where a newly trained model had taken over unasked: a comparison then decides."""
    trained = workspace.project / layout.READER / DESCRIPTION
    if old.model == "trained":
        return "trained"
    has_taken_over = trained.exists() and trained.stat().st_mtime > old.since
    return "taught" if old.model == "taught" and not has_taken_over else None
