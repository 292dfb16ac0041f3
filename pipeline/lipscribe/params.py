"""params.yaml: the shared settings, and a section for each recipe."""

from collections.abc import Mapping
from typing import Any

from pydantic import create_model
from ruamel.yaml import YAML

from lipscribe import layout
from lipscribe.errors import LipscribeError
from lipscribe.files import atomic
from lipscribe.layout import Project
from lipscribe.recipes.catalogue import RECIPES
from lipscribe.settings import Settings, checked, dotted_keys, read_yaml, with_changes

_SECTIONS: dict[str, Any] = {r.section: (r.settings, r.settings()) for r in RECIPES.values()}
Params = create_model("Params", __base__=Settings, __module__=__name__, **_SECTIONS)


def load_settings(project: Project) -> Settings:
    path = project / layout.PARAMS
    if not path.exists():
        raise LipscribeError(f"{path}: not found. Go to a project folder, or run `lipscribe init`.")
    values = with_changes({}, dotted_keys(read_yaml(path)))
    return checked(Params, values | {"project": project}, path)


def write_settings(project: Project, changes: Mapping[str, Any]) -> None:
    """Change values in params.yaml and keep its comments."""
    path = project / layout.PARAMS
    load_settings(project).changed(changes, path)
    yaml = YAML()
    yaml.width = 4096
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    with atomic(path) as partial:
        yaml.dump(with_changes(read_yaml(path, keep_comments=True), changes), partial)
