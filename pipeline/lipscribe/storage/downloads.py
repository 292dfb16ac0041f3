"""Fetching a file: under our own name, again after a failure, and on from where it stopped."""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import requests
from filelock import FileLock
from tqdm import tqdm

import lipscribe

ATTEMPTS, FIRST_WAIT = 4, 1.0
_TIMEOUT, _CHUNK = 60, 1 << 16
# Zenodo has refused the user agents of Python's own libraries.
_HEADERS = {"User-Agent": f"lipscribe/{lipscribe.__version__}", "Accept-Encoding": "identity"}
Result = TypeVar("Result")


class DownloadFailed(Exception):
    """Its caller knows the remedy."""


def _retried(url: str, attempt: Callable[[], Result], progress: Callable[[], int] = int) -> Result:
    """An attempt that made progress does not count."""
    failures = 0
    while True:
        before = progress()
        try:
            return attempt()
        except requests.RequestException as error:
            failures = 0 if progress() > before else failures + 1
            status = error.response.status_code if error.response is not None else None
            if failures == ATTEMPTS or (status and status < 500 and status not in (408, 429)):
                cause = f"the server answered {status}" if status else "the connection failed"
                raise DownloadFailed(f"{url}: {cause}.") from None
            time.sleep(FIRST_WAIT * 2 ** (failures - 1) if failures else 0)


def get_json(url: str) -> Any:
    def attempt() -> Any:
        response = requests.get(url, headers=_HEADERS, timeout=_TIMEOUT)
        response.raise_for_status()
        return response.json()

    return _retried(url, attempt)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _append(url: str, part: Path) -> None:
    headers = _HEADERS | ({"Range": f"bytes={_size(part)}-"} if _size(part) else {})
    with requests.get(url, headers=headers, timeout=_TIMEOUT, stream=True) as response:
        if response.status_code == 416:  # Nothing is left; the checksum tells whether it is whole.
            return
        response.raise_for_status()
        with part.open("ab" if response.status_code == 206 else "wb") as file:
            total = file.tell() + int(response.headers.get("Content-Length", 0))
            bar = tqdm(
                None, part.stem, total, initial=file.tell(), unit="B", unit_scale=True, delay=1
            )
            with bar:
                for chunk in response.iter_content(_CHUNK):
                    bar.update(file.write(chunk))


def download(url: str, target: Path, checksum: str) -> Path:
    """`checksum` is like `md5:...`. A file that is at `target` has been checked."""
    algorithm, _, expected = checksum.partition(":")
    part = target.with_name(f"{target.name}.part")
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if not target.exists():
            _retried(url, lambda: _append(url, part), lambda: _size(part))
            with part.open("rb") as file:
                is_whole = hashlib.file_digest(file, algorithm).hexdigest() == expected
            if not is_whole:
                part.unlink()
                raise DownloadFailed(f"{url}: the download has the wrong checksum.")
            part.replace(target)
    return target
