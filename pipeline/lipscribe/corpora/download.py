"""Speakers' archives from Zenodo: checked, then unpacked."""

import json
import os
import re
import shutil
import zipfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from urllib.request import urlopen

import pooch

from lipscribe import layout
from lipscribe.errors import LipscribeError
from lipscribe.files import atomic

MAX_UNPACKED_BYTES = 10_000_000_000
_WAY_ON = "Try again, or download the corpus yourself and set corpus.root to it."


def download_speakers(record: int, pattern: str, speakers: Sequence[str], folder: Path) -> None:
    """Fetch these speakers, or all whose archive matches `pattern`, unless they are here."""
    if speakers and all((folder / speaker).is_dir() for speaker in speakers):
        return
    server = os.environ.get("LIPSCRIBE_ZENODO", "https://zenodo.org")
    checksums = _checksums(f"{server}/api/records/{record}", pattern)
    for speaker in speakers or sorted(checksums):
        if speaker not in checksums:
            raise LipscribeError(
                f"params.yaml: corpus.speakers: {speaker!r} is not in the corpus. "
                f"Choose from {', '.join(sorted(checksums))}."
            )
        if (folder / speaker).is_dir():
            continue
        url = f"{server}/records/{record}/files/{speaker}.zip"
        try:
            archive = pooch.retrieve(url, checksums[speaker], path=layout.CACHE, progressbar=True)
        except ValueError:
            raise LipscribeError(f"{url}: the download has the wrong checksum. {_WAY_ON}") from None
        except OSError as error:
            raise LipscribeError(f"{url}: {error.strerror or error}. {_WAY_ON}") from None
        unpack(Path(archive), speaker, folder / speaker)
        Path(archive).unlink()


def _checksums(url: str, pattern: str) -> dict[str, str]:
    try:
        with urlopen(url, timeout=60) as response:
            files = json.load(response)["files"]
    except (OSError, ValueError, KeyError) as error:
        raise LipscribeError(f"{url}: could not be read ({error}). {_WAY_ON}") from None
    wanted = [file for file in files if re.fullmatch(rf"{pattern}\.zip", file["key"])]
    return {file["key"].removesuffix(".zip"): file["checksum"] for file in wanted}


def unpack(archive: Path, speaker: str, target: Path) -> None:
    """Unpack the speaker's folder alone; nothing in the archive can land outside `target`."""
    with zipfile.ZipFile(archive) as packed, atomic(target) as partial:
        members = [
            member
            for member in packed.infolist()
            if PurePosixPath(member.filename).parts[:1] == (speaker,)
        ]
        if not members or sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise LipscribeError(f"{archive}: has no folder {speaker} of a usual size. {_WAY_ON}")
        packed.extractall(partial / ".unpacked", members)  # zipfile drops `..` and drive names.
        for entry in (partial / ".unpacked" / speaker).iterdir():
            entry.rename(partial / entry.name)
        shutil.rmtree(partial / ".unpacked")
