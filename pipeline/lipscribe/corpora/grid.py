"""GRID (Cooke, Barker, Cunningham and Shao 2006): a file's name is its sentence."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from lipscribe.corpora import labels
from lipscribe.corpora.corpus import Corpus, Found
from lipscribe.corpora.folder import recording, speaker_folders, speaker_name
from lipscribe.corpora.manifest import Recording
from lipscribe.corpora.sidecars import name_of
from lipscribe.corpora.zenodo import Record
from lipscribe.errors import LipscribeError
from lipscribe.files import visible_entries
from lipscribe.phonetics.dictionary import Lexicon
from lipscribe.video.decode import is_video

PRONUNCIATIONS: Lexicon = {"a": [("EY",)], "z": [("Z", "EH", "D"), ("Z", "IY")]}
SLOTS = {
    "command": ["bin", "lay", "place", "set"],
    "colour": ["blue", "green", "red", "white"],
    "preposition": ["at", "by", "in", "with"],
    "letter": list("abcdefghijklmnopqrstuvxyz"),
    "digit": "zero one two three four five six seven eight nine".split(),
    "adverb": ["again", "now", "please", "soon"],
}
_CODES = [
    dict(zip("z123456789" if slot == "digit" else [word[0] for word in words], words, strict=True))
    for slot, words in SLOTS.items()
]


def find(root: Path) -> Iterator[Found]:
    for speaker in speaker_folders(root):
        for video in filter(is_video, visible_entries(speaker)):
            yield Found(
                speaker_name(root, speaker), video, partial(_describe, root, speaker, video)
            )


def _describe(root: Path, speaker: Path, video: Path) -> list[Recording]:
    name = name_of(video).lower()
    try:
        words = [codes[code] for codes, code in zip(_CODES, name, strict=True)]
    except (KeyError, ValueError):
        raise LipscribeError(f"{video}: not a GRID name like bbaf2n. Restore its name.") from None
    found = recording(root, speaker, video, words)
    table = root / "alignments" / found.speaker / f"{name}.align"
    times = labels.read_table(table, labels.GRID_RATE) if table.exists() else []
    # The other words all but give away the letter, so whole four-word openings are kept apart.
    return [replace(found, phrase=" ".join(words[:4]), word_times=labels.word_spans(times))]


CORPUS = Corpus(
    find,
    layout="s1/bbaf2n.mpg",
    fetch=Record(3625687, r"s\d+", speakers=33).fetch,
    defaults=lambda root: {} if root else {"corpus.speakers": ["s1"]},  # All 33 are 13 GB.
    slots=SLOTS,
    pronunciations=PRONUNCIATIONS,
)
