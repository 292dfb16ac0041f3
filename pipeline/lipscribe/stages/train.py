from lipscribe import layout
from lipscribe.clips.dataset import Dataset
from lipscribe.files import write_json
from lipscribe.settings import Settings
from lipscribe.tracking.stage_runs import HISTORY, train_and_save
from lipscribe.training.stcnn_module import train_stcnn


def run(settings: Settings) -> None:
    data = Dataset.load().subset(settings.subset, settings.train.seed)
    if data.has_phoneme_times:
        train_and_save("stcnn", train_stcnn, data, settings, "train", layout.STCNN)
    else:
        print("train: too few videos have sound or phoneme times, so only the reader is trained.")
        write_json(layout.STCNN / HISTORY, [])
