"""One vote per grader and case, and the majority that makes a verdict."""

import re
from collections import defaultdict
from collections.abc import Iterable
from hashlib import sha256
from typing import Literal, NamedTuple

from evalstrata.errors import EvalstrataError

Source = Literal["model", "person", "runner", "reused"]
SPELLINGS = {
    **dict.fromkeys(("pass", "true", "yes", "1", "1.0"), True),
    **dict.fromkeys(("fail", "false", "no", "0", "0.0"), False),
}
HOW_TO_SPELL = "Write pass or fail, true or false, yes or no, 1 or 0, or leave it blank"
UNNAMED_GRADER = "unnamed"
LONGEST_RUN_NAME = 80


class Vote(NamedTuple):
    case_id: str
    grader: str
    passed: bool
    source: Source
    adjudicates: bool = False
    answer_hash: str = ""
    recorded_on: str = ""


def read_verdict(written: str | None) -> bool | None:
    """None where blank. Raises KeyError for what is no verdict."""
    spelling = (written or "").strip().lower()
    return SPELLINGS[spelling] if spelling else None


def alias(grader: str | None) -> str:
    """A short plain name stays. Anything else, such as an email address, is hashed."""
    name = (grader or "").strip().lower() or UNNAMED_GRADER
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name):
        return name
    return f"grader_{sha256(name.encode()).hexdigest()[:10]}"


def run_name(written: str | None) -> str:
    name = (written or "").strip()
    if not name or len(name.encode()) > LONGEST_RUN_NAME or not name.isprintable():
        raise EvalstrataError(
            f"{name[:LONGEST_RUN_NAME]!r} cannot name a run. Use 1 to {LONGEST_RUN_NAME} printable characters."
        )
    return name


def decide(votes: Iterable[Vote]) -> dict[str, bool]:
    """The majority's verdict on each case, or the adjudicators' if there are any. A tie has none."""
    margins: defaultdict[str, int] = defaultdict(int)
    rulings: defaultdict[str, int] = defaultdict(int)
    for vote in votes:
        (rulings if vote.adjudicates else margins)[vote.case_id] += 1 if vote.passed else -1
    return {case_id: margin > 0 for case_id, margin in {**margins, **rulings}.items() if margin}
