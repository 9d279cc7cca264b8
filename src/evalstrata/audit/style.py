"""Removes what tells only who typed a text: case, punctuation, layout and typos."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

APOSTROPHES = "'`\u2018\u2019\u02bc"
DICTIONARY_WORDS = 2_000
SHORTEST_TYPO = 4
TIMES_COMMONER = 5
WORDS_PER_BATCH = 5_000


def plain(texts: Sequence[str]) -> list[str]:
    """Lower-case words with one space between them."""
    lowered = [unicodedata.normalize("NFKC", text).casefold() for text in texts]
    marks = {ord(sign): " " for sign in set().union(*lowered) if unicodedata.category(sign)[0] not in "LMN"}
    table = marks | dict.fromkeys(map(ord, APOSTROPHES), "")
    return [" ".join(text.translate(table).split()) for text in lowered]


def without_style(texts: Sequence[str]) -> list[str]:
    """Give it both sides at once: their own common words are the dictionary, so any language and jargon will do."""
    simple = plain(texts)
    fixes = _corrections(Counter(word for text in set(simple) for word in set(text.split()) if word.isalpha()))
    return [" ".join(fixes.get(word, word) for word in text.split()) for text in simple]


def _corrections(counts: Counter[str]) -> dict[str, str]:
    """Each word that is one slip from a much commoner one."""
    ranked = sorted(counts, key=lambda word: (-counts[word], word))
    dictionary = [word for word in ranked[:DICTIONARY_WORDS] if counts[word] >= TIMES_COMMONER]
    suspects = [word for word in ranked if len(word) >= SHORTEST_TYPO] if dictionary else []
    fixes: dict[str, str] = {}
    for start in range(0, len(suspects), WORDS_PER_BATCH):
        batch = suspects[start : start + WORDS_PER_BATCH]
        near = process.cdist(batch, dictionary, scorer=OSA.distance, score_cutoff=1, dtype=np.uint8) == 1
        for word, found, place in zip(batch, near.any(axis=1), near.argmax(axis=1), strict=True):
            if found and counts[dictionary[place]] >= TIMES_COMMONER * counts[word]:
                fixes[word] = fixes.get(dictionary[place], dictionary[place])
    return fixes
