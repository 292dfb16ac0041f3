"""Where things lie in a project folder. dvc.yaml names the same paths."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the project files inside the package; a checkout has them at its root.
TEMPLATE = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parents[1]

PARAMS = Path("params.yaml")
LANGUAGE = Path("language")
PRONUNCIATIONS = LANGUAGE / "pronunciations.txt"

FETCHED = Path("data/fetched")
CACHE = Path("data/cache")
MANIFEST = Path("data/manifest.jsonl")
CORPUS = Path("data/corpus.json")
ALIGNMENTS = Path("data/alignments.jsonl")
CROPS = Path("data/crops")
CLIPS = Path("data/clips")
SPLIT = Path("data/split.json")

SCRATCH = Path("models/scratch")
STCNN = Path("models/stcnn")
READER_WEIGHTS = Path("models/reader_weights")
READER = Path("models/reader")

REPORTS = Path("reports")
MLRUNS = Path("mlruns")
