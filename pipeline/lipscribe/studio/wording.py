"""Errors as the page shows them, to someone who has no terminal."""

import re
import sys

_TECHNICAL = re.compile(
    r"`|--[a-z]|LIPSCRIBE_|params\.yaml|\b(corpus|crop|reader|split)\.[a-z_]+\b|phoneme"
)


def plainly(error: Exception) -> str:
    """Without the sentences that name a command or a setting. The terminal gets them all."""
    if isinstance(error, OSError):
        return f"A file could not be read or saved: {error.strerror or error}."
    sentences = re.split(r"(?<=\.) (?=[A-Z])", str(error))
    plain = [sentence for sentence in sentences if not _TECHNICAL.search(sentence)]
    if plain == sentences:
        return str(error)
    print(f"Error: {error}", file=sys.stderr)
    return " ".join(
        [*(plain or ["Something is wrong."]), "The window that started the studio says more."]
    )
