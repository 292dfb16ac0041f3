"""Taking a few of many, the same ones each time."""

from collections.abc import Sequence
from typing import TypeVar

from numpy.typing import NDArray

Items = TypeVar("Items", bound=Sequence | NDArray)


def spread_over(items: Items, most: int) -> Items:
    """At even steps."""
    return items[:: max(0, len(items) - 1) // most + 1]  # type: ignore[return-value]
