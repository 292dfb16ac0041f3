"""One camera's frames, turned into a mouth box, a hint and, with a model, lines of transcript."""

import math
import struct
from collections import deque
from typing import Any

import numpy as np

from lipscribe.errors import LipscribeError
from lipscribe.reading.reader import Reader
from lipscribe.reading.stream import Stream
from lipscribe.reading.transcript import Segment
from lipscribe.studio.history import History, Still, line_of
from lipscribe.studio.models import Models
from lipscribe.video.crop import Cropper
from lipscribe.video.detectors import find_detector
from lipscribe.video.picture import Picture, Seconds, Window
from lipscribe.video.regions import REGIONS
from lipscribe.video.sound import SAMPLE_RATE
from lipscribe.video.spectrogram import Spectrogram

# Seconds, width and height; grey pixels follow. With no width and height, sound does.
HEADER = struct.Struct("<dHH")
MAX_FRAME_BYTES = HEADER.size + 1920 * 1080
_MOUTH_BOX = Window(2, 2, span=2.4, drop=0.05)
_DARKEST, _SMALLEST_UNIT = 40, 26
_LONGEST_GAP, _SHORTEST_STEP = 1.0, 0.002
_SOUND_SLACK = 0.1
_PARTIAL_EVERY, _MODEL_EVERY = 4, 10
# How long frames are remembered, and how much rest a line's video has either side.
_MEMORY, _MARGIN = 35.0, 0.3


def is_sound(message: bytes) -> bool:
    return len(message) > HEADER.size and HEADER.unpack_from(message)[1:] == (0, 0)


class Camera:
    """It only frames the face."""

    def __init__(self, detector: str) -> None:
        self._detector = detector
        self._restart(None)

    def _restart(self, cropper: Cropper | None) -> None:
        self._cropper = cropper or Cropper(
            find_detector(self._detector).for_thread(), REGIONS["mouth"].window
        )
        self._stamp: float | None = None
        self._time: Seconds = 0

    def push(self, message: bytes) -> dict[str, Any]:
        picture = self._picture(message)
        return self._see(picture) | self._framing(picture)

    def hear(self, message: bytes) -> None:
        pass

    def close(self) -> None:
        pass

    def _picture(self, message: bytes) -> Picture:
        stamp, width, height = HEADER.unpack_from(message.ljust(HEADER.size))
        if len(message) != HEADER.size + width * height or not (
            width * height and math.isfinite(stamp)
        ):
            raise LipscribeError("The camera sent a broken frame. Reload the page.")
        if self._stamp is not None:
            # A page that was hidden for an hour must not cost an hour of frames.
            self._time += min(max(stamp - self._stamp, _SHORTEST_STEP), _LONGEST_GAP)
        self._stamp = stamp
        pixels = np.frombuffer(message, np.uint8, offset=HEADER.size).reshape(height, width)
        return Picture(pixels, self._time)

    def _see(self, picture: Picture) -> dict[str, Any]:
        list(self._cropper.push(picture))
        return {}

    def _framing(self, picture: Picture) -> dict[str, Any]:
        pose = self._cropper.pose
        seen = picture.cut(pose, self._cropper.window) if pose else picture.pixels[::8, ::8]
        if seen.mean() < _DARKEST:
            hint = "Too dark. Put a light in front of you."
        elif not pose:
            hint = "No face. Look straight at the camera."
        else:
            hint = "Too far. Move closer." if pose.unit < _SMALLEST_UNIT else ""
        corners = ((0, 0.2), (1, 0.2), (1, 0.8), (0, 0.8))
        return {"hint": hint, "box": pose and [_MOUTH_BOX.point(pose, *xy) for xy in corners]}


class ReadingCamera(Camera):
    """It takes up a new model between two utterances."""

    def __init__(self, detector: str, models: Models, history: History, sound: bool) -> None:
        self._detector, self._models, self._history = detector, models, history
        self._wants_sound = sound
        self._frames, self._partial = 0, ""
        self._take_up(models.reader())

    def _take_up(self, reader: Reader | None) -> None:
        self._reader, self._stills = reader, deque[Still]()
        self._sound = Spectrogram() if self._wants_sound and reader and reader.can_listen else None
        self._stream: Stream | None = reader.stream(1, True, self._sound) if reader else None
        self._restart(reader.cropper() if reader else None)

    def push(self, message: bytes) -> dict[str, Any]:
        self._frames += 1
        is_due = self._frames % _MODEL_EVERY == 0 and not (self._stream and self._stream.is_busy)
        if (
            is_due
            and not self._models.teacher.is_teaching
            and (reader := self._models.reader()) is not self._reader
        ):
            self._take_up(reader)
        return super().push(message)

    def hear(self, message: bytes) -> None:
        """Sound runs on by itself, until the page's clock shows that some was lost or is extra."""
        stamp = HEADER.unpack_from(message)[0]
        if (
            self._sound is None
            or self._stamp is None
            or not abs(stamp - self._stamp) < _LONGEST_GAP
        ):
            return
        samples = np.frombuffer(message, "<i2", (len(message) - HEADER.size) // 2, HEADER.size)
        owed = round((self._time + stamp - self._stamp) * SAMPLE_RATE) - self._sound.end
        if abs(owed) > _SOUND_SLACK * SAMPLE_RATE:
            self._sound.skip(max(0, owed))
            samples = samples[max(0, -owed) :]
        self._sound.add(samples)

    def close(self) -> None:
        """What was being said still reaches the transcript."""
        self._lines(self._stream.finish() if self._stream else [])

    def _see(self, picture: Picture) -> dict[str, Any]:
        crops = list(self._cropper.push(picture))
        if not self._stream:
            return {"partial": "", "lines": []}
        self._stills.append(Still.of(picture))
        while self._stills[0].time < picture.time - _MEMORY:
            self._stills.popleft()
        segments = [segment for crop in crops for segment in self._stream.push(crop)]
        if segments or self._frames % _PARTIAL_EVERY == 0:
            self._partial = self._stream.so_far()
        return {"partial": self._partial, "lines": self._lines(segments)}

    def _lines(self, segments: list[Segment]) -> list[dict[str, Any]]:
        sentences: list[list[Segment]] = []
        for segment in segments:
            if not (segment.continues and sentences):
                sentences.append([])
            sentences[-1].append(segment)
        return list(map(self._line, sentences))

    def _line(self, sentence: list[Segment]) -> dict[str, Any]:
        assert self._reader
        start, end = sentence[0].start - _MARGIN, sentence[-1].end + _MARGIN
        stills = [still for still in self._stills if start <= still.time <= end]
        line = self._history.add(line_of(sentence, self._reader), stills)
        return line | {"start": sentence[0].start, "end": sentence[-1].end}
