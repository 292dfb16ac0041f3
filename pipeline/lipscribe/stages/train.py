from pathlib import Path

from torch import nn

from lipscribe.data.dataset import Dataset
from lipscribe.files import atomic, write_json
from lipscribe.reading.model_folder import WEIGHTS
from lipscribe.recipes.recipe import Recipe
from lipscribe.settings import Settings
from lipscribe.tracking.runs import describe_data, run_params, tracked
from lipscribe.tracking.store import open_store
from lipscribe.training.cluster import is_first_rank, join_training
from lipscribe.training.trainer import Trained
from lipscribe.training.weights import HISTORY, save_weights


def _save(trained: Trained, folder: Path) -> None:
    with atomic(folder / WEIGHTS) as partial:
        save_weights(trained.network, partial)
    write_json(folder / HISTORY, trained.history)


def run(settings: Settings, recipe: Recipe) -> None:
    project = settings.project
    data = recipe.subset(Dataset.load(project), settings)
    if lacking := recipe.training.lacking(data):
        print(f"{recipe.stage}: nothing is trained, as {lacking}.")
        _save(Trained(nn.Module(), []), project / recipe.weights)
        return
    if not join_training(settings.hardware, recipe.stage):
        return
    # Under DDP, this stage runs once for each rank.
    if not is_first_rank(settings.hardware):
        recipe.training.train(data, settings, as_stage=True)
        return
    with tracked(open_store(project), f"train {recipe.name}") as run:
        describe_data(run, data)
        run.log_params(run_params(settings, recipe.section))
        trained = recipe.training.train(data, settings, run.log_epoch, as_stage=True)
        _save(trained, project / recipe.weights)
    for checkpoint in project.cache.glob(f"checkpoints/{recipe.name}-*"):
        checkpoint.unlink()
