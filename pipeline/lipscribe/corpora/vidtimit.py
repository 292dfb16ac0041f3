"""VidTIMIT (Sanderson and Lovell 2009): `<speaker>/video/<sentence>/001...` and `audio/`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from lipscribe.corpora.corpus import Corpus, Found
from lipscribe.corpora.folder import recording, speaker_folders, speaker_name
from lipscribe.corpora.labels import by_lower_name
from lipscribe.corpora.manifest import Recording
from lipscribe.corpora.zenodo import Record
from lipscribe.errors import LipscribeError
from lipscribe.files import content_lines
from lipscribe.phonetics.spelling import spoken_words

PROMPTS = "prompts.txt"
_ID = r"\(\s*((?i:s[aix])\d+)\s*\)"


def read_prompts(path: Path) -> dict[str, list[str]]:
    """Lines of `Text. (id)`, as in TIMIT's prompt list. Lines before the first are headings."""
    prompts: dict[str, list[str]] = {}
    for number, line in content_lines(path):
        if match := re.fullmatch(rf"(.+){_ID}\W*", line):
            prompts[match[2].lower()] = spoken_words(match[1])
        elif (prompts or re.search(_ID, line)) and not line.startswith(";"):
            raise LipscribeError(f"{path}, line {number}: ends in no id. Write 'The text. (sa1)'.")
    if not prompts:
        raise LipscribeError(f"{path}: holds no prompts. Write lines like 'The text. (sa1)'.")
    return prompts


def find(root: Path) -> Iterator[Found]:
    listed = by_lower_name(root).get(PROMPTS)
    prompts = read_prompts(listed) if listed else {}
    for speaker in speaker_folders(root):
        for name, video in by_lower_name(speaker / "video").items():
            if re.fullmatch(r"s[aix]\d+", name):  # head, head2 and head3 are silent head turns.
                describe = partial(_describe, root, speaker, video, prompts.get(name, []))
                yield Found(speaker_name(root, speaker), video, describe)


def _describe(root: Path, speaker: Path, video: Path, words: list[str]) -> list[Recording]:
    sound = speaker / "audio" / f"{video.name}.wav"
    described = replace(
        recording(root, speaker, video, words),
        id=f"{speaker_name(root, speaker)}/{video.name}",
        phrase=video.name.lower(),
        sound=sound.relative_to(root).as_posix() if sound.exists() else None,
    )
    return [described]


def _defaults(root: Path | None) -> dict[str, Any]:
    has_prompts = root and PROMPTS in by_lower_name(root)
    return {} if has_prompts else {"corpus.whisper": "openai/whisper-small"}


CORPUS = Corpus(
    find,
    layout="fadg0/video/sa1/001",
    how_to_label=f"Add it to {PROMPTS}",
    fetch=Record(158963, r"[fm][a-z]{3}\d", speakers=43).fetch,
    defaults=_defaults,
)
