"""SubRip and WebVTT files, in which a user's text stays text."""

import html
import re
from collections.abc import Iterable

Cue = tuple[float, float, str]
CUE_LETTERS = 42


def _stamp(seconds: float, decimal_mark: str) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    whole = f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02}"
    return f"{whole}{decimal_mark}{milliseconds % 1000:03}"


def _inert(text: str) -> str:
    """SubRip has no escapes. An invisible word joiner breaks whatever a player would obey."""
    return re.sub(r"([<{\\]|--(?=>))", "\\1\u2060", text)


def subtitles(cues: Iterable[Cue], form: str) -> str:
    head, mark = ("WEBVTT\n\n", ".") if form == "vtt" else ("", ",")
    blocks = (
        f"{number}\n{_stamp(start, mark)} --> {_stamp(end, mark)}\n"
        f"{html.escape(text, quote=False) if form == 'vtt' else _inert(text)}\n\n"
        for number, (start, end, text) in enumerate(cues, 1)
    )
    return head + "".join(blocks)
