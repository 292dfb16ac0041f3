"""Pictures out of video files and folders of frames."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.sidedata.sidedata import Type as SideDataType
from av.video.reformatter import ColorRange

from lipscribe.errors import LipscribeError
from lipscribe.files import visible_entries
from lipscribe.video.media import MAX_SECONDS, Clock, frames_in, may_jump, opened, stated_seconds
from lipscribe.video.picture import FRAME_RATE, Grey, Picture, Seconds

VIDEO_SUFFIXES = frozenset(
    """.3gp .avi .dv .flv .gif .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .mxf .ogv .ts .vob .webm
    .wmv""".split()
)
FRAME_SUFFIXES = frozenset([".jpg", ".jpeg", ".png", ".bmp"])
MAX_PIXELS = 8192 * 4320

_IMAGES = "jpeg_pipe,png_pipe,bmp_pipe"
_PLANAR_LUMA = frozenset("yuv420p yuvj420p yuv422p yuvj422p yuv444p yuvj444p nv12 gray".split())


def is_frame(path: Path) -> bool:
    # VidTIMIT's frames are JPEG files named 001, 002...
    return (path.suffix.lower() in FRAME_SUFFIXES or path.name.isdigit()) and path.is_file()


def is_video(path: Path) -> bool:
    """Whether this is a video file or a folder of frames, judging by names."""
    if not path.is_dir():
        return path.suffix.lower() in VIDEO_SUFFIXES
    entries = visible_entries(path)
    has_videos = any(entry.suffix.lower() in VIDEO_SUFFIXES for entry in entries)
    return not has_videos and sum(map(is_frame, entries)) > max(1, len(entries) / 2)


def luma(frame: av.VideoFrame) -> Grey:
    if frame.format.name not in _PLANAR_LUMA:
        frame = frame.reformat(format="gray")
    plane = frame.planes[0]
    rows = np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)
    return rows[: frame.height, : frame.width]


def _has_limited_range(frame: av.VideoFrame) -> bool:
    """Of its `luma`. FFmpeg's grey, into which other formats are turned, has the full range."""
    is_as_stored = frame.format.name in _PLANAR_LUMA - {"gray"}
    return is_as_stored and frame.color_range != ColorRange.JPEG


def _check_limits(path: Path, width: int, height: int, seconds: Seconds) -> None:
    if width * height > MAX_PIXELS:
        raise LipscribeError(f"{path}: {width}x{height} is over the limit of 8K. Scale it down.")
    if seconds > MAX_SECONDS:
        raise LipscribeError(f"{path}: longer than the limit of 6 hours. Cut it into parts.")


def _orientation(frame: av.VideoFrame) -> tuple[int, bool]:
    """Quarter turns to the left, and whether it is mirrored before them. EXIF's count too."""
    matrix = frame.side_data.get(SideDataType.DISPLAYMATRIX)
    if matrix is None:
        return 0, False
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    sign = -1 if a * d < b * c else 1
    return round(-math.atan2(sign * b, sign * a) / (math.pi / 2)), sign < 0


def _file_pictures(path: Path, threads: int, start: Seconds) -> Iterator[Picture]:
    with opened(path) as media:
        cover = av.stream.Disposition.attached_pic
        stream = next((s for s in media.streams.video if not s.disposition & cover), None)
        if stream is None or stream.codec_context is None:
            raise LipscribeError(f"{path}: holds no picture that can be decoded. Give a video.")
        length, clock = stated_seconds(media), Clock(media)
        decoder = stream.codec_context
        _check_limits(path, decoder.width, decoder.height, length or 0)
        decoder.thread_type, decoder.thread_count = "AUTO", threads
        aspect = float(stream.sample_aspect_ratio or 1)
        period = 1 / float(stream.guessed_rate or FRAME_RATE)
        if start and length and not may_jump(media):
            media.seek(round((clock.origin + min(start, length)) * av.time_base))
        time, end = None, 0.0
        for frame in frames_in(media, stream):
            stamp = clock(frame, end)
            if time is None:
                time, (turns, mirrored) = max(stamp, 0.0), _orientation(frame)
            else:
                time = stamp if stamp > time else time + period
            _check_limits(path, frame.width, frame.height, time)
            yield Picture(luma(frame), time, turns, aspect, mirrored, _has_limited_range(frame))
            end = time + max(period, float(frame.duration * (stream.time_base or 0)))
        # An MPEG stream states no length, but a cut leaves its last frame broken.
        broken_off = time is None or (media.format.name == "mpeg" and frame.is_corrupt)
        if broken_off or (length and end < _promised_end(media, stream) - clock.origin - 0.5):
            raise LipscribeError(f"{path}: cut short at {time or 0:.1f} s. Copy it again.")


def _promised_end(media: InputContainer, stream: av.VideoStream) -> Seconds:
    """When the header says that the picture ends, for the formats whose header can be trusted."""
    kind, index, tick = media.format.name, stream.index_entries, float(stream.time_base or 0)
    stated = re.fullmatch(r"(\d+):(\d+):(\d+\.\d+)", stream.metadata.get("DURATION", ""))
    if stated and "matroska" in kind:
        return 3600 * int(stated[1]) + 60 * int(stated[2]) + float(stated[3])
    if kind == "avi":
        return stream.frames * tick
    is_cut = len(index) and index[len(index) - 1].pos >= (media.size or 0)
    return (stream.duration or 0) * tick if is_cut and "mov" in kind else 0


def _folder_pictures(folder: Path) -> Iterator[Picture]:
    files = [entry for entry in visible_entries(folder) if is_frame(entry)]
    if not files:
        raise LipscribeError(f"{folder}: holds no video or frames. Give JPEG or PNG frames.")
    _check_limits(folder, 1, 1, len(files) / FRAME_RATE)
    for index, file in enumerate(files):
        with opened(file, _IMAGES) as media:
            stream = media.streams.video[0]
            _check_limits(file, stream.codec_context.width, stream.codec_context.height, 0)
            for frame in frames_in(media, stream):
                turns, mirrored = _orientation(frame)
                yield Picture(luma(frame), index / FRAME_RATE, turns, mirrored=mirrored)


def pictures(
    path: Path, threads: int = 1, start: Seconds = 0, end: Seconds = math.inf
) -> Iterator[Picture]:
    """Every frame, timed as a player times it. A folder of frames runs at 25 fps."""
    every = _folder_pictures(path) if path.is_dir() else _file_pictures(path, threads, start)
    for picture in every:
        if picture.time >= end:
            return
        if picture.time >= start:
            yield picture


def seconds_of(path: Path) -> Seconds:
    """By the header, or else by counting packets. No picture is decoded."""
    if path.is_dir():
        return sum(map(is_frame, visible_entries(path))) / FRAME_RATE
    with opened(path) as media:
        if (stated := stated_seconds(media)) or not media.streams.video:
            return stated or 0
        rate = media.streams.video[0].guessed_rate or FRAME_RATE
        return sum(1 for _ in media.demux(video=0)) / float(min(rate, 60))
