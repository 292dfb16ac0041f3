"""`lipscribe init`: a project folder, with whatever it lacks."""

import shutil
from pathlib import Path
from typing import Any, NamedTuple

from lipscribe import layout
from lipscribe.corpora.catalogue import corpus_names, named_corpus
from lipscribe.errors import LipscribeError
from lipscribe.layout import Project
from lipscribe.params import load_settings, write_settings
from lipscribe.project.git import start_repository
from lipscribe.project.protection import protect
from lipscribe.project.upgrade import FORMAT, project_format, require_current, upgrade
from lipscribe.recipes.catalogue import RECIPES
from lipscribe.storage.privacy import keep_from_others

_TEMPLATE = layout.PACKAGE / "template"
# What every project shares with the checkout. A wheel carries these inside the template.
_SHARED = _TEMPLATE if (_TEMPLATE / layout.PIPELINE).exists() else layout.PACKAGE.parents[1]
_OWN = ("params.yaml", "language/pronunciations.txt")
_COMMON = (
    "dvc.yaml",
    "experiments/*.yaml",
    "notebooks/*.ipynb",
    ".dvc/config",
    ".dvc/.gitignore",
    ".dvcignore",
    ".gitattributes",
)
_WRITTEN_BY_STAGES = ("data", "models", "reports", "mlruns")


class Initialised(NamedTuple):
    # The files that were there already, and were left alone.
    kept: list[Path]
    old_pipeline: Path | None


def _corpus_settings(folder: Path, name: str, root: Path | None) -> dict[str, Any]:
    if name not in corpus_names():
        raise LipscribeError(
            f"--corpus {name}: is unknown. Use one of {', '.join(corpus_names())}."
        )
    corpus = named_corpus(name, Path())
    chosen = {"corpus.name": name} | corpus.defaults(root)
    if root is None:
        return chosen
    if corpus.synthetic:
        raise LipscribeError(f"{root}: the {name} is drawn, not read. Say which --corpus this is.")
    if not root.is_dir():
        raise LipscribeError(f"{root}: no such folder. Give the folder that holds the speakers.")
    root, folder = root.resolve(), folder.resolve()
    if folder.is_relative_to(root) or any(
        root.is_relative_to(folder / n) for n in _WRITTEN_BY_STAGES
    ):
        raise LipscribeError(
            f"{root}: overlaps what the project writes. Make the project in another folder."
        )
    return chosen | {
        "corpus.root": str(root.relative_to(folder) if root.is_relative_to(folder) else root)
    }


def _check_room(project: Project) -> None:
    """DVC deletes a stage's outputs before it runs, whoever made them."""
    outputs = [layout.MANIFEST, layout.CORPUS, layout.ALIGNMENTS, layout.CROPS, layout.CLIPS]
    outputs += [
        layout.SOUNDS,
        layout.SPLIT,
        layout.PACKAGED,
        layout.READER,
        layout.REPORTS,
        *(r.weights for r in RECIPES.values()),
    ]
    if taken := [project / path for path in outputs if (project / path).exists()]:
        raise LipscribeError(f"{taken[0]}: the pipeline writes there. Move it away first.")


def _check_same_corpus(project: Project, chosen: dict[str, Any]) -> None:
    current = load_settings(project).corpus
    wanted = chosen["corpus.name"], Path(chosen.get("corpus.root", current.root))
    if (current.name, current.root) != wanted:
        raise LipscribeError(
            f"{project / layout.PARAMS}: names another corpus. Edit it, or use a new folder."
        )


def init_project(folder: Path, corpus: str | None = None, root: Path | None = None) -> Initialised:
    project = Project(folder, folder)
    chosen = _corpus_settings(folder, (corpus or ("folder" if root else "demo")).lower(), root)
    is_new = not (project / layout.PARAMS).exists()
    if is_new:
        _check_room(project)
    elif corpus or root:
        _check_same_corpus(project, chosen)
    is_old = not is_new and project_format(project) < FORMAT
    old_pipeline = upgrade(project, _SHARED / layout.PIPELINE) if is_old else None
    require_current(project)
    files = {
        file.relative_to(source): file
        for source, patterns in ((_TEMPLATE, _OWN), (_SHARED, _COMMON))
        for pattern in patterns
        for file in sorted(source.glob(pattern))
    }
    kept = [name for name in files if (project / name).exists() or (project / name).is_symlink()]
    for name in (name for name in files if name not in kept):
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(files[name], project / name)
    if is_new:
        write_settings(project, chosen)
    settings = load_settings(project)
    if is_new and not (root or settings.corpus.is_fetched):
        keep_from_others(project / settings.corpus.root)
    protect(settings)
    start_repository(folder, [*files, Path(".gitignore")])
    return Initialised(kept, old_pipeline)
