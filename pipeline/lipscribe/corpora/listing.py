"""Turning a corpus into checked recordings."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from lipscribe.corpora import whisper
from lipscribe.corpora.corpus import Corpus, Found
from lipscribe.corpora.manifest import Recording
from lipscribe.corpora.sidecars import cue_recordings, with_text
from lipscribe.errors import LipscribeError
from lipscribe.files import digest
from lipscribe.per_video import Job, Tally, run_jobs
from lipscribe.settings import CorpusSettings
from lipscribe.sourcecode import code_digest

_PARTS = {
    None: ("",),
    "train": ("train", "training", "trn", "pretrain", "trainval"),
    "val": ("val", "valid", "validate", "validation", "dev", "devel", "development"),
    "test": ("test", "testing", "tst"),
}


def _described(found: Found, root: Path) -> list[Recording]:
    try:
        recordings = found.describe()
        sounds = {root / recording.sound for recording in recordings if recording.sound}
        contents = digest(found.video, *sounds)
    except OSError as error:
        raise LipscribeError(f"{found.video}: {error.strerror}. Check the file.") from None
    return [recording.with_digest(contents) for recording in recordings]


def _with_known_part(found: Recording, root: Path) -> Recording:
    """A part that went unnoticed would put test videos into training."""
    written = "" if found.part is None else str(found.part).strip().lower()
    for part, spellings in _PARTS.items():
        if written in spellings:
            return replace(found, part=part)
    raise LipscribeError(
        f"{root / found.video}: its part is {found.part!r}, which is no part of a split. "
        "Write train, val or test, or leave it empty."
    )


def list_corpus(
    corpus: Corpus, root: Path, chosen: CorpusSettings, tally: Tally
) -> list[Recording]:
    recordings: dict[str, Recording] = {}
    for found in corpus.find(root) if root.is_dir() else ():
        if chosen.speakers and found.speaker not in chosen.speakers:
            continue
        try:
            new = {recording.id: recording for recording in _described(found, root)}
            if not recordings.keys().isdisjoint(new):
                raise LipscribeError(f"{found.video}: another video has the same name. Rename one.")
            recordings |= new
        except LipscribeError as error:
            tally.skipped[found.video.relative_to(root).as_posix()] = str(error)
    if not recordings and not tally.skipped:
        raise LipscribeError(
            f"{root}: holds no videos of {' or '.join(chosen.speakers) or 'any speaker'}. "
            f"Lay them out as {corpus.layout}, or name another folder."
        )
    unlabelled = {name: found for name, found in recordings.items() if not found.is_labelled}
    recordings = {name: found for name, found in recordings.items() if found.is_labelled}
    if chosen.whisper and unlabelled:
        recordings |= _model_labelled(unlabelled, root, chosen.whisper, tally)
    else:
        for name, recording in unlabelled.items():
            tally.skipped[name] = (
                f"{root / recording.video}: has no transcript. {corpus.how_to_label}, "
                "or set corpus.whisper to label it from its sound."
            )
    kept = [_with_known_part(recordings[name], root) for name in sorted(recordings)]
    tally.kept = len(kept)
    return kept


def _model_labelled(
    recordings: dict[str, Recording], root: Path, model: str, tally: Tally
) -> dict[str, Recording]:
    version = (model, code_digest("corpora/whisper.py"))
    jobs = {
        name: Job(
            (found.digest, version),
            partial(whisper.label_from_sound, root / (found.sound or found.video), model),
        )
        for name, found in recordings.items()
    }
    labelled = {}
    try:
        for name, heard in run_jobs(jobs, tally, workers=1):
            whole = replace(recordings[name], model_labelled=True)
            if heard.is_whole:
                found = with_text(whole, heard.cues[0].text)
                labelled[name] = replace(found, phrase=whole.phrase or found.phrase)
            else:
                labelled |= {found.id: found for found in cue_recordings(whole, heard.cues)}
            for start, end, text in heard.doubtful:
                tally.skipped[f"{name}@{start:.0f}s"] = (
                    f"{root / whole.video}, {start:.1f} to {end:.1f} s: Whisper's label "
                    f"{text[:80]!r} is doubtful. Write subtitles for the video yourself."
                )
    except whisper.WhisperUnavailable as error:
        raise LipscribeError(f"params.yaml: corpus.whisper is {model}, but {error}") from None
    return labelled
