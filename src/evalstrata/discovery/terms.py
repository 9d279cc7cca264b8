"""The words and word pairs of a text, and the SQL that finds them again."""

import re
from collections.abc import Sequence
from itertools import pairwise

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sqlglot import exp

WORD = re.compile(r"[^\W\d_]+")
SHORTEST_WORD = 3
# The same in every engine's regular expressions, unlike their word boundaries.
NO_LETTER = "[^a-z]"


def terms_of(text: str) -> list[str]:
    words = [w if len(w) >= SHORTEST_WORD and w not in ENGLISH_STOP_WORDS else "" for w in WORD.findall(text.lower())]
    return [*filter(None, words), *(f"{first} {second}" for first, second in pairwise(words) if first and second)]


def draft_filter(terms: Sequence[str], dialect: str) -> str:
    """Terms hold only letters and spaces, so none can add syntax to the pattern."""
    choices = "|".join(term.replace(" ", f"{NO_LETTER}+") for term in terms)
    pattern = exp.Literal.string(f"(^|{NO_LETTER})({choices})($|{NO_LETTER})")
    return exp.RegexpLike(this=exp.Lower(this=exp.column("text")), expression=pattern).sql(dialect)
