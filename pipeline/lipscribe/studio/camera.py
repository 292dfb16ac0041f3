"""One camera's frames, turned into a mouth box, a hint and, with a model, captions."""

import math
import struct
from dataclasses import asdict
from typing import Any

import numpy as np

from lipscribe.errors import LipscribeError
from lipscribe.reading.stream import Stream
from lipscribe.video.crop import Cropper
from lipscribe.video.picture import Picture, Window

# Seconds, width and height; grey pixels follow.
HEADER = struct.Struct("<dHH")
MAX_FRAME_BYTES = HEADER.size + 1920 * 1080
_MOUTH_BOX = Window(2, 2, span=2.4, drop=0.05)
_DARKEST, _SMALLEST_UNIT = 40, 26
_LONGEST_GAP = 1.0
_PARTIAL_EVERY = 4


class Camera:
    def __init__(self, cropper: Cropper, stream: Stream | None) -> None:
        self._cropper, self._stream = cropper, stream
        self._stamp: float | None = None
        self._time, self._frames, self._partial = 0.0, 0, ""

    def _picture(self, message: bytes) -> Picture:
        stamp, width, height = HEADER.unpack_from(message.ljust(HEADER.size))
        if len(message) != HEADER.size + width * height or not (
            width * height and math.isfinite(stamp)
        ):
            raise LipscribeError("The camera sent a broken frame. Reload the page.")
        if self._stamp is not None:
            # A page that was hidden for an hour must not cost an hour of frames.
            self._time += min(max(stamp - self._stamp, 0), _LONGEST_GAP)
        self._stamp = stamp
        pixels = np.frombuffer(message, np.uint8, offset=HEADER.size).reshape(height, width)
        return Picture(pixels, self._time)

    def push(self, message: bytes) -> dict[str, Any]:
        picture = self._picture(message)
        crops = list(self._cropper.push(picture))
        reply = self._framing(picture)
        if self._stream:
            segments = [segment for crop in crops for segment in self._stream.push(crop)]
            self._frames += 1
            if segments or self._frames % _PARTIAL_EVERY == 0:
                self._partial = self._stream.so_far()
            reply |= {"partial": self._partial, "segments": list(map(asdict, segments))}
        return reply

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
