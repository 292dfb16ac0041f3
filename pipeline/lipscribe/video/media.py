"""Opening a media file safely, and timing its frames as a player does."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from lipscribe.errors import LipscribeError
from lipscribe.video.picture import Seconds

MAX_SECONDS = 6 * 3600
MAX_TRAINING_SECONDS = 120

# Playlists and concat scripts name other files and URLs, so only real containers are let in.
_CONTAINERS = (
    "mov,matroska,avi,mpeg,mpegts,mpegvideo,flv,ogg,asf,dv,mxf,gif,wav,mp3,flac,aac,nistsphere"
)
_DISCONTINUOUS: Any = av.format.Flags.ts_discont.value
# As in FFmpeg: a broadcast stream's clock that moves further than this was reset.
_JUMP: Seconds = 10.0
# What FFmpeg writes as an AVI's frame count when it cannot go back to the header.
_UNKNOWN_FRAMES = 2**30


@contextmanager
def opened(path: Path, formats: str = _CONTAINERS) -> Iterator[InputContainer]:
    options = {"format_whitelist": formats, "protocol_whitelist": "none"}
    try:
        # Opened by descriptor, so that FFmpeg never sees the name and cannot read it as a URL.
        with open(os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0)), "rb") as file:
            if not file.peek(1):
                raise LipscribeError(f"{path}: the file is empty. Record or copy it again.")
            with av.open(file, "r", container_options=options) as media:
                yield media
    except av.FFmpegError:
        raise LipscribeError(
            f"{path}: not a video in a format that lipscribe reads, or damaged. "
            "Convert it to MP4, or copy it again."
        ) from None
    except OSError as error:
        raise LipscribeError(f"{path}: {error.strerror}. Check the path.") from None


def frames_in(media: InputContainer, stream: Any) -> Iterator[Any]:
    for packet in media.demux(stream):
        try:
            yield from packet.decode()
        except (av.InvalidDataError, av.error.PermissionError, av.error.UndefinedError):
            continue  # A damaged packet, as decoders variously call it. Later ones may be whole.


def may_jump(media: InputContainer) -> bool:
    return bool(media.format.flags & _DISCONTINUOUS)


def stated_seconds(media: InputContainer) -> Seconds | None:
    """The length, where the header knows it."""
    is_piped = any(stream.frames == _UNKNOWN_FRAMES for stream in media.streams.video)
    return (
        None if is_piped or may_jump(media) or not media.duration else media.duration / av.time_base
    )


def check_training_length(path: Path, seconds: Seconds) -> None:
    if seconds > MAX_TRAINING_SECONDS:
        raise LipscribeError(
            f"{path}: over the limit of 2 minutes for one transcript. "
            "Put subtitles (.srt or .vtt) beside it, or cut it into parts."
        )


class Clock:
    """One stream's times, from the start of the file."""

    def __init__(self, media: InputContainer) -> None:
        self.origin = (media.start_time or 0) / av.time_base
        self._may_jump = may_jump(media)

    def __call__(self, frame: Any, expected: Seconds) -> Seconds:
        """`expected` is where the frame before it ends."""
        if frame.pts is None:
            return expected
        time = frame.time - self.origin
        if self._may_jump and not -1 < time - expected < _JUMP:
            self.origin += time - expected
            return expected
        return time
