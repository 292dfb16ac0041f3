from lipscribe import layout
from lipscribe.data.dataset import Dataset
from lipscribe.evaluation.readings import Readings
from lipscribe.files import atomic
from lipscribe.reading.project_model import bring_up_to_date
from lipscribe.recipes.catalogue import RECIPES
from lipscribe.recipes.listener.calibration import calibrate_hearing
from lipscribe.recipes.reader.packaging import package_reader
from lipscribe.recipes.reader.settings import RECIPE
from lipscribe.settings import Settings
from lipscribe.stages.weights import history_of, trained_network

# A model that shows no more of the validation words than this, rightly, is of no use.
_USELESS = 0.1


def _verdict(validation: Readings, data: Dataset) -> str:
    if validation.shown.rate < 1 - _USELESS:
        return "Try `lipscribe transcribe VIDEO`."
    return (
        f"It can read almost nothing: its best guess has {validation.guessed.rate:.0%} of the "
        f"validation words wrong, so it shows speech as unreadable. {len(data.split.train)} videos "
        "were too little to learn from. Record at least ten takes of each phrase, or for free "
        "sentences several hundred that share their words: the same face as will be read, from "
        "the front, in good light, and aloud if you can."
    )


def run(settings: Settings) -> None:
    project = settings.project
    data = RECIPE.subset(whole := Dataset.load(project), settings)
    with atomic(project / layout.PACKAGED) as folder:
        for recipe in RECIPES.values():
            if recipe.packed_into == layout.PACKAGED and history_of(recipe, settings):
                own = recipe.subset(whole, settings)
                recipe.scoring.export(trained_network(recipe, own, settings), own, settings, folder)
        validation = package_reader(trained_network(RECIPE, data, settings), data, settings, folder)
        calibrate_hearing(folder, data, settings.withholding.false_words)
    bring_up_to_date(project)
    print(f"package: the model is in {layout.READER}. {_verdict(validation, data)}")
