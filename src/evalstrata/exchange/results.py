"""What a returned file says, in one shape for every tool."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from evalstrata.verdicts.votes import HOW_TO_SPELL, read_verdict

SKIPS = ("skip", "skipped", "unsure", "error", "timeout")


class Result(NamedTuple):
    """One grader's word on one case, or only an answer.

    `shown` is the hash of the answer that an export put before the grader. `missing` says why
    there is no verdict, and `problem` why the row cannot be used.
    """

    place: str
    case_id: str
    grader: str = ""
    passed: bool | None = None
    answer: str | None = None
    shown: str = ""
    missing: str = ""
    problem: str = ""

    def with_verdict(self, written: str) -> "Result":
        if written.strip().lower() in SKIPS:
            return self._replace(missing="skipped")
        try:
            return self._replace(passed=read_verdict(written))
        except KeyError:
            return self._replace(problem=f"{written[:30]!r} is not a verdict. {HOW_TO_SPELL}.")


class Results(NamedTuple):
    kind: str
    source: Literal["person", "runner"]
    rows: list[Result]


def without_repeats(rows: Iterable[Result], repeats: int = 1) -> list[Result]:
    """One result per case and grader. Each case should have been run `repeats` times."""
    groups = defaultdict(list)
    for row in rows:
        groups[row.case_id, row.grader].append(row)
    return [
        _all_of(group if len(group) >= repeats else [*group, Result("", "", missing="with repeats that never ran")])
        for group in groups.values()
    ]


def all_pass(verdicts: Sequence[bool | None]) -> bool | None:
    """One fail decides. Otherwise anything unknown leaves the whole unknown."""
    return False if False in verdicts else (all(verdicts) and bool(verdicts)) or None


def _all_of(repeats: Sequence[Result]) -> Result:
    passed = all_pass([row.passed for row in repeats])
    # People must see every answer, since the case passes only if all do.
    answers = sorted({row.answer for row in repeats if row.answer is not None})
    if len(answers) > 1:
        answers = [f"[Answer {n} of {len(answers)}]\n{answer}" for n, answer in enumerate(answers, 1)]
    return next((row for row in repeats if row.problem), repeats[0])._replace(
        passed=passed,
        answer=None if any(row.answer is None for row in repeats) else "\n\n".join(answers),
        missing=max(row.missing for row in repeats) if passed is None else "",
    )
