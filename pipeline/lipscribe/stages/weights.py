"""The networks that the training stages left."""

from typing import Any

from lipscribe.data.dataset import Dataset
from lipscribe.files import read_json
from lipscribe.reading.model_folder import WEIGHTS
from lipscribe.recipes.recipe import Recipe
from lipscribe.settings import Settings
from lipscribe.training.weights import HISTORY, load_weights


def history_of(recipe: Recipe, settings: Settings) -> list[dict[str, float]]:
    """Empty if there was nothing to train it on."""
    return read_json(settings.project / recipe.weights / HISTORY)


def trained_network(recipe: Recipe, data: Dataset, settings: Settings) -> Any:
    network = recipe.training.build(data, settings)
    return load_weights(network, settings.project / recipe.weights / WEIGHTS)
