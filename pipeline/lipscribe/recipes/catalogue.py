"""The recipes, found by their folders."""

from importlib import import_module
from pathlib import Path

from lipscribe.recipes.recipe import Recipe

RECIPES: dict[str, Recipe] = {
    file.parent.name: import_module(f"lipscribe.recipes.{file.parent.name}.settings").RECIPE
    for file in sorted(Path(__file__).parent.glob("*/settings.py"))
}
