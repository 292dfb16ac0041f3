"""Speakers' archives from Zenodo: checked, then unpacked."""

import os
import re
import shutil
import zipfile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from lipscribe.errors import LipscribeError
from lipscribe.files import atomic, read_json, write_json
from lipscribe.settings import Settings
from lipscribe.storage.downloads import DownloadFailed, download, get_json

MAX_UNPACKED_BYTES = 10_000_000_000
_WAY_ON = "Try again, or download the corpus yourself and set corpus.root to it."
_LISTING = ".zenodo.json"


class Record(NamedTuple):
    """It has an archive for each of `speakers` speakers, whose names match `pattern`."""

    number: int
    pattern: str
    speakers: int

    def fetch(self, settings: Settings, folder: Path) -> None:
        """The speakers that the settings name, or all. Those on disk need no network."""
        here = {entry.name for entry in folder.glob("*/") if re.fullmatch(self.pattern, entry.name)}
        wanted = settings.corpus.speakers
        if not wanted and (folder / _LISTING).exists():
            wanted = read_json(folder / _LISTING)
        if here.issuperset(wanted) if wanted else len(here) >= self.speakers:
            return
        try:
            self._download(wanted, here, folder, settings.project.cache)
        except DownloadFailed as error:
            partly = f" Or set corpus.speakers to [{', '.join(sorted(here))}]." if here else ""
            raise LipscribeError(f"{error} {_WAY_ON}{partly}") from None

    def _download(self, wanted: list[str], here: set[str], folder: Path, cache: Path) -> None:
        server = os.environ.get("LIPSCRIBE_ZENODO", "https://zenodo.org")
        checksums = self._checksums(f"{server}/api/records/{self.number}")
        if unknown := set(wanted).difference(checksums, here):
            raise LipscribeError(
                f"params.yaml: corpus.speakers: {min(unknown)!r} is not in the corpus. "
                f"Choose from {', '.join(sorted(checksums))}."
            )
        write_json(folder / _LISTING, sorted(checksums))
        for speaker in sorted(set(wanted or checksums) - here):
            url = f"{server}/records/{self.number}/files/{speaker}.zip"
            archive = download(url, cache / "downloads" / f"{speaker}.zip", checksums[speaker])
            unpack(archive, speaker, folder / speaker)
            archive.unlink()

    def _checksums(self, url: str) -> dict[str, str]:
        try:
            listed = {file["key"]: file["checksum"] for file in get_json(url)["files"]}
        except (KeyError, TypeError):
            raise DownloadFailed(f"{url}: lists no files.") from None
        return {
            key[:-4]: listed[key] for key in listed if re.fullmatch(rf"{self.pattern}\.zip", key)
        }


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
