"""Videos as they are in other light, and speech that is not quite a phrase."""

import cv2
import numpy as np

from lipscribe.video.decode import pictures
from lipscribe.video.picture import FRAME_RATE, Picture

CONDITIONS = ("mirrored", "a side lamp", "dim and noisy")


def crops_under(condition, cropper_of, video):
    """A side lamp makes one cheek twice as bright as the other. Dim video has 40% of the light, and
    noise of 2 grey levels."""
    frames = [Picture(picture.pixels.copy(), picture.time) for picture in pictures(video)]
    list((finder := cropper_of()).push(frames[0]))
    across = (np.arange(frames[0].pixels.shape[1]) - finder.pose.x) / finder.pose.unit
    rng, cropper = np.random.default_rng(0), cropper_of()
    alter = {
        "mirrored": lambda pixels: pixels[:, ::-1],
        "a side lamp": lambda pixels: pixels * (0.85 + 0.37 * np.tanh(across)),
        "dim and noisy": lambda pixels: 0.4 * pixels + rng.normal(0, 2, pixels.shape),
    }[condition]
    altered = (Picture(alter(f.pixels).clip(0, 255).astype(np.uint8, "C"), f.time) for f in frames)
    return [crop for picture in altered for crop in cropper.push(picture)]


def on_a_poor_webcam(video):
    """At 15 frames a second, under half the size, dimmer, and noisy."""
    rng, taken = np.random.default_rng(0), -1
    for picture in pictures(video):
        if int(picture.time * 15) > taken:
            taken = int(picture.time * 15)
            small = cv2.resize(picture.pixels, None, fx=0.45, fy=0.45, interpolation=cv2.INTER_AREA)
            pixels = 0.7 * small + rng.normal(0, 2.5, small.shape)
            yield Picture(pixels.clip(0, 255).astype(np.uint8), picture.time)


def in_the_evening(camera, video):
    """What the camera gives in less light, with more noise."""
    rng = np.random.default_rng(list(video.stem.encode()))
    light, noise = rng.uniform(0.3, 0.7), rng.uniform(1, 4)
    for picture in camera(video):
        pixels = light * picture.pixels + noise * rng.standard_normal(picture.pixels.shape, "f4")
        yield Picture(pixels.clip(0, 255).astype(np.uint8), picture.time)


def numbered(crops):
    return [crop._replace(number=number) for number, crop in enumerate(crops)]


def at_speed(crops, speed):
    return [crops[int(place)] for place in np.arange(0, len(crops), speed)]


def opened_and_closed(crops, again, rng):
    """The start of a word, a hold of up to a second, and back the way that another take came."""
    share = rng.uniform(0.3, 0.6)
    opening, closing = (take[: round(len(take) * share)] for take in (crops, again))
    return opening + opening[-1:] * rng.integers(FRAME_RATE) + closing[::-1]


def paused(crops, rng):
    middle = round(len(crops) * rng.uniform(0.35, 0.65))
    return crops[:middle] + [crops[middle]] * rng.integers(8, FRAME_RATE) + crops[middle:]


def damaged(crops, again, other, rng):
    """By name, each way in which it stops being its phrase. `again` is another take of it, and
    `other` one of another phrase."""
    half, start = len(crops) // 2, rng.integers(max(1, len(other) - 7))
    syllable = other[start : start + 7]
    return {
        "a syllable before it": syllable + crops,
        "a syllable inside it": crops[:half] + syllable + crops[half:],
        "a syllable after it": crops + syllable,
        "half of it": crops[half:] if rng.random() < 0.5 else crops[:half],
        "backwards": crops[::-1],
        "opening and closing": opened_and_closed(crops, again, rng),
    }
