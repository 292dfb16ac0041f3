"""The transcript of live reading. Its video stays in memory, unless a line is corrected."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import av
import cv2
import msgspec
import numpy as np

from lipscribe.errors import LipscribeError
from lipscribe.reading.reader import Reader
from lipscribe.reading.transcript import UNREADABLE, Segment
from lipscribe.studio.person import Person
from lipscribe.studio.records import Line
from lipscribe.video.picture import Picture, Seconds

MOST_LINES, _MOST_CLIPS, _CHOICES = 1000, 20, 3


class Still(NamedTuple):
    time: Seconds
    jpeg: np.ndarray

    @classmethod
    def of(cls, picture: Picture) -> "Still":
        return cls(picture.time, cv2.imencode(".jpg", picture.pixels)[1])


def write_clip(path: Path, stills: Sequence[Still]) -> None:
    with av.open(str(path), "w") as media:
        stream = media.add_stream("h264", 1000, {"crf": "16", "preset": "veryfast"})
        for number, still in enumerate(stills):
            pixels = np.asarray(cv2.imdecode(still.jpeg, cv2.IMREAD_GRAYSCALE), np.uint8)
            if not number:
                encoder = stream.codec_context
                encoder.height, encoder.width = (side // 2 * 2 for side in pixels.shape)
            frame = av.VideoFrame.from_ndarray(pixels, "gray")
            frame.pts = round(1000 * (still.time - stills[0].time))
            media.mux(stream.encode(frame))
        media.mux(stream.encode())


def line_of(sentence: Sequence[Segment], reader: Reader) -> Line:
    """From segments with the best guess, of which only the choices hold what was withheld. A model
    that is not checked is never sure."""
    is_sure = reader.is_checked and all(segment.readable for segment in sentence)
    whole = sentence[0].alternatives if len(sentence) == 1 else []
    guesses = [" ".join(s.text for s in sentence if s.text), *(rival.text for rival in whole)]
    choices = [reader.write(guess) for guess in dict.fromkeys(guesses) if guess]
    text = " ".join(s.caption if s.readable else UNREADABLE for s in sentence)
    is_heard = any(word.heard for s in sentence if s.readable for word in s.words)
    return Line(uuid4().hex, text, is_sure, choices[:_CHOICES], is_heard)


class History:
    def __init__(self, person: Person) -> None:
        self._person, self._clips = person, dict[str, list[Still]]()

    def lines(self) -> list[dict[str, Any]]:
        return list(map(self._shown, self._person.state.said))

    def _shown(self, line: Line) -> dict[str, Any]:
        return msgspec.structs.asdict(line) | {"has_video": line.id in self._clips}

    def add(self, line: Line, stills: list[Still]) -> dict[str, Any]:
        """Of several lines in a row with no word in them, the last is enough."""
        with self._person.workspace.lock:
            said = self._person.state.said[1 - MOST_LINES :]
            if said and said[-1].text == line.text == UNREADABLE:
                said.pop()
            self._person.update(said=[*said, line])
            self._clips = dict([*self._clips.items(), (line.id, stills)][-_MOST_CLIPS:])
        return self._shown(line)

    def settle(self, wanted: str, text: str) -> None:
        with self._person.workspace.lock:
            said = self._person.state.said
            settled = [Line(s.id, text, True, s.choices) if s.id == wanted else s for s in said]
            self._person.update(said=settled)

    def write_video(self, wanted: str, path: Path) -> None:
        if not self._clips.get(wanted):
            raise LipscribeError("The video of that line is gone. Mouth the phrase again.")
        write_clip(path, self._clips[wanted])

    def forget_video(self, wanted: str) -> None:
        self._clips.pop(wanted, None)

    def clear(self) -> None:
        self._person.update(said=[])
        self._clips = {}
