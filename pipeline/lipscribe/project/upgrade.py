"""The format of a project folder, and bringing one of an earlier release up to it."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

from lipscribe import layout
from lipscribe.errors import LipscribeError
from lipscribe.files import digest, files_under, read_json, read_jsonl, read_text
from lipscribe.layout import Project
from lipscribe.params import load_settings, write_settings
from lipscribe.project.protection import GROWING
from lipscribe.provenance import TRAINED_ON, write_trained_on
from lipscribe.recipes.catalogue import RECIPES
from lipscribe.settings import dotted_keys, read_yaml
from lipscribe.storage.backups import Backup

FORMAT = 4
# These were no settings then, and their defaults differ now.
_STCNN_OF_FORMAT_1 = {"train.stride": 1, "train.averaging": 0, "train.label_smoothing": 0}
_SCRATCH, _LINK = Path("models/scratch"), Path("pipeline/lipscribe")


def project_format(project: Project) -> int:
    """As dvc.yaml states it. The first release stated none."""
    path = project / layout.PIPELINE
    text = read_text(path) if path.exists() else ""
    stated = re.search(r"(?m)^\s*-\s*format:\s*(\d+)", text)
    return int(stated[1]) if stated else 1 if "lipscribe stage" in text else FORMAT


def require_current(project: Project) -> None:
    path = project / layout.PIPELINE
    if (found := project_format(project)) > FORMAT:
        raise LipscribeError(f"{path}: project format {found} is unknown. Upgrade lipscribe.")
    if found < FORMAT:
        raise LipscribeError(
            f"{path}: is from an earlier lipscribe. Run `lipscribe init .` to upgrade the project; "
            "your settings, recordings, models and runs are kept."
        )


def upgrade(project: Project, pipeline: Path) -> Path:
    """Gives where the old dvc.yaml is kept. It is replaced last, so that this can be run again."""
    if project_format(project) == 1:
        _upgrade_format_1(project)
    backup = Backup(project.root)
    _take_from_dvc(project, backup)
    if (project.cache / layout.WRITTEN.name).exists():
        (project.cache / layout.WRITTEN.name).replace(project / layout.WRITTEN)
    old = backup.copy(project / layout.PIPELINE)
    shutil.copyfile(pipeline, project / layout.PIPELINE)
    return old


def _take_from_dvc(project: Project, backup: Backup) -> None:
    """Up to format 3, DVC held these folders whole. It deletes a folder that is no longer an
    output at its next checkout, unless a file in it has a new date."""
    added = [folder for folder in GROWING if (project / f"{folder}.dvc").exists()]
    for pointer in (project / f"{folder}.dvc" for folder in added):
        print(f"{pointer} is moved to {backup.move(pointer)}: DVC could erase what it tracked.")
    outputs = (layout.READER, layout.REPORTS / "plots", *(r.weights for r in RECIPES.values()))
    for folder in (*outputs, *added):
        files = files_under(project / folder) if (project / folder).is_dir() else iter(())
        if file := next(filter(Path.is_file, files), None):
            file.touch()


def _upgrade_format_1(project: Project) -> None:
    if load_settings(project).dotted("reader")["reader.start_from"] == str(_SCRATCH):
        write_settings(project, {"reader.start_from": None})
    stated = dotted_keys(read_yaml(project / layout.PARAMS))
    write_settings(project, {key: v for key, v in _STCNN_OF_FORMAT_1.items() if key not in stated})
    (project / _SCRATCH / "README.md").unlink(missing_ok=True)
    if (project / _LINK).is_symlink():
        (project / _LINK).unlink()
    for folder in (_SCRATCH, _LINK.parent):
        with suppress(OSError):  # It holds something of the user's.
            (project / folder).rmdir()
    _record_training_videos(project)


def _record_training_videos(project: Project) -> None:
    """Models of format 1 do not say what they were trained on, but their project still can."""
    weights = project / layout.READER / "weights.safetensors"
    if not all(
        path.exists() for path in (weights, project / layout.SPLIT, project / layout.MANIFEST)
    ):
        return
    trained = set(read_json(project / layout.SPLIT)["train"])
    videos = [
        row["digest"] for row in read_jsonl(project / layout.MANIFEST) if row["id"] in trained
    ]
    for copy in (
        *project.root.glob(f"*/{weights.name}"),
        *project.root.glob(f"*/*/{weights.name}"),
    ):
        is_model = (copy.parent / "model.json").exists() and not (copy.parent / TRAINED_ON).exists()
        if is_model and digest(copy) == digest(weights):
            write_trained_on(copy.parent, videos)
