"""A project's `models/reader`, which is the user's copy of the model that the pipeline packaged.

DVC checks its outputs out by force, so it is given another folder, in which no one works.
"""

import shutil
from pathlib import Path

from lipscribe import layout
from lipscribe.files import digest, write_text
from lipscribe.layout import Project
from lipscribe.storage.outputs import replacing

# Files that reading would take for a part of the model, were they left over from another one.
_PARTS = frozenset(
    """detector.onnx grammar.jsgf listener.json listener.onnx model.arpa model.arpa.gz
    neural.safetensors phrases.txt text.txt""".split()
)


def bring_up_to_date(project: Project) -> None:
    """After `package`, and after DVC has checked out another model."""
    packaged, note = project / layout.PACKAGED, project / layout.DELIVERED
    if not packaged.is_dir():
        return
    contents = digest(packaged)

    def is_current() -> bool:
        return (project / layout.READER).is_dir() and note.exists() and note.read_text() == contents

    if is_current():
        return
    from filelock import FileLock  # Slow to import, and seldom needed.

    with FileLock(f"{note}.lock"):
        if not is_current():
            with replacing(project, layout.READER, _is_a_part) as folder:
                shutil.copytree(packaged, folder)
            write_text(note, contents)


def _is_a_part(name: Path) -> bool:
    return name.as_posix().lower() in _PARTS
