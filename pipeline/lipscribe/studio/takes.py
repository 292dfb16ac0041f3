"""Prompts to say, and takes of them saved in the `folder` layout."""

import random
import re
import shutil
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime
from pathlib import Path
from uuid import uuid4

from lipscribe import layout
from lipscribe.corpora.catalogue import corpus_of
from lipscribe.corpora.facts import users_lexicon
from lipscribe.corpora.labels import read_transcript
from lipscribe.errors import LipscribeError
from lipscribe.files import atomic, visible_entries, write_text
from lipscribe.language.phrases import Phrases, phrases_in, read_phrases
from lipscribe.language.sources import PHRASES, Language
from lipscribe.layout import Project
from lipscribe.params import load_settings
from lipscribe.phonetics.dictionary import guesses, look_up
from lipscribe.phonetics.spelling import spoken_words
from lipscribe.video.crop import crop_video
from lipscribe.video.decode import is_video
from lipscribe.video.detectors import DetectorSpec, find_detector
from lipscribe.video.regions import REGIONS

_GRAMMAR_PROMPTS = 200


def recordings_root(project: Project) -> Path:
    corpus = load_settings(project).corpus
    if corpus.name != "folder" or corpus.is_fetched:
        raise LipscribeError(
            f"This project trains on the corpus {corpus.name}. To record your own, run "
            "`lipscribe init my-lips --corpus folder`, and start the studio in that folder."
        )
    return project / corpus.root


def project_detector(project: Project) -> DetectorSpec:
    settings = load_settings(project)
    return find_detector(settings.crop.detector_or(corpus_of(settings).detector))


def _speaker_folder(project: Project, speaker: str) -> Path:
    if not re.fullmatch(r"[^\W_]([\w -]{0,38}\w)?", speaker):
        raise LipscribeError("Give a name of up to 40 letters, digits, spaces or dashes.")
    return recordings_root(project) / speaker


def _sayable(project: Project, phrases: Collection[Sequence[str]], source: object) -> list[str]:
    """An unknown word is better found now than after it has been recorded ten times."""
    own = users_lexicon(project)
    words = {word for words in phrases for word in words}
    look_up(words, own | guesses(words, own), source)
    return list(dict.fromkeys(map(" ".join, phrases)))


def _usual_forms(phrases: Phrases) -> list[list[str]]:
    return list(map(spoken_words, dict.fromkeys(phrases.values())))


def prompts(project: Project) -> list[str]:
    language = Language.of_project(project)
    if language is None:
        return []
    if language.kind == "phrases":
        return _sayable(project, _usual_forms(read_phrases(language.path)), language.path)
    sentences = language.graph().random_sentences(_GRAMMAR_PROMPTS, random.Random(0))
    return _sayable(project, [sentence.split() for sentence in sentences], language.path)


def save_phrases(project: Project, text: str) -> None:
    if existing := Language.of_project(project):
        raise LipscribeError(f"{existing.path}: exists already. Edit that file instead.")
    phrases = phrases_in(line.lstrip("# ") for line in text.splitlines())
    if not _sayable(project, phrases, "Phrases"):
        raise LipscribeError("Write at least one phrase.")
    write_text(
        project / layout.LANGUAGE / PHRASES, "\n".join(dict.fromkeys(phrases.values())) + "\n"
    )


def take_counts(project: Project, speaker: str) -> Counter[str]:
    folder = _speaker_folder(project, speaker)
    videos = filter(is_video, visible_entries(folder)) if folder.is_dir() else ()
    transcripts = (video.with_suffix(".txt") for video in videos)
    return Counter(" ".join(read_transcript(path)) for path in transcripts if path.exists())


def save_take(project: Project, upload: Path, speaker: str, phrase: str) -> None:
    """Only a take that training can use is kept. The phrase never enters a file's name."""
    folder = _speaker_folder(project, speaker)
    if phrase not in prompts(project):
        raise LipscribeError("That phrase is no longer in the list. Reload the page.")
    crop_video(upload, project_detector(project).for_thread(), REGIONS["mouth"].window)
    name = f"{datetime.now():%Y%m%d-%H%M%S}-{uuid4().hex[:6]}"
    # The transcript comes first: alone it is ignored, while a video alone would be reported.
    write_text(folder / f"{name}.txt", f"{phrase}\n")
    with atomic(folder / f"{name}{upload.suffix}") as partial:
        shutil.copyfile(upload, partial)
