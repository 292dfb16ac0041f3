"""Large language files are parsed once, and kept as arrays in the user's cache folder."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path
from safetensors import SafetensorError

from lipscribe.files import MAX_TEXT_BYTES, atomic, digest
from lipscribe.language.word_graph import PackedGraph

_SMALLEST_BYTES, _MOST_FILES = 200_000, 8


def remembered(build: Callable[[], PackedGraph], source: Path, variant: str) -> PackedGraph:
    if not (source.is_file() and _SMALLEST_BYTES <= source.stat().st_size <= MAX_TEXT_BYTES):
        return build()
    package = Path(__file__).parents[1]
    contents = digest(source, package / "language", package / "phonetics")
    path = user_cache_path("lipscribe") / "graphs" / f"{variant}-{contents}.safetensors"
    with suppress(OSError, SafetensorError):
        return PackedGraph.load(path)
    graph = build()
    with suppress(OSError, SafetensorError):  # Reading works without a cache, only more slowly.
        with atomic(path) as partial:
            graph.save(partial)
        for old in sorted(path.parent.iterdir(), key=lambda p: p.stat().st_mtime)[:-_MOST_FILES]:
            old.unlink()
    return graph
