"""A project folder, and where things lie in it. dvc.yaml names the same paths."""

import os
from dataclasses import dataclass
from pathlib import Path

from lipscribe.errors import LipscribeError

PACKAGE = Path(__file__).resolve().parent

PARAMS = Path("params.yaml")
PIPELINE = Path("dvc.yaml")
LANGUAGE = Path("language")
PRONUNCIATIONS = LANGUAGE / "pronunciations.txt"

RECORDINGS = Path("recordings")
STUDIO = Path(".studio")

DATA = Path("data")
FETCHED = Path("data/fetched")
CACHE = Path("data/cache")
FINGERPRINTS = Path("data/fingerprints")
MANIFEST = Path("data/manifest.jsonl")
CORPUS = Path("data/corpus.json")
ALIGNMENTS = Path("data/alignments.jsonl")
CROPS = Path("data/crops")
SOUNDS = Path("data/sounds")
CLIPS = Path("data/clips")
SPLIT = Path("data/split.json")
PACKAGED = Path("data/packaged")
# The path and hash of every output ever written, and the hash of the model last put in READER.
WRITTEN = Path("data/written.txt")
DELIVERED = Path("data/delivered.txt")
# The last stash of `dvc exp apply` that was looked through.
RESCUED = Path("data/rescued.txt")

MODELS = Path("models")
READER = MODELS / "reader"
TAUGHT = MODELS / "taught"

REPORTS = Path("reports")
MLRUNS = Path("mlruns")
BACKUPS = Path("backups")


@dataclass(frozen=True)
class Project:
    """`project / layout.SPLIT` is that file in this project.

    `dvc exp run --temp` works in a copy that holds only what git tracks, and is then deleted.
    `home` is the folder that it was copied from; otherwise it is `root`.
    """

    root: Path
    home: Path

    @classmethod
    def here(cls) -> "Project":
        """The working folder, by relative paths, which keep a command's messages short."""
        origin = Path(os.environ.get("DVC_ROOT", "")).resolve()
        return cls(Path(), origin if Path.cwd().is_relative_to(origin / ".dvc/tmp") else Path())

    @classmethod
    def find(cls, folder: str | os.PathLike[str] = ".") -> "Project":
        """The project that holds this folder."""
        start = Path(folder).resolve()
        for root in (start, *start.parents) if start.is_dir() else ():
            if (root / PARAMS).exists():
                return cls(root, root)
        raise LipscribeError(f"{start}: is in no project folder. Run `lipscribe init` first.")

    def __truediv__(self, path: str | Path) -> Path:
        return self.root / path

    def locate(self, path: str | Path) -> Path:
        """Something of the user's, which git may not track."""
        return self.root / path if (self.root / path).exists() else self.home / path

    @property
    def cache(self) -> Path:
        return self.home / CACHE

    @property
    def mlruns(self) -> Path:
        return self.home / MLRUNS
