"""The dictionary's 39 phonemes, the groups that look alike on the lips, and TIMIT's set."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

# The second is speech whose phonemes are not known, as aligners mark it.
SILENCE, UNKNOWN = "SIL", "SPN"

VISEMES = {
    "lips closed": "P B M",
    "lip to teeth": "F V",
    "tongue to teeth": "TH DH",
    "tongue tip": "T D N L",
    "teeth closed": "S Z",
    "lips forward": "CH JH SH ZH",
    "tongue back": "K G NG HH Y",
    "lips tight": "W R ER",
    "rounded": "UW UH OW AO OY",
    "open": "AA AH AW AY",
    "half open": "AE EH EY",
    "spread": "IH IY",
}
PHONEMES = tuple(phoneme for group in VISEMES.values() for phoneme in group.split())
# The first columns of the scores that the word search reads.
UNITS = (SILENCE, *PHONEMES)

# TIMIT labels that are not dictionary phonemes. A closure belongs to its stop.
_TIMIT_FOLDS = dict(
    pair.split(":")
    for pair in (
        "AX:AH AX-H:AH AXR:ER IX:IH UX:UW EL:L EM:M EN:N NX:N ENG:NG HV:HH DX:D Q:T "
        "BCL:B DCL:D GCL:G PCL:P TCL:T KCL:K"
    ).split()
)
_PAUSES = frozenset(["", "SIL", "SP", "H#", "PAU", "EPI", "<SIL>", "<EPS>"])
_VISEME_OF = {phoneme: name for name, group in VISEMES.items() for phoneme in group.split()}


class Units(NamedTuple):
    """What the columns of the scores mean. Under "ctc", unit 0 is the blank as well as silence."""

    topology: Literal["frames", "ctc"]
    names: Sequence[str] = UNITS


def parse_label(label: str) -> str | None:
    """A label as users write it (`ah0`, `h#`) in our spelling, or None if it is no phoneme."""
    name = label.strip().upper().rstrip("012")
    if name in _PAUSES:
        return SILENCE
    return name if name in _VISEME_OF or name in _TIMIT_FOLDS or name == UNKNOWN else None


def unit_in_word(word: str, place: int, phoneme: str) -> str:
    """The name of a phoneme as it looks in one word, for words that training saw often."""
    return f"{word}/{place}/{phoneme}"


def fold(phoneme: str) -> str:
    return _TIMIT_FOLDS.get(phoneme, phoneme)


def viseme(phoneme: str) -> str:
    return _VISEME_OF.get(fold(phoneme), "silence")


def in_viseme_order(phonemes: set[str]) -> list[str]:
    return sorted(phonemes, key=lambda name: ((*PHONEMES, SILENCE).index(fold(name)), name))
