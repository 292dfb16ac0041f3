"""What is slow to make and the same for every project is kept in the user's cache folder."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Protocol, TypeVar

from platformdirs import user_cache_path
from safetensors import SafetensorError

from lipscribe.files import atomic

_MOST_FILES = 8


class Saved(Protocol):
    def save(self, path: Path) -> None: ...


Value = TypeVar("Value", bound=Saved)


def remembered(
    kind: str, key: str, build: Callable[[], Value], load: Callable[[Path], Value]
) -> Value:
    path = user_cache_path("lipscribe") / kind / f"{key}.safetensors"
    with suppress(OSError, SafetensorError):
        return load(path)
    value = build()
    with suppress(OSError, SafetensorError):  # All works without a cache, only more slowly.
        with atomic(path) as partial:
            value.save(partial)
        for old in sorted(path.parent.iterdir(), key=lambda p: p.stat().st_mtime)[:-_MOST_FILES]:
            old.unlink()
    return value
