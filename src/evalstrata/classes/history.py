"""Statements that an edit in git replaced, each beside what the corpus says today."""

import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from difflib import SequenceMatcher
from pathlib import Path
from typing import Literal, NamedTuple

from bs4.dammit import UnicodeDammit
from rapidfuzz import fuzz, process

from evalstrata.classes.corpus import Chunk, chunks_of, is_page
from evalstrata.classes.wording import sentences, terms, words
from evalstrata.errors import EvalstrataError

Change = Literal["figure", "negation", "wording"]
SAME_SENTENCE = 65  # of 100; below it, a sentence was dropped and another written
TYPO = 80
SPELLED = "zero one two three four five six seven eight nine ten eleven twelve"
DIGITS = {word: str(number) for number, word in enumerate(SPELLED.split())}
FIGURE = re.compile(r"\d.*|[$€£¥%]|(minute|hour|day|week|month|year)s?|(mon|tues|wednes|thurs|fri|satur|sun)days?")
NEGATION = re.compile(r"no|not|never|cannot|.*n't")
NUMBER_IN_A_NAME = re.compile(r"\b([A-Z]\w+) (\d+)\b")
DATE_STAMP = re.compile(r"(?i)\W*(last )?(updated|modified|revised|reviewed)\b.{0,30}")
FEWEST_WORDS = 4
RAW_CHANGE = re.compile(r":\d+ \d+ (\w+) (\w+) (?:M|R\d+\0[^\0]*)\0([^\0]*)\0")


class Edit(NamedTuple):
    old: Chunk
    current: Chunk
    was: str
    now: str
    change: Change
    day: str


def change_between(was: str, now: str) -> Change | None:
    """None for a cosmetic edit: punctuation, case, spelling, word order, or words only added or only dropped."""
    old, new = _spelled(was), _spelled(now)
    old_figures, new_figures = _figures(was), _figures(now)
    if old_figures - new_figures and new_figures - old_figures:
        return "figure"
    if NUMBER_IN_A_NAME.search(now) and {w for w in old if w.isdigit()} ^ {w for w in new if w.isdigit()}:
        return "wording"
    if terms(was) == terms(now):
        is_negated = [sum(bool(NEGATION.fullmatch(word)) for word in side) % 2 for side in (old, new)]
        return "negation" if is_negated[0] != is_negated[1] else None
    for kind, i, j, k, m in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        out, into = " ".join(old[i:j]), " ".join(new[k:m])
        if kind == "replace" and terms(out) - terms(now) and terms(into) - terms(was) and fuzz.ratio(out, into) < TYPO:
            return "wording"
    return "negation" if any(map(NEGATION.fullmatch, old)) != any(map(NEGATION.fullmatch, new)) else None


def _spelled(text: str) -> list[str]:
    return [DIGITS.get(word, re.sub(r",(?=\d{3})", "", word)) for word in words(text)]


def _figures(text: str) -> set[str]:
    """Numbers and their units. The 3 of `Version 3` or `3signals` is part of a name."""
    plain = NUMBER_IN_A_NAME.sub(
        lambda found: found[1] if terms(found[1]) else found[0], re.sub(r"\d+(?=[a-z]{6})", "", text)
    )
    return {word.removesuffix("s") for word in _spelled(plain) if FIGURE.fullmatch(word)}


def is_shallow(folder: Path) -> bool:
    return _git(folder, "rev-parse", "--is-shallow-repository").strip() == b"true"


def edits(folder: Path, today: Sequence[Chunk], since: date) -> list[Edit]:
    """Newest first, and one for each sentence of today's corpus and kind of change."""
    pages = defaultdict(list)
    for chunk in today:
        pages[chunk.document].append(chunk)
    found: dict[tuple[str, str, Change], Edit] = {}
    for day, name, before, after in _revisions(folder, since):
        old, new, current = _sentences(before), _sentences(after), _sentences(pages.get(name, []))
        for was in old.keys() - new.keys():
            then = _closest(was, [sentence for sentence in new if sentence not in old])
            now = _closest(then, list(current)) if then else None
            # An edit that was undone, or whose old sentence the page still has, supersedes nothing.
            change = change_between(was, now) if now and was not in current else None
            if then and now and change and change == change_between(was, then):
                edit = Edit(old[was], current[now], was, now, change, day)
                key = edit.current.id, now, change
                found[key] = max(found.get(key, edit), edit, key=lambda each: (each.day, each.was))
    return sorted(found.values(), key=lambda edit: (edit.day, edit.current.id, edit.now), reverse=True)


def _sentences(chunks: Sequence[Chunk]) -> dict[str, Chunk]:
    every = {sentence: chunk for chunk in chunks for sentence in sentences(chunk.text)}
    return {s: chunk for s, chunk in every.items() if len(words(s)) >= FEWEST_WORDS and not DATE_STAMP.fullmatch(s)}


def _closest(sentence: str, others: Sequence[str]) -> str | None:
    best = process.extractOne(sentence, others, scorer=fuzz.ratio, score_cutoff=SAME_SENTENCE)
    return best[0] if best else None


def _revisions(folder: Path, since: date) -> Iterator[tuple[str, str, list[Chunk], list[Chunk]]]:
    """Each change to a page on the main line, under the name that the page has today."""
    log = _git(
        folder,
        *("log", "--first-parent", "-m", "--raw", "-z", "--no-abbrev", "--find-renames", "--relative"),
        *("--no-show-signature", "--format=%x01%cs", f"--since={since}T00:00:00Z", "--", "."),
    )
    renamed: dict[str, str] = {}
    for commit in log.decode(errors="replace").split("\x01")[1:]:
        for change in RAW_CHANGE.finditer(commit):
            name = renamed.get(change[3], change[3])
            renamed[change[0].split("\0")[1]] = name
            if is_page(name) and change[1] != change[2]:
                yield commit[:10], name, _page(folder, name, change[1]), _page(folder, name, change[2])


def _page(folder: Path, name: str, blob: str) -> list[Chunk]:
    decoded = UnicodeDammit(_git(folder, "cat-file", "blob", blob), user_encodings=["utf-8", "windows-1252"])
    return chunks_of(name, decoded.unicode_markup or "")


class NoHistory(EvalstrataError):
    pass


def _git(folder: Path, *arguments: str) -> bytes:
    try:
        return subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=True).stdout
    except FileNotFoundError:
        raise NoHistory("Reading the corpus's history needs git. Install it.") from None
    except subprocess.CalledProcessError as error:
        raise NoHistory(f"git has no history for {folder}: {error.stderr.decode(errors='replace').strip()}") from None
