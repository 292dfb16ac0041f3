from lipscribe import layout
from lipscribe.clips.dataset import Dataset
from lipscribe.settings import Settings
from lipscribe.tracking.stage_runs import train_and_save
from lipscribe.training.reader_training import forget_checkpoints, train_reader


def run(settings: Settings) -> None:
    data = Dataset.load().subset(settings.subset, settings.reader.seed)
    train_and_save("reader", train_reader, data, settings, "reader", layout.READER_WEIGHTS)
    forget_checkpoints()
