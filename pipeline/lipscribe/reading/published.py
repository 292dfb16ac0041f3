"""The published English model: fetched by hash when a user names it, and converted once."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from lipscribe.errors import LipscribeError
from lipscribe.video.model_files import ModelFile

NAME = "auto-avsr"
TERMS = "The published weights are for non-commercial research only, and must not be passed on."
TOKENS = ModelFile(
    "https://raw.githubusercontent.com/mpc001/auto_avsr/182b62837773ab01052d4ac21ef1d2203ea7d267/"
    "spm/unigram/unigram5000_units.txt",
    "sha256:29001d967ad290e28f6f1d7d47e07e314354bf67d3b1f494e936fa2fed9a9122",
    "LIPSCRIBE_TOKENS",
    "Point LIPSCRIBE_TOKENS at a copy of unigram5000_units.txt.",
)


class Download(NamedTuple):
    # Its place in a checkpoint's folder, and at Hugging Face.
    name: str
    source: str
    size: int
    sha256: str


# The authors publish on Google Drive. These are copies by the author of Chaplin.
_READER = "Amanvir/LRS3_V_WER19.1/resolve/c0b413f56b164565865a63f00774ee55a9738cc5"
_LANGUAGE = "Amanvir/lm_en_subword/resolve/f4e39b6d0904b2a900c53a2fff0377796c797bdc"
DOWNLOADS = (
    Download(
        "model.json",
        f"{_READER}/model.json",
        5_512,
        "e062e8c58579f54cb51087e639e674781189809905db4162efe0fe1325356d4f",
    ),
    Download(
        "lm/model.json",
        f"{_LANGUAGE}/model.json",
        951,
        "6e2d2004e4066af3e5a3d74c53b0d648fd53904da07178671d1cbe28a206d548",
    ),
    Download(
        "lm/model.pth",
        f"{_LANGUAGE}/model.pth",
        215_076_928,
        "c75aa39020dec98f432c8689b145d3f4cc407d4daa90a0c64202386c34f83c18",
    ),
    Download(
        "model.pth",
        f"{_READER}/model.pth",
        1_001_908_942,
        "e740cef369abeabd0ba2c18e37a0661342e1d94d432d6caa77755a11821d8fe3",
    ),
)


def home() -> Path:
    return user_cache_path("lipscribe") / "models" / NAME


def is_at_hand() -> bool:
    return home().is_dir()


def offer() -> str:
    size = sum(file.size for file in DOWNLOADS) / 1e9
    return (
        f"{NAME} reads English on any face (Ma et al. 2023). It is a download of {size:.1f} GB, "
        f"and needs {2 * size:.1f} GB of disk while it is converted. {TERMS}"
    )


def downloaded_share() -> float:
    sizes = 0
    for file in DOWNLOADS:
        for name in (file.name, f"{file.name}.part"):
            with suppress(FileNotFoundError):
                sizes += (_checkpoint() / name).stat().st_size
    return sizes / sum(file.size for file in DOWNLOADS)


def _checkpoint() -> Path:
    return home().with_name(f"{NAME}-checkpoint")


def fetched() -> Path:
    """Its model folder."""
    if not is_at_hand():
        from filelock import FileLock

        home().parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{home()}.lock"):
            if not is_at_hand():
                print(f"{offer()}\nIt will be kept in {home()}.", file=sys.stderr)
                _download(checkpoint := _checkpoint())
                _convert(checkpoint)
                shutil.rmtree(checkpoint)
    return home()


def _download(folder: Path) -> None:
    from lipscribe.storage.downloads import DownloadFailed, download

    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    try:
        for file in DOWNLOADS:
            download(f"{hub}/{file.source}", folder / file.name, f"sha256:{file.sha256}")
    except DownloadFailed as error:
        raise LipscribeError(
            f"{error} Try again, and it goes on from there; or fetch {NAME} yourself, and give "
            "it to `lipscribe convert`."
        ) from None


def _convert(checkpoint: Path) -> None:
    """In a process of its own, so that this one needs neither torch nor its memory."""
    print("Converting it, which is done once.", file=sys.stderr)
    command = [sys.executable, "-P", "-m", "lipscribe", "convert", checkpoint, "--output", home()]
    done = subprocess.run(list(map(str, command)), capture_output=True, errors="replace")
    if done.returncode:
        reason = (done.stderr.strip().splitlines() or ["It needs 4 GB of free memory."])[-1]
        raise LipscribeError(f"{NAME} could not be converted. {reason.removeprefix('Error: ')}")
