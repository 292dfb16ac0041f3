"""Subtitles as labels: what is said in each cue, and roughly when."""

import html
import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from lipscribe.errors import LipscribeError
from lipscribe.files import read_text
from lipscribe.video.picture import Seconds

_TIME = r"(?:(\d+):)?(\d+):(\d+)(?:[.,](\d+))?"
_TIMING = re.compile(rf"^[ \t]*{_TIME}[ \t]*-+>[ \t]*{_TIME}.*\n?", re.MULTILINE)
# Cues that are closer than this follow each other at once.
_AT_ONCE: Seconds = 0.1


class Cue(NamedTuple):
    start: Seconds
    end: Seconds
    text: str


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> Seconds:
    return 3600 * int(hours or 0) + 60 * int(minutes) + float(f"{seconds}.{fraction or 0}")


def _lines(block: str, is_vtt: bool, is_last: bool) -> list[str]:
    """What follows a cue's text is the next one's number or name, or one of WebVTT's notes."""
    text = re.split(r"\n\n(?:NOTE|STYLE|REGION)\b", f"\n{block}")[0]
    if not is_last:
        text = re.sub(r"\n\n[^\n]+\n$" if is_vtt else r"\n\s*\d+\s*$", "", text)
    lines = html.unescape(re.sub(r"<[^<>]*>", "", text)).replace("\\N", "\n").splitlines()
    return [" ".join(line.split()) for line in lines if line.strip()]


def _new_part(before: Cue, cue: Cue) -> str:
    """Rolling captions show the last lines again above a new one, or grow word by word."""
    old, new = before.text.split("\n"), cue.text.split("\n")
    for first in range(len(old)) if cue.start < before.end + _AT_ONCE else ():
        repeated, words = " ".join(old[first:]).split(), " ".join(new).split()
        if repeated and words[: len(repeated)] == repeated:
            return " ".join(words[len(repeated) :])
    return cue.text


def _unrolled(cues: list[Cue]) -> list[Cue]:
    """Only where most cues roll and some of them grow: people do repeat themselves."""
    news = [_new_part(before, cue) for before, cue in pairwise(cues)]
    rolled = [new for new, cue in zip(news, cues[1:], strict=True) if new != cue.text]
    if len(rolled) < len(news) / 2 or not any(rolled):
        return cues
    return [cues[0], *(cue._replace(text=new) for cue, new in zip(cues[1:], news, strict=True))]


def read_cues(path: Path) -> list[Cue]:
    """SubRip or WebVTT."""
    text = read_text(path)
    timings = list(_TIMING.finditer(text))
    is_vtt = text.lstrip().upper().startswith("WEBVTT")
    cues = []
    if len(timings) < len(re.findall(r"\d\s*-->", text)) or not timings:
        raise LipscribeError(
            f"{path}: not all its cues have times like '00:00:01,000 --> 00:00:02,500'. "
            "Save it again as SubRip or WebVTT."
        )
    for timing, following in zip(timings, [*timings[1:], None], strict=True):
        block = text[timing.end() : following.start() if following else None]
        start, end = _seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:])
        cues.append(Cue(start, end, "\n".join(_lines(block, is_vtt, following is None))))
    return [
        cue for cue in _unrolled(sorted(dict.fromkeys(cues), key=lambda cue: cue.start)) if cue.text
    ]
