"""Texts to audit, and bounded samples of them."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

SAMPLE_SIZE = 5_000

Item = TypeVar("Item")


class Message(NamedTuple):
    """`key` is an id or a row number, and `author` the customer, where that is known."""

    text: str
    key: str
    cell: int
    author: str = ""


def evenly_spaced(items: Sequence[Item], count: int) -> list[Item]:
    """From sorted items, a sample that no row order or seed can change."""
    count = min(count, len(items))
    return [items[(2 * step + 1) * len(items) // (2 * count)] for step in range(count)]
