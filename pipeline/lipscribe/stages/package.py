from lipscribe import layout
from lipscribe.clips.dataset import Dataset
from lipscribe.networks.weights import WEIGHTS, load_weights
from lipscribe.settings import Settings
from lipscribe.training.packaging import package_reader
from lipscribe.training.reader_training import new_reader


def run(settings: Settings) -> None:
    data = Dataset.load().subset(settings.subset, settings.reader.seed)
    network = load_weights(new_reader(data, settings), layout.READER_WEIGHTS / WEIGHTS)
    package_reader(network, data, settings, layout.READER)
    print(f"package: the model is in {layout.READER}. Try `lipscribe transcribe VIDEO`.")
