"""What a GRID model says when it should say nothing."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from common import enter_project, row, videos_of
from lipscribe import Reader, layout
from lipscribe.video.crop import Crop
from lipscribe.video.decode import pictures
from lipscribe.video.picture import Picture


def still(reader, video, moment, rng):
    """One frame, held for three seconds under a camera's noise."""
    frame = list(pictures(video))[moment].pixels
    cropper = reader.cropper()
    for number in range(75):
        noisy = (frame + rng.integers(-4, 5, frame.shape)).clip(0, 255).astype(np.uint8)
        yield from cropper.push(Picture(noisy, number / 25))


def backwards(reader, video):
    crops = list(reader.cropper().crops(video))
    return [Crop(number, crop.pixels) for number, crop in enumerate(crops[::-1])]


def report(name, reader, streams):
    read = [list(reader.stream().read(crops)) for crops in streams]
    silent = sum(not any(segment.readable for segment in segments) for segments in read)
    marked = sum(any(not segment.readable for segment in segments) for segments in read)
    row(name, f"{silent} of {len(read)} give no words", f"{marked} are marked unreadable")


if __name__ == "__main__":
    arguments = enter_project(__doc__, vidtimit=Path("vidtimit/fadg0"), part="test")
    reader, rng = Reader.load(layout.READER), np.random.default_rng(0)
    videos = videos_of(arguments.part)
    foreign = sorted((arguments.vidtimit / "video").glob("s*"))
    faces = [video.path for video in videos[:30]] + foreign
    report(
        "still faces, open mouths too",
        reader,
        (still(reader, v, m, rng) for v in faces for m in (14, 35)),
    )
    report("VidTIMIT sentences", reader, (reader.cropper().crops(video) for video in foreign))
    report("the known face, played backwards", reader, (backwards(reader, v.path) for v in videos))
    with TemporaryDirectory() as folder:
        phrases = Path(folder, "phrases.txt")
        phrases.write_text("\n".join(" ".join(video.words) for video in videos_of("train")[::35]))
        listed = Reader.load(layout.READER, phrases=phrases)
        streams = (listed.cropper().crops(video.path) for video in videos)
        report("the known face, against 20 other GRID sentences", listed, streams)
