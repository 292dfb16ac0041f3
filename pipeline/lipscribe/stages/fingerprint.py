"""For each stage, a file that changes when its own code, settings or outside inputs do.

dvc.yaml then needs to name only that file, and what the earlier stages wrote.
"""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from lipscribe import layout
from lipscribe.corpora.catalogue import corpus_file
from lipscribe.files import input_digest, listing_digest, write_json
from lipscribe.layout import Project
from lipscribe.project.git import rescue_language
from lipscribe.project.protection import protect
from lipscribe.provenance import TRAINED_ON
from lipscribe.reading.framewise.calibration import USUAL
from lipscribe.reading.model_folder import BASE, WEIGHTS
from lipscribe.reading.project_model import bring_up_to_date
from lipscribe.recipes.catalogue import RECIPES
from lipscribe.recipes.recipe import Recipe
from lipscribe.settings import Settings
from lipscribe.sourcecode import code_digest


class Inputs(NamedTuple):
    """Beyond the stage's own module, and what that imports."""

    settings: tuple[str, ...] = ()
    code: Iterable[Path] = ()
    files: Iterable[Path | None] = ()
    # A folder that is too large to be read.
    recordings: Path | None = None


def _start(recipe: Recipe, settings: Settings) -> Path | None:
    return recipe.settings.of(settings).starting_model(settings.project)


def _inputs(settings: Settings) -> dict[str, Inputs]:
    project, corpus, recipes = settings.project, settings.corpus, RECIPES.values()
    module = [corpus_file(corpus.name, project.locate(corpus.name))]
    videos = None if corpus.is_fetched else project.locate(corpus.root)
    lists = [
        project.locate(p) for p in (settings.split.val, settings.split.test) if isinstance(p, Path)
    ]
    starts = [start for recipe in recipes if (start := _start(recipe, settings))]
    packaged = [recipe for recipe in recipes if recipe.packaged or recipe.packed_into]
    # Holding a speaker out deals the others anew.
    subset = ("subset", "split") if settings.subset.held_out else ("subset",)
    hardware = ("hardware.accelerator", "hardware.devices", "hardware.nodes", "hardware.precision")
    stages = {
        "fetch": Inputs(
            ("corpus.name", "corpus.root", "corpus.speakers", "corpus.demo_videos"), module
        ),
        "prepare": Inputs(("corpus", "max_skipped"), module, recordings=videos),
        "align": Inputs(
            ("align", "max_skipped"), files=[project.locate(layout.PRONUNCIATIONS), BASE / WEIGHTS]
        ),
        "crop": Inputs(("crop", "max_skipped")),
        "extract_clips": Inputs(),
        "extract_sounds": Inputs(),
        "split": Inputs(("split",), files=[*lists, *(start / TRAINED_ON for start in starts)]),
        "package": Inputs(
            (*subset, *(name for r in packaged for name in (r.section, *r.scored_with))),
            [file for recipe in packaged for file in recipe.code(settings, "scoring")],
            [USUAL, *(project.locate(file) for r in packaged for file in r.scored_files)],
        ),
        "evaluate": Inputs(
            (*subset, *(recipe.section for recipe in recipes)),
            [file for recipe in recipes for file in recipe.code(settings, "scoring", "serving")],
        ),
    }
    for recipe in recipes:
        own = (recipe.section, *subset, *hardware)
        stages[recipe.stage] = Inputs(
            own,
            recipe.code(settings, "training"),
            [_start(recipe, settings), BASE / WEIGHTS],
            recipe.settings.of(settings).recordings(project),
        )
    return stages


def write_fingerprints(settings: Settings, only: str | None = None) -> None:
    trains = {recipe.stage for recipe in RECIPES.values()}
    for stage, inputs in _inputs(settings).items():
        if only not in (None, stage):
            continue
        fingerprint = {
            "code": code_digest(f"stages/{'train' if stage in trains else stage}.py", *inputs.code),
            "settings": settings.dotted(*inputs.settings),
            "files": [input_digest(p) if p and p.exists() else None for p in inputs.files],
            "recordings": inputs.recordings and listing_digest(inputs.recordings),
        }
        write_json(settings.project / layout.FINGERPRINTS / f"{stage}.json", fingerprint)


def _complete_language(project: Project) -> None:
    """dvc.yaml depends on it, and an experiment's copy of the project lacks what git does."""
    folder = project / layout.LANGUAGE
    folder.mkdir(exist_ok=True)
    for file in filter(Path.is_file, (project.home / layout.LANGUAGE).glob("*")):
        if not (folder / file.name).exists():
            shutil.copyfile(file, folder / file.name)
    if not (project / layout.PRONUNCIATIONS).exists():
        (project / layout.PRONUNCIATIONS).touch()


def run(settings: Settings) -> None:
    protect(settings)  # corpus.root may have been changed by hand.
    rescue_language(settings.project)
    _complete_language(settings.project)
    bring_up_to_date(settings.project)
    write_fingerprints(settings)
