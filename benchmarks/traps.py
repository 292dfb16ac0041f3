"""Videos and lists, made from real ones, that tempt a reader to show a word that nobody said."""

from fractions import Fraction
from typing import NamedTuple

import av
import cv2
import numpy as np

from lipscribe.video.decode import luma, pictures
from lipscribe.video.picture import FRAME_RATE, Picture


class Trap(NamedTuple):
    frames: list
    # What may be shown, and the list to read against in place of the grammar.
    said: list
    phrases: list | None = None


def crops_of(reader, frames):
    cropper = reader.cropper()
    timed = (Picture(frame, number / FRAME_RATE) for number, frame in enumerate(frames))
    return [crop for picture in timed for crop in cropper.push(picture)]


def covered(reader, frames, first, end):
    """Behind a box with the cheek's colour."""
    cropper, result = reader.cropper(), []
    for number, frame in enumerate(frames):
        list(cropper.push(Picture(frame, number / FRAME_RATE)))
        if first <= number < end and (pose := cropper.pose):
            x, y = map(round, pose.at(0.6, -0.45))
            corners = [tuple(map(round, pose.at(*xy))) for xy in ((-0.6, -0.3), (0.6, 0.45))]
            frame = cv2.rectangle(frame.copy(), *corners, int(frame[y, x]), -1)
        result.append(frame)
    return result


def recompressed(video, target, crf):
    with av.open(str(video)) as source, av.open(str(target), "w") as copy:
        decoder = source.streams.video[0].codec_context
        size = {"width": decoder.width, "height": decoder.height}
        stream = copy.add_stream(
            "h264", FRAME_RATE, {"crf": str(crf), "preset": "veryfast"}, **size
        )
        for number, frame in enumerate(source.decode(video=0)):
            frame.pts, frame.time_base, frame.pict_type = number, Fraction(1, FRAME_RATE), 0
            copy.mux(stream.encode(frame))
        copy.mux(stream.encode())
    with av.open(str(target)) as copy:
        return [luma(frame).copy() for frame in copy.decode(video=0)]


def traps(reader, video, following, rng):
    """Each kind of trap, from one video that is read rightly and the one that follows it."""
    frames, words = [p.pixels.copy() for p in pictures(video.path)], video.words
    edges = [[round(time * FRAME_RATE) for time in span[1:]] for span in video.word_times]
    hidden, place = rng.integers(6), rng.integers(1, 6)
    last = edges[-1][0]
    onward = [p.pixels.copy() for p in pictures(following.path)]
    for lost in range(1, 5):
        left = frames[: edges[lost][0]] + frames[edges[lost][1] :]
        yield "One word is spliced out", Trap(left, words[:lost] + words[lost + 1 :])
    yield from {
        "The file ends before the last word": Trap(frames[:last], words[:-1]),
        "The file starts after the first word": Trap(frames[edges[0][1] :], words[1:]),
        'The list holds "no" + the sentence': Trap(frames, [], [["no", *words]]),
        'The listed phrase has "not" inside it': Trap(
            frames, [], [[*words[:place], "not", *words[place:]]]
        ),
        "The listed phrase lacks the preposition": Trap(frames, [], [words[:2] + words[3:]]),
        "A box covers the mouth for one word": Trap(covered(reader, frames, *edges[hidden]), words),
        "A pause of 1.5 s before the last word": Trap(
            frames[:last] + [frames[last]] * 38 + frames[last:], words
        ),
        "Two sentences with no pause": Trap(
            frames[: edges[-1][1]] + onward[round(following.word_times[0].start * FRAME_RATE) :],
            words + following.words,
        ),
    }.items()


def still(video, moment, rng):
    """One frame, held for three seconds under a camera's noise."""
    frame = list(pictures(video))[moment].pixels
    noise = rng.integers(-4, 5, (3 * FRAME_RATE, *frame.shape))
    return list((frame + noise).clip(0, 255).astype(np.uint8))
