"""The one error that users are meant to read."""

from collections.abc import Iterable

MOST_EXAMPLES = 10


class EvalstrataError(Exception):
    """Bad input or a refused request. The message names the cause and the fix."""


def examples(items: Iterable[object], separator: str = ", ") -> str:
    """The first few items, for a message."""
    texts = [str(item) for item in items]
    hidden = len(texts) - MOST_EXAMPLES
    return separator.join(texts[:MOST_EXAMPLES] + ([f"and {hidden:,} more"] if hidden > 0 else []))
