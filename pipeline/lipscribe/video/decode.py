"""Pictures and sound out of video files and folders of frames."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from lipscribe.errors import LipscribeError
from lipscribe.files import visible_entries
from lipscribe.video.picture import FRAME_RATE, Grey, Picture, Seconds

VIDEO_SUFFIXES = frozenset(
    ".3gp .avi .flv .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .ogv .ts .webm .wmv".split()
)
FRAME_SUFFIXES = frozenset([".jpg", ".jpeg", ".png", ".bmp"])
MAX_PIXELS = 8192 * 4320
MAX_SECONDS = 6 * 3600
MAX_TRAINING_SECONDS = 120
SAMPLE_RATE = 16000

# Playlists and concat scripts name other files and URLs, so only real containers are let in.
_CONTAINERS = "mov,matroska,avi,mpeg,mpegts,mpegvideo,flv,ogg,asf,wav,mp3,flac,aac,nistsphere"
_IMAGES = "jpeg_pipe,png_pipe,bmp_pipe"
# PyAV 19 decodes any metadata by itself; 18, the last for Python 3.11, must be told to.
_ANY_METADATA: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__ < "19" else {}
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


@contextmanager
def _opened(path: Path, formats: str = _CONTAINERS) -> Iterator[InputContainer]:
    options = {"format_whitelist": formats, "protocol_whitelist": "none"}
    try:
        # Opened by descriptor, so that FFmpeg never sees the name and cannot read it as a URL.
        with open(os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0)), "rb") as file:
            if not file.peek(1):
                raise LipscribeError(f"{path}: the file is empty. Record or copy it again.")
            with av.open(file, "r", container_options=options, **_ANY_METADATA) as media:
                yield media
    except av.FFmpegError:
        raise LipscribeError(
            f"{path}: not a video, or damaged or cut short. Copy it again, or convert it to MP4."
        ) from None
    except OSError as error:
        raise LipscribeError(f"{path}: {error.strerror}. Check the path.") from None


def luma(frame: av.VideoFrame) -> Grey:
    if frame.format.name not in _PLANAR_LUMA:
        frame = frame.reformat(format="gray")
    plane = frame.planes[0]
    rows = np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)
    return rows[: frame.height, : frame.width]


def _check_limits(path: Path, width: int, height: int, seconds: Seconds) -> None:
    if width * height > MAX_PIXELS:
        raise LipscribeError(f"{path}: {width}x{height} is over the limit of 8K. Scale it down.")
    if seconds > MAX_SECONDS:
        raise LipscribeError(f"{path}: longer than the limit of 6 hours. Cut it into parts.")


def check_training_length(path: Path, seconds: Seconds) -> None:
    if seconds > MAX_TRAINING_SECONDS:
        raise LipscribeError(
            f"{path}: over the limit of 2 minutes for training. Cut it into parts."
        )


def _frames(media: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    for packet in media.demux(stream):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            continue  # A damaged frame: the ones after it may be whole.


def _file_pictures(path: Path, threads: int) -> Iterator[Picture]:
    with _opened(path) as media:
        cover = av.stream.Disposition.attached_pic
        stream = next((s for s in media.streams.video if not s.disposition & cover), None)
        if stream is None or stream.codec_context is None:
            raise LipscribeError(f"{path}: holds no picture that can be decoded. Give a video.")
        _check_limits(path, stream.width, stream.height, (media.duration or 0) / av.time_base)
        stream.thread_type, stream.thread_count = "AUTO", threads
        aspect = float(stream.sample_aspect_ratio or 1)
        period = 1 / float(stream.guessed_rate or FRAME_RATE)
        origin = (media.start_time or 0) / av.time_base
        time, turns, end = None, 0, 0.0
        for frame in _frames(media, stream):
            stamp = None if frame.pts is None else frame.time - origin
            if time is None:
                time, turns = max(stamp or 0.0, 0.0), round(frame.rotation / 90)
            else:
                time = stamp if stamp is not None and stamp > time else time + period
            _check_limits(path, frame.width, frame.height, time)
            yield Picture(luma(frame), time, turns, aspect)
            end = time + max(period, float(frame.duration * (stream.time_base or 0)))
        # An MPEG stream states no length, but a cut leaves its last frame broken.
        broken_off = time is None or (media.format.name == "mpeg" and frame.is_corrupt)
        if broken_off or end < _promised_end(media, stream) - origin - 0.5:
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
        with _opened(file, _IMAGES) as media:
            stream = media.streams.video[0]
            _check_limits(file, stream.width, stream.height, 0)
            for frame in _frames(media, stream):
                yield Picture(luma(frame), index / FRAME_RATE)


def pictures(path: Path, threads: int = 1) -> Iterator[Picture]:
    """Every frame, timed as a player times it. A folder of frames runs at 25 fps."""
    return _folder_pictures(path) if path.is_dir() else _file_pictures(path, threads)


def sound(path: Path) -> NDArray[np.int16] | None:
    """Mono 16 kHz samples on the pictures' clock, or None where nobody speaks."""
    if path.is_dir():
        return None
    with _opened(path) as media:
        frames, seconds = [], 0.0
        for frame in media.decode(audio=0) if media.streams.audio else ():
            frames.append(frame)
            check_training_length(path, seconds := seconds + frame.samples / frame.sample_rate)
        if not frames:
            return None
        delay = (frames[0].time or 0) - (media.start_time or 0) / av.time_base
        resampler = av.AudioResampler("s16", "mono", SAMPLE_RATE)
        parts = [out.to_ndarray()[0] for f in [*frames, None] for out in resampler.resample(f)]
    lead = np.zeros(max(0, round(delay * SAMPLE_RATE)), np.int16)
    samples = np.concatenate([lead, *parts]).astype(np.int16)
    return samples if _has_speech(samples) else None


def _has_speech(samples: NDArray[np.int16]) -> bool:
    """Speech swells and fades. Hum does not, and words aligned to it would get false times."""
    step = SAMPLE_RATE // 50
    loudness = samples[: len(samples) // step * step].reshape(-1, step).std(axis=1)
    quiet, loud = np.percentile(loudness, [25, 97]) if len(loudness) else (0, 0)
    return bool(loud > max(20, 2.5 * quiet))
