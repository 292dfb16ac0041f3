"""A stage must rerun when its code changes, and must not for code that it never runs."""

import grimp
import pytest

from helpers import ROOT
from lipscribe.settings import read_yaml

STAGES = read_yaml(ROOT / "dvc.yaml")["stages"]
PACKAGE = ROOT / "pipeline/lipscribe"


@pytest.fixture(scope="module")
def imports():
    return grimp.build_graph("lipscribe", cache_dir=None)


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_lists_the_code_that_it_imports(imports, stage):
    modules, waiting = set(), {f"lipscribe.stages.{stage}"}
    while waiting:
        modules |= waiting
        found = {
            other for name in waiting for other in imports.find_modules_directly_imported_by(name)
        }
        waiting = found - modules - {"lipscribe"}
    files = {PACKAGE.joinpath(*name.split(".")[1:]).with_suffix(".py") for name in modules}
    files = {file for file in files if file.exists()}
    listed = [PACKAGE / dep[7:] for dep in STAGES[stage]["deps"] if dep.startswith("${src}/")]
    assert [file for file in files if not any(map(file.is_relative_to, listed))] == []
    assert [dep for dep in listed if not any(file.is_relative_to(dep) for file in files)] == []
