"""The manifest that every corpus yields: one recording a line."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from lipscribe.files import read_jsonl, write_jsonl
from lipscribe.phonetics.spans import Span, with_spans
from lipscribe.phonetics.spelling import without_notes
from lipscribe.video.picture import FRAME_RATE, Seconds

# A cue may be half a second off, and a reader needs to see the lips start and stop.
CUE_SLACK: Seconds = 0.9


@dataclass(frozen=True)
class Recording:
    """Paths are relative to the corpus's root, so that the corpus can move."""

    id: str
    speaker: str
    video: str
    words: list[str]
    # Recordings with the same phrase stay on one side of a split by phrase.
    phrase: str
    sound: str | None = None
    # True times, where the corpus has them. Word times alone only check the aligner.
    word_times: list[Span] = field(default_factory=list)
    phoneme_times: list[Span] = field(default_factory=list)
    model_labelled: bool = False
    # "train", "val" or "test", where the corpus has an official split.
    part: str | None = None
    # The transcript as it is written, where its words may be said in other ways.
    text: str = ""
    # For one cue of a long video: roughly when it is said, and the passage that it is part of.
    cue: tuple[Seconds, Seconds] | None = None
    passage: str | None = None
    # How long its label file takes the video to be.
    labelled_seconds: Seconds = 0
    # Of the video's contents.
    digest: str = ""

    @property
    def window(self) -> tuple[Seconds, Seconds]:
        """The part of the video that holds the cue's speech, on whole frames."""
        assert self.cue
        first, end = (
            round((t + way * CUE_SLACK) * FRAME_RATE)
            for t, way in zip(self.cue, (-1, 1), strict=True)
        )
        return max(0, first) / FRAME_RATE, end / FRAME_RATE

    @property
    def when(self) -> str:
        return "{:.1f} to {:.1f} s".format(*self.cue) if self.cue else ""

    @property
    def identity(self) -> str:
        """Two recordings with the same identity hold the same frames."""
        return "{}@{:.3f}_{:.3f}".format(self.digest, *self.cue) if self.cue else self.digest

    @property
    def typed(self) -> str:
        """Its label as a taught phrase. Only subtitles hold notes and speakers' names."""
        text = without_notes(self.text) if self.cue else self.text
        return " ".join(text.split() or self.words)

    def with_digest(self, digest: str) -> "Recording":
        return replace(self, digest=digest)

    @property
    def is_labelled(self) -> bool:
        return bool(self.words or self.phoneme_times)


def write_manifest(path: Path, recordings: Iterable[Recording]) -> None:
    write_jsonl(path, map(asdict, recordings))


def read_manifest(path: Path) -> list[Recording]:
    return [Recording(**with_spans(row)) for row in read_jsonl(path)]


def by_long_video(recordings: Iterable[Recording]) -> list[list[Recording]]:
    """The cues of each long video, in order."""
    videos = defaultdict(list)
    for recording in (recording for recording in recordings if recording.cue):
        videos[recording.video].append(recording)
    return [sorted(cues, key=lambda recording: recording.window) for cues in videos.values()]
