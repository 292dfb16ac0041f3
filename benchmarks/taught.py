"""Phrases taught from a few takes, and read in the others. Give a MIRACL-VC1 speaker's folder."""

import argparse
import random
from collections import defaultdict
from functools import cache
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import msgspec
import numpy as np

from alterations import CONDITIONS, crops_under
from common import row
from lipscribe import Reader, teach
from lipscribe.reading.confidence import Confidence
from lipscribe.reading.taught.folder import Contents, phrases_of
from lipscribe.teaching import identity_of
from lipscribe.threads import use_one_thread_per_task
from lipscribe.video.decode import pictures
from lipscribe.video.picture import Picture

RATE = 15


class Speaker:
    """Every take is measured once, and each list of phrases is then read with some of them."""

    def __init__(self, folder, scratch, confidence=None):
        self.takes, self._confidence = defaultdict(list), confidence
        for video in sorted(folder.glob("*.mp4")):
            self.takes[video.with_suffix(".txt").read_text().strip()].append(video)
        self.lesson = teach(folder, scratch / "model")
        self._reader, self.crops = Reader.load(self.lesson.model), cache(self._crops)

    def _crops(self, video, condition, mirrored):
        cropper = (self._reader.in_a_mirror if mirrored else self._reader).cropper
        return crops_under(condition, cropper, video) if condition else list(cropper().crops(video))

    def taught(self, phrases, count, rng):
        """A reader of so many random takes of each, and the takes that are left."""
        usable = {t: [v for v in self.takes[t] if v not in self.lesson.skipped] for t in phrases}
        chosen = {video: text for text in phrases for video in rng.sample(usable[text], count)}
        contents = Contents.of({identity_of(video): text for video, text in chosen.items()})
        contents = contents._replace(confidence=self._confidence or contents.confidence)
        self._reader.phrases = phrases_of(self.lesson.model, contents)
        self._reader.in_a_mirror.phrases = self._reader.phrases
        return self._reader, [(t, v) for t in phrases for v in self.takes[t] if v not in chosen]

    def read(self, reader, video, condition=None):
        """What is shown, and the best guess. As in `transcribe`, a mirror is the second try."""
        segments = list(reader.stream(best_guess=True).read(self.crops(video, condition, False)))
        if segments and not any(segment.readable for segment in segments):
            stream = reader.in_a_mirror.stream(best_guess=True)
            mirrored = list(stream.read(self.crops(video, condition, True)))
            segments = mirrored if any(segment.readable for segment in mirrored) else segments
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


def by_list(speaker, draws, rng):
    phrases = list(speaker.takes)
    row("Phrases", "Takes", "Best guess right", "Shown rightly", "Shown wrongly", "Untaught shown")
    for size, count in ((1, 3), (3, 3), (5, 3), (10, 3), (20, 3), (10, 1), (10, 5)):
        readings, untaught = [], []
        for _ in range(draws):
            order = rng.sample(phrases, len(phrases))
            for listed in (order[n : n + size] for n in range(0, len(order) - size + 1, size)):
                reader, left = speaker.taught(listed, count, rng)
                readings += [(text, *speaker.read(reader, video)) for text, video in left]
                others = [v for text in phrases if text not in listed for v in speaker.takes[text]]
                tried = rng.sample(others, min(len(others), 10 * size))
                untaught += [speaker.read(reader, video)[0] for video in tried]
        guessed = mean(guess == text for text, _, guess in readings)
        as_shown = right_and_wrong([reading[:2] for reading in readings])
        false = f"{mean(map(bool, untaught)):.1%}" if untaught else ""
        row(size, count, f"{guessed:.1%}", *as_shown, false)


def by_condition(speaker, draws, rng):
    found = defaultdict(list)
    for _ in range(draws):
        reader, left = speaker.taught(rng.sample(list(speaker.takes), 10), 3, rng)
        for condition in (None, *CONDITIONS):
            found[condition] += [(t, speaker.read(reader, v, condition)[0]) for t, v in left]
    row("Ten phrases", "Shown rightly", "Shown wrongly")
    for condition, pairs in found.items():
        row(condition or "as recorded", *right_and_wrong(pairs))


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
    parser.add_argument("--confidence", type=Path, help="Another output of fit_taught.py.")
    arguments = parser.parse_args()
    other = arguments.confidence
    confidence = other and msgspec.json.decode(other.read_bytes(), type=Confidence)
    use_one_thread_per_task()
    with TemporaryDirectory() as scratch:
        speaker = Speaker(arguments.speaker, Path(scratch), confidence)
        print(f"{len(speaker.lesson.skipped)} takes were refused.")
        if arguments.draws:
            by_list(speaker, arguments.draws, random.Random(0))
            by_condition(speaker, arguments.draws, random.Random(0))
        if arguments.videos:
            by_kind(speaker, arguments.videos, random.Random(0))
