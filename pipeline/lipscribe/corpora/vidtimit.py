"""VidTIMIT (Sanderson and Lovell 2009): `<speaker>/video/<sentence>/001...` and `audio/`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from lipscribe.corpora.folder import Found, recording, speaker_folders
from lipscribe.corpora.labels import by_lower_name
from lipscribe.corpora.manifest import Recording
from lipscribe.errors import LipscribeError
from lipscribe.files import content_lines
from lipscribe.phonetics.spelling import spoken_words

ZENODO_RECORD = 158963
ARCHIVES = r"[fm][a-z]{3}\d"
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
                yield video, partial(_describe, root, speaker, video, prompts.get(name, []))


def _describe(root: Path, speaker: Path, video: Path, words: list[str]) -> Recording:
    sound = speaker / "audio" / f"{video.name}.wav"
    return replace(
        recording(root, speaker, video, words),
        phrase=video.name.lower(),
        sound=sound.relative_to(root).as_posix() if sound.exists() else None,
    )
