"""`lipscribe init`: a project folder, from the files that the checkout itself uses."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from lipscribe import layout
from lipscribe.corpora.labels import by_lower_name
from lipscribe.corpora.vidtimit import PROMPTS
from lipscribe.errors import LipscribeError
from lipscribe.settings import load_settings, write_settings

_COPIED = (
    "dvc.yaml",
    "params.yaml",
    "experiments/*.yaml",
    "language/pronunciations.txt",
    "models/scratch/README.md",
    ".dvc/config",
    ".dvc/.gitignore",
    ".dvcignore",
    ".gitignore",
)
# dvc.yaml names the code by this path, so that a stage reruns when its code changes.
_CODE = Path("pipeline/lipscribe")
_RECORDINGS = "recordings"
_WHISPER = "openai/whisper-small"


def _corpus_settings(folder: Path, corpus: str, root: Path | None) -> dict[str, Any]:
    chosen: dict[str, Any] = {"corpus.name": corpus}
    if root:
        if corpus == "demo":
            raise LipscribeError(
                f"{root}: the demo is drawn, not read. Say which --corpus this is."
            )
        if not root.is_dir():
            raise LipscribeError(
                f"{root}: no such folder. Give the folder that holds the speakers."
            )
        root, folder = root.resolve(), folder.resolve()
        ours = ("data", "models", "reports", "mlruns")
        if folder.is_relative_to(root) or any(root.is_relative_to(folder / name) for name in ours):
            raise LipscribeError(
                f"{root}: overlaps what the project writes. Make the project in another folder."
            )
        chosen["corpus.root"] = str(
            root.relative_to(folder) if root.is_relative_to(folder) else root
        )
    elif corpus == "folder":
        chosen["corpus.root"] = _RECORDINGS
    elif corpus == "grid":
        chosen["corpus.speakers"] = ["s1"]  # All 33 are 13 GB.
    if corpus == "vidtimit" and not (root and PROMPTS in by_lower_name(root)):
        chosen["corpus.whisper"] = _WHISPER
    return chosen


def init_project(folder: Path, corpus: str | None, root: Path | None) -> list[Path]:
    """Add whatever is missing. Gives the files that were there already, and were left alone."""
    params = folder / layout.PARAMS
    chosen = _corpus_settings(folder, corpus or ("folder" if root else "demo"), root)
    is_new = not params.exists()
    if not is_new and (corpus or root):
        current = load_settings(params).corpus
        if (current.name, current.root) != (
            chosen["corpus.name"],
            Path(chosen.get("corpus.root", current.root)),
        ):
            raise LipscribeError(f"{params}: names another corpus. Edit it, or use a new folder.")
    # DVC deletes a stage's outputs before it runs, whoever made them.
    outputs = (
        layout.CROPS,
        layout.CLIPS,
        layout.READER,
        layout.STCNN,
        layout.REPORTS,
        layout.MANIFEST,
    )
    if is_new and (taken := [path for path in outputs if (folder / path).exists()]):
        raise LipscribeError(f"{folder / taken[0]}: the pipeline writes there. Move it away first.")
    kept = []
    for source in (file for pattern in _COPIED for file in sorted(layout.TEMPLATE.glob(pattern))):
        target = folder / source.relative_to(layout.TEMPLATE)
        if target.exists() or target.is_symlink():
            kept.append(target)
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
    if is_new:
        write_settings(params, chosen)
    if chosen.get("corpus.root") == _RECORDINGS:
        (folder / _RECORDINGS).mkdir(exist_ok=True)
    link = folder / _CODE
    if link.is_symlink():
        link.unlink()
    if not link.exists():
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(layout.PACKAGE, target_is_directory=True)
    if not (folder / ".git").exists():
        if not shutil.which("git"):
            raise LipscribeError(f"{folder}: DVC needs git. Install git and run this again.")
        subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    return kept
