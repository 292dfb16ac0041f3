"""Phrases taught from a few takes, and read in the others. Give a MIRACL-VC1 speaker's folder."""

import argparse
import random
import shutil
from collections import defaultdict
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np

from common import row
from lipscribe import Reader, teach
from lipscribe.threads import use_one_thread_per_task
from lipscribe.video.decode import pictures
from lipscribe.video.picture import Picture

RATE = 15


class Speaker:
    def __init__(self, folder, scratch):
        self.scratch, self.takes, self._crops = scratch, defaultdict(list), {}
        for video in sorted(folder.glob("*.mp4")):
            self.takes[video.with_suffix(".txt").read_text().strip()].append(video)

    def taught(self, phrases, count, rng):
        """A reader of so many random takes of each, and the takes that are left."""
        shutil.rmtree(folder := self.scratch / "takes", ignore_errors=True)
        folder.mkdir()
        chosen = [video for text in phrases for video in rng.sample(self.takes[text], count)]
        for file in (file for video in chosen for file in (video, video.with_suffix(".txt"))):
            shutil.copy(file, folder)
        reader = Reader.load(teach(folder, self.scratch / "model").model)
        return reader, [(t, v) for t in phrases for v in self.takes[t] if v not in chosen]

    def read(self, reader, video):
        """What is shown, and the best guess."""
        if video not in self._crops:
            self._crops[video] = list(reader.cropper().crops(video))
        segments = list(reader.stream(best_guess=True).read(self._crops[video]))
        return " ".join(s.text for s in segments if s.readable), " ".join(s.text for s in segments)


def frames_of(video):
    return [picture.pixels.copy() for picture in pictures(video)]


def shown(reader, frames, rate=RATE):
    cropper = reader.cropper()
    crops = (c for n, frame in enumerate(frames) for c in cropper.push(Picture(frame, n / rate)))
    return [segment for segment in reader.stream().read(crops) if segment.readable]


def text_of(segments):
    return " ".join(segment.text for segment in segments)


def rest(frame, seconds, rng):
    noise = rng.normal(0, 2, (round(seconds * RATE), *frame.shape))
    return list((frame + noise).clip(0, 255).astype(np.uint8))


def at_rest_around(frames, rng):
    return [*rest(frames[0], 0.8, rng), *frames, *rest(frames[-1], 0.8, rng)]


def altered(reader, left, strangers, rng):
    """For each kind of video made from the takes: what may be shown, and what is."""
    for text, video in left:
        frames, other = frames_of(video), frames_of(strangers[rng.integers(len(strangers))])
        next_text, next_video = left[rng.integers(len(left))]
        half, word = len(frames) // 2, other[len(other) // 2 - 2 :][:4]
        kinds = {
            "As recorded": (text, frames, RATE),
            "With still lips before and after": (text, at_rest_around(frames, rng), RATE),
            "A third slower": (text, frames, RATE * 2 / 3),
            "A third faster": (text, frames, RATE * 4 / 3),
            "A pause of 1 s in the middle": (
                text,
                [*frames[:half], *rest(frames[half], 1, rng), *frames[half:]],
                RATE,
            ),
            "Two phrases with no pause": (
                f"{text} {next_text}",
                frames + frames_of(next_video),
                RATE,
            ),
            "A syllable added before it": ("", word + frames, RATE),
            "A syllable added inside it": ("", frames[:half] + word + frames[half:], RATE),
            "Its first half cut off": ("", frames[half:], RATE),
            "Backwards": ("", frames[::-1], RATE),
            "One frame, held under noise": ("", rest(frames[half], 2, rng), RATE),
            "Like chewing: a few frames to and fro": ("", (word + word[::-1]) * 4, RATE),
            "Like a yawn: a few frames, very slowly": ("", word + word[::-1], 3),
        }
        for kind, (wanted, film, rate) in kinds.items():
            yield kind, wanted, text_of(shown(reader, film, rate))


def in_one_long_video(reader, left, rng):
    film, middles = [], []
    for _, video in left:
        frames = at_rest_around(frames_of(video), rng)
        middles.append((len(film) + len(frames) / 2) / RATE)
        film += frames
    read = [[] for _ in left]
    for segment in shown(reader, film):
        read[np.abs(np.array(middles) - (segment.start + segment.end) / 2).argmin()].append(segment)
    return [(text, text_of(segments)) for (text, _), segments in zip(left, read, strict=True)]


def right_and_wrong(pairs):
    right = mean(read == wanted for wanted, read in pairs)
    wrong = mean(read not in ("", wanted) for wanted, read in pairs)
    return f"{right:.1%}" if pairs[0][0] else "", f"{wrong:.1%}"


def by_takes(speaker, draws, rng):
    phrases = list(speaker.takes)
    row("Takes", "Best guess right", "Shown rightly", "Shown wrongly", "Untaught, but shown")
    for count in (1, 3, 5):
        readings, untaught = [], []
        for _ in range(draws):
            reader, left = speaker.taught(phrases, count, rng)
            readings += [(text, *speaker.read(reader, video)) for text, video in left]
            order = rng.sample(phrases, len(phrases))
            for half, others in ((order[:10], order[10:]), (order[10:], order[:10])):
                reader, _ = speaker.taught(half, count, rng)
                untaught += [speaker.read(reader, v)[0] for t in others for v in speaker.takes[t]]
        guessed = mean(guess == text for text, _, guess in readings)
        as_shown = right_and_wrong([reading[:2] for reading in readings])
        row(count, f"{guessed:.1%}", *as_shown, f"{mean(map(bool, untaught)):.1%}")


def by_kind(speaker, videos, rng):
    """Words are left untaught, so that their syllables are foreign."""
    phrases, words = list(speaker.takes)[:10], list(speaker.takes)[10:]
    reader, left = speaker.taught(phrases, 3, rng)
    left, noise, found = rng.sample(left, videos), np.random.default_rng(0), defaultdict(list)
    for kind, *pair in altered(reader, left, [v for w in words for v in speaker.takes[w]], noise):
        found[kind].append(pair)
    found["All in one long video"] = in_one_long_video(reader, left, noise)
    row("Given", "Shown rightly", "Shown wrongly")
    for kind, pairs in found.items():
        row(kind, *right_and_wrong(pairs))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speaker", type=Path)
    parser.add_argument("--draws", type=int, default=4)
    parser.add_argument("--videos", type=int, default=40)
    arguments = parser.parse_args()
    use_one_thread_per_task()
    with TemporaryDirectory() as scratch:
        speaker = Speaker(arguments.speaker, Path(scratch))
        if arguments.draws:
            by_takes(speaker, arguments.draws, random.Random(0))
        if arguments.videos:
            by_kind(speaker, arguments.videos, random.Random(0))
