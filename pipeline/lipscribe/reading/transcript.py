"""What was read from a video, and its text, JSON and subtitle forms."""

import json
import string
from dataclasses import asdict, dataclass, field, replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import Literal

from lipscribe.files import write_text
from lipscribe.reading.subtitles import CUE_LETTERS, Cue, subtitles

Format = Literal["txt", "json", "srt", "vtt"]
UNREADABLE = "[unreadable]"
N_BEST = 10


@dataclass(frozen=True)
class TimedWord:
    word: str
    start: float
    end: float
    confidence: float
    # Whether it was taken from the sound, and the lips do not confirm it.
    heard: bool = False


@dataclass(frozen=True)
class Alternative:
    text: str
    probability: float


@dataclass(frozen=True)
class Segment:
    """A sentence, or a part of one, in seconds. Speech that could not be read has times, and no
    words unless the best guess was asked for."""

    start: float
    end: float
    text: str = ""
    confidence: float = 0.0
    readable: bool = False
    words: list[TimedWord] = field(default_factory=list)
    alternatives: list[Alternative] = field(default_factory=list)
    # Whether it is of the same sentence as the segment before it.
    continues: bool = False
    # What captions and speech use: with capitals, punctuation and digits, where they are known.
    written: str = ""

    @property
    def caption(self) -> str:
        return self.written or self.text or UNREADABLE


@dataclass(frozen=True)
class Transcript:
    video: str
    segments: list[Segment]
    # The most faces seen at once. Only one is read.
    faces: int = 1
    # When there were faces, but none that could be told to be the one being read.
    unread: list[tuple[float, float]] = field(default_factory=list)
    # False if the model's confidence has not been fitted on labelled videos.
    checked: bool = True

    @property
    def text(self) -> str:
        """The words that were read, without any mark for speech that was not."""
        return " ".join(segment.text for segment in self.segments if segment.text)

    @property
    def heard(self) -> list[TimedWord]:
        """The words that are from the sound, and that the lips do not confirm."""
        return [word for segment in self.segments for word in segment.words if word.heard]

    def __str__(self) -> str:
        return " ".join(segment.text or UNREADABLE for segment in self.segments)

    def render(self, form: Format) -> str:
        if form == "txt":
            return f"{self}\n"
        if form == "json":
            return json.dumps({"video": self.video, "text": self.text} | asdict(self)) + "\n"
        return subtitles(self.cues, form)

    @property
    def cues(self) -> list[Cue]:
        return _cues(self.segments)

    def save(self, path: Path, form: Format) -> None:
        write_text(path, self.render(form))


def _cues(segments: list[Segment]) -> list[Cue]:
    """A cue for each sentence, or several for a long one, each one line wide."""
    cues: list[Cue] = []
    for segment in segments:
        for place, word in enumerate(_written_words(segment)):
            fits = (place or segment.continues) and len(cues[-1][2]) + len(word.word) < CUE_LETTERS
            # A missing word takes no time, and so cannot have a cue of its own.
            if fits or (cues and segment.continues and word.start == word.end):
                cues[-1] = (cues[-1][0], word.end, f"{cues[-1][2]} {word.word}")
            else:
                cues.append((word.start, word.end, word.word))
    return cues


def _written_words(segment: Segment) -> list[TimedWord]:
    """The caption's words, each with the times of the spoken words that it stands for."""
    written, spoken = segment.caption.split(), segment.words
    if spoken and not segment.written:
        return spoken
    plain = [word.lower().strip(string.punctuation) for word in written]
    matcher = SequenceMatcher(None, plain, [word.word for word in spoken], autojunk=False)
    timed = list[TimedWord]()
    for kind, first, end, since, until in matcher.get_opcodes():
        if kind == "equal":
            pairs = zip(written[first:end], spoken[since:until], strict=True)
            timed += [replace(word, word=text) for text, word in pairs]
        elif kind != "insert":
            start = spoken[since - 1].end if since else segment.start
            stop = spoken[until].start if until < len(spoken) else segment.end
            timed += spread(" ".join(written[first:end]), start, stop)
    return timed


def spread(text: str, start: float, end: float, confidence: float = 0) -> list[TimedWord]:
    """Words whose own times are not known share the time evenly."""
    words = text.split()
    edges = [round(start + n * (end - start) / len(words), 3) for n in range(len(words) + 1)]
    return list(map(TimedWord, words, edges, edges[1:], [confidence] * len(words)))
