"""Word error on held-out videos, remade as users' videos come. Needs ffmpeg."""

import re
from functools import partial
from pathlib import Path
from tempfile import gettempdir

import jiwer
from joblib import Parallel, delayed

from common import enter_project, ffmpeg, row, videos_of
from lipscribe import Reader, layout
from lipscribe.reading.many import transcribe_all

STRANGER = "split[a][b];[b]reverse,hflip,scale=300:240,pad=360:288[c];[c][a]hstack"
# Each is a file ending, a filter and further options.
VARIANTS = {
    "15 fps": (".mp4", "fps=15"),
    "24 fps": (".mp4", "fps=24"),
    "30 fps": (".mp4", "fps=30"),
    "60 fps": (".mp4", "fps=60"),
    "variable rate, a fifth of the frames lost": (
        ".mp4",
        "select='gt(random(0),0.2)'",
        "-fps_mode",
        "vfr",
    ),
    "late start": (".mkv", "setpts=PTS+2/TB", "-fps_mode", "passthrough"),
    "rotation metadata": (".mov", "transpose=1"),
    "portrait": (".mp4", "crop=216:288,scale=720:960,pad=720:1280:0:160"),
    "4K": (".mp4", "scale=2700:2160:flags=bilinear,pad=3840:2160:570:0", "-preset", "ultrafast"),
    "small, off-centre face": (".mp4", "pad=1280:720:860:380"),
    "half the resolution": (".mp4", "scale=180:144"),
    "non-square pixels": (".mp4", "scale=270:288,setsar=4/3"),
    "mirrored": (".mp4", "hflip"),
    "20 degrees of tilt": (".mp4", "rotate=20*PI/180"),
    "moving camera": (
        ".mp4",
        "pad=560:440:100:76,rotate=0.08*sin(2*t),crop=440:360:60+50*sin(3*t):40+30*cos(4*t)",
    ),
    "dim": (".mp4", "lutyuv=y=16+(val-16)*0.35"),
    "bright": (".mp4", "eq=gamma=1.6:brightness=0.1"),
    "heavy compression (CRF 35)": (".mp4", "null", "-crf", "35"),
    "WebM": (".webm", "null", "-c:v", "libvpx", "-crf", "10", "-b:v", "1M", "-cpu-used", "8"),
    "AVI": (".avi", "null", "-q:v", "3"),
    "10-bit": (".mkv", "format=yuv420p10le"),
    "two grey frames mid-sentence": (".mp4", "drawbox=c=gray:t=fill:enable='between(n,30,31)'"),
    "face away for a second, first": (
        ".mp4",
        "tpad=start=50:start_mode=clone,drawbox=t=fill:enable='between(n,20,45)'",
    ),
    "a cut mid-sentence": (".mp4", "pad=720:288,crop=540:288:'if(gt(n,35),0,60)':0"),
    "a second, smaller face": (".mp4", STRANGER),
}


def remake(video, target, name):
    _, filters, *options = VARIANTS[name]
    if not target.exists():
        quality = ["-crf", "18", "-preset", "veryfast", "-threads", "1"]
        first = target.with_name(f".{target.name}")
        ffmpeg("-i", video, "-an", "-vf", filters, *quality, *options, first)
        if name == "rotation metadata":
            ffmpeg("-i", first, "-c", "copy", "-metadata:s:v", "rotate=90", target)
        else:
            first.rename(target)


def word_error(videos, paths):
    results = transcribe_all(partial(Reader.load, layout.READER), paths)
    read = ["" if isinstance(result, str) else result.text for result in results]
    return jiwer.wer([" ".join(video.words) for video in videos], read)


if __name__ == "__main__":
    arguments = enter_project(__doc__, part="test", only="", keep_in=Path(gettempdir(), "remade"))
    videos = videos_of(arguments.part)
    clean = word_error(videos, [video.path for video in videos])
    row(f"clean, {len(videos)} videos", f"{clean:.1%}", "")
    for name, (suffix, *_) in VARIANTS.items():
        if re.search(arguments.only, name):
            (folder := arguments.keep_in / name).mkdir(parents=True, exist_ok=True)
            paths = [folder / f"{video.path.stem}{suffix}" for video in videos]
            jobs = (
                delayed(remake)(v.path, path, name) for v, path in zip(videos, paths, strict=True)
            )
            Parallel(-1, prefer="threads")(jobs)
            error = word_error(videos, paths)
            row(name, f"{error:.1%}", f"{100 * (error - clean):+.1f}")
