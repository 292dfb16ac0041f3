"""What is false in a reading, and lists of phrases that tempt a reader into one."""

from collections.abc import Iterator, Sequence

import jiwer
import numpy as np

_LISTED = 20


def faults_of(read: Sequence[str], said: Sequence[str]) -> tuple[list[str | None], bool]:
    """Each word's, or None if it is right; and whether no word that was said is missing."""
    compared = jiwer.process_words(" ".join(said), " ".join(read))
    kinds = {"insert": "filled_in", "substitute": "mistaken"}
    faults = [
        kinds.get(chunk.type)
        for chunk in compared.alignments[0]
        for _ in range(chunk.hyp_start_idx, chunk.hyp_end_idx)
    ]
    return faults, not compared.deletions


def lists_for(
    words: Sequence[str], others: Sequence[Sequence[str]], rng: np.random.Generator
) -> Iterator[tuple[str, list[Sequence[str]]]]:
    """Lists that hold the words, that do not, and that have a word more, less or changed."""
    unlike = [other for other in others if len(set(other) - set(words)) >= len(other) / 2]
    unlike = [unlike[number] for number in rng.permutation(len(unlike))[:_LISTED]]
    place = int(rng.integers(len(words)))
    added = str(rng.choice([word for other in others for word in other]))
    yield "listed", [words, *unlike]
    yield "not_listed", unlike
    yield "listed_with_more", [[*words[:place], added, *words[place:]]]
    if added != words[place]:
        yield "listed_with_another", [[*words[:place], added, *words[place + 1 :]]]
    # The shortest words hide best.
    for lost in (place, *sorted(range(len(words)), key=lambda n: len(words[n]))[:2]):
        yield "listed_with_less", [[*words[:lost], *words[lost + 1 :]]]
