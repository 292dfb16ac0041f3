"""LRS2 and LRS3 (Afouras, Chung, Zisserman and others, 2018): `<set>/<source video>/00001.mp4`.

LRS2 has the sets main and pretrain, and lists of its split. LRS3 has pretrain, trainval and test.
Neither names its speakers, so each source video counts as one.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from lipscribe.corpora.corpus import Corpus, Found
from lipscribe.corpora.folder import videos_in_folder
from lipscribe.corpora.manifest import Recording
from lipscribe.corpora.sidecars import labelled
from lipscribe.errors import LipscribeError
from lipscribe.files import content_lines, visible_entries

_SETS = ("main", "trainval", "test", "pretrain")


def _official_parts(base: Path) -> dict[str, str]:
    """LRS2's lists come apart from its archive, and are put in its folder or beside that."""
    parts: dict[str, str] = {}
    for part in ("val", "test"):
        path = next(
            filter(Path.exists, (f / f"{part}.txt" for f in (base, base.absolute().parent))), None
        )
        if path is None:
            raise LipscribeError(f"{base / part}.txt: not found. Put LRS2's own list there.")
        parts |= {line.split()[0].removesuffix(".mp4"): part for _, line in content_lines(path)}
    return parts


def find(root: Path) -> Iterator[Found]:
    base = root / "mvlrs_v1" if (root / "mvlrs_v1").is_dir() else root
    parts = _official_parts(base) if (base / "main").is_dir() else {}
    for name in (name for name in _SETS if (base / name).is_dir()):
        for source in filter(Path.is_dir, visible_entries(base / name)):
            for video, beside in videos_in_folder(source):
                # LRS2 numbers the videos of its two sets alike.
                own = f"{source.name}/{'pretrain-' * (name == 'pretrain')}{video.stem}"
                found = Recording(own, source.name, video.relative_to(root).as_posix(), [], "")
                found = replace(found, part="test" if name == "test" else parts.get(own))
                yield Found(source.name, video, partial(labelled, root, found, beside))


CORPUS = Corpus(find, layout="main/<id>/00001.mp4 or trainval/<id>/50001.mp4, with their .txt")
