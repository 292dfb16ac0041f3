"""The label files that lie beside a video under its name, and the recordings that they make."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lipscribe.corpora import labels
from lipscribe.corpora.cues import Cue, read_cues
from lipscribe.corpora.manifest import Recording
from lipscribe.errors import LipscribeError
from lipscribe.phonetics.spans import Span
from lipscribe.phonetics.spelling import transcript_choices, usual_words
from lipscribe.video.decode import is_video, seconds_of
from lipscribe.video.media import MAX_TRAINING_SECONDS

_SUBTITLES = (".srt", ".vtt")
LABELS = (".textgrid", ".phn", ".wrd", ".align", ".txt", ".lab", *_SUBTITLES)
# As in talk.en.srt, talk.en-GB.vtt and talk.eng.sdh.srt.
_LANGUAGE = re.compile(r"(.+?)\.([a-z]{2,3}(?:[-_]\w+)?|english)(?:\.(?:sdh|cc|hi|default))?")
_PASSAGES_IN_A_VIDEO, _MOST_CUES_IN_A_PASSAGE = 12, 40

# The files that share a video's name, by suffix.
Beside = dict[str, list[Path]]


def name_of(video: Path) -> str:
    return video.name if video.is_dir() else video.stem


def by_name(entries: Sequence[Path]) -> dict[str, Beside]:
    named: dict[str, Beside] = defaultdict(lambda: defaultdict(list))
    stems = {name_of(entry).lower() for entry in entries if entry.suffix.lower() not in _SUBTITLES}
    for entry in entries:
        name, suffix = name_of(entry).lower(), "" if entry.is_dir() else entry.suffix.lower()
        if suffix in _SUBTITLES and name not in stems and (tagged := _LANGUAGE.fullmatch(name)):
            name = tagged[1]
        named[name][suffix].append(entry)
    return named


def videos_in(beside: Beside) -> list[Path]:
    """With a label and no known video, whatever else has that name is tried, and so not lost."""
    others = [file for suffix, files in beside.items() if suffix not in LABELS for file in files]
    videos = list(filter(is_video, others))
    if videos or beside.keys().isdisjoint(LABELS):
        return videos
    files = [file for file in others if not file.is_dir()]
    return [min(files, key=lambda file: file.suffix == ".wav")] if files else []


def _subtitles(beside: Beside) -> Path:
    files = [file for suffix in _SUBTITLES for file in beside.get(suffix, [])]
    tags = {
        file: (found[2] if (found := _LANGUAGE.fullmatch(file.stem.lower())) else "")
        for file in files
    }
    liked = [f for f in files if not tags[f]] + [f for f in files if tags[f].startswith("en")]
    if not liked and len(set(tags.values())) > 1:
        raise LipscribeError(f"{files[0]}: is one of several languages. Keep the spoken one alone.")
    return (liked or files)[0]


def with_text(found: Recording, text: str) -> Recording:
    words = usual_words(transcript_choices(text))
    return replace(found, words=words, phrase=" ".join(words), text=text)


def cue_recordings(
    whole: Recording, cues: Sequence[Cue], as_typed: bool = False
) -> list[Recording]:
    """One for each cue with speech in it. Neighbours share a passage, which a split keeps whole."""
    spoken = [with_text(replace(whole, cue=cue[:2]), cue.text) for cue in cues]
    spoken = [found for found in spoken if found.words or (as_typed and found.typed)]
    size = min(_MOST_CUES_IN_A_PASSAGE, max(4, len(spoken) // _PASSAGES_IN_A_VIDEO))
    return [
        replace(found, id=f"{whole.id}@{number + 1:05}", passage=f"{whole.id}@{number // size}")
        for number, found in enumerate(spoken)
    ]


def labelled(
    root: Path, found: Recording, beside: Beside, as_typed: bool = False
) -> list[Recording]:
    """The recording with the best labels that lie beside it, or its cues. With `as_typed`, a label
    need hold no word that is spoken."""
    files = {suffix: paths[0] for suffix, paths in beside.items()}
    if wav := files.get(".wav"):
        found = replace(found, sound=wav.relative_to(root).as_posix())
    kind = next((suffix for suffix in LABELS if suffix in files), None)
    if kind is None:
        return [found]
    label, has_subtitles = files[kind], not files.keys().isdisjoint(_SUBTITLES)
    if kind in _SUBTITLES or (
        has_subtitles and seconds_of(root / found.video) > MAX_TRAINING_SECONDS
    ):
        recordings = cue_recordings(found, read_cues(label := _subtitles(beside)), as_typed)
    elif kind == ".textgrid":
        recordings = _from_textgrid(found, labels.read_textgrid(label))
    else:
        recordings = [_with_tables(found, files)]
    if transcript := files.get(".txt") or files.get(".lab"):
        recordings = [
            r if r.words else with_text(r, labels.transcript_text(transcript)) for r in recordings
        ]
    if as_typed:
        recordings = [replace(r, words=r.words or r.typed.split()) for r in recordings]
    if not any(recording.is_labelled for recording in recordings):
        raise LipscribeError(f"{label}: holds no words. Write what is said in it.")
    return recordings


def _from_textgrid(found: Recording, grid: labels.TextGrid) -> list[Recording]:
    if grid.cues and grid.seconds > MAX_TRAINING_SECONDS:
        return cue_recordings(found, grid.cues)
    found = with_text(found, "\n".join(cue.text for cue in grid.cues))
    return [_with_times(replace(found, labelled_seconds=grid.seconds), grid.words, grid.phonemes)]


def _with_tables(found: Recording, files: dict[str, Path]) -> Recording:
    rates = {".wrd": labels.TIMIT_RATE, ".align": labels.GRID_RATE}
    words = next((labels.read_table(files[s], rates[s]) for s in rates if s in files), [])
    phn = files.get(".phn")
    phonemes = labels.phoneme_spans(labels.read_table(phn), phn) if phn else []
    return _with_times(found, labels.word_spans(words), phonemes)


def _with_times(found: Recording, words: list[Span], phonemes: list[Span]) -> Recording:
    said = [span.label for span in words] or found.words
    phrase = " ".join(said or [span.label for span in phonemes])
    return replace(found, words=said, phrase=phrase, word_times=words, phoneme_times=phonemes)
