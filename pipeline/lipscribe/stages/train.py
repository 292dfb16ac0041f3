from pytorch_lightning.utilities import rank_zero_only

from lipscribe.data.dataset import Dataset
from lipscribe.reading.model_folder import WEIGHTS
from lipscribe.recipes.recipe import Recipe
from lipscribe.settings import Settings
from lipscribe.storage.files import atomic, write_json
from lipscribe.tracking.runs import describe_data, run_params, tracked
from lipscribe.tracking.store import open_store
from lipscribe.training.weights import HISTORY, save_weights


def run(settings: Settings, recipe: Recipe) -> None:
    project = settings.project
    data = recipe.subset(Dataset.load(project), settings)
    if lacking := recipe.training.lacking(data):
        print(f"{recipe.stage}: nothing is trained, as {lacking}.")
        write_json(project / recipe.weights / HISTORY, [])
        return
    # Under DDP, Lightning runs this stage again for each further rank.
    if getattr(rank_zero_only, "rank", 0):
        recipe.training.train(data, settings, as_stage=True)
        return
    with tracked(open_store(project), f"train {recipe.name}") as run:
        describe_data(run, data)
        run.log_params(run_params(settings, recipe.section))
        network, history = recipe.training.train(data, settings, run.log_epoch, as_stage=True)
        with atomic(project / recipe.weights) as folder:
            write_json(folder / HISTORY, history)
            save_weights(network, folder / WEIGHTS)
    for checkpoint in project.cache.glob(f"checkpoints/{recipe.name}-*"):
        checkpoint.unlink()
