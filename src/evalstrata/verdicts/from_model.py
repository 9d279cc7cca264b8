"""Votes from the rows of the plan's `verdicts` model, one run at a time."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from evalstrata import clock
from evalstrata.errors import EvalstrataError, examples
from evalstrata.sets.eval_set import EvalSet
from evalstrata.verdicts.votes import HOW_TO_SPELL, Vote, alias, read_verdict

VerdictRow = tuple[str | None, str | None, str | None, int]
"""A conversation id, a grader and a verdict as written, and how many rows are like this one."""


class RunVotes(NamedTuple):
    votes: Mapping[tuple[str, str], Vote] = {}
    ignored: int = 0


def open_cases(eval_set: EvalSet) -> dict[str, str]:
    """The case ids that take a verdict, by conversation. An excluded case does, since its failures count."""
    entries = eval_set.manifest.entries
    excluded = {entries[case_id].conversation_id: case_id for case_id in eval_set.excluded - eval_set.erased}
    return excluded | {case.conversation_id: case.case_id for case in eval_set.cases()}


def gather_votes(run: str, rows: Iterable[VerdictRow], case_ids: Mapping[str, str]) -> RunVotes:
    read, grader_alias, today = cache(read_verdict), cache(alias), str(clock.today())
    votes: dict[tuple[str, str], Vote] = {}
    ignored, problems = 0, []
    for conversation_id, grader, written, copies in rows:
        try:
            passed = read(written)
        except KeyError:
            problems.append((conversation_id, f"{written!r:.30} is not a verdict. {HOW_TO_SPELL}"))
            continue
        if passed is None:
            continue
        if not (run and conversation_id):
            problems.append((conversation_id, "a verdict needs both a run and a conversation_id"))
        elif conversation_id not in case_ids:
            ignored += copies
        else:
            vote = Vote(case_ids[conversation_id], grader_alias(grader), passed, "model", False, "", today)
            if votes.setdefault(vote[:2], vote).passed != passed:
                problems.append((conversation_id, "one grader says both pass and fail. Keep one of the rows"))
    if problems:
        lines = examples((f"- run {run or None}, conversation_id {key}: {what}." for key, what in problems), "\n")
        raise EvalstrataError(f"The verdicts model has rows that cannot be used.\n{lines}")
    return RunVotes(votes, ignored)


def merged(stored: Sequence[Vote], given: Mapping[tuple[str, str], Vote], run: str) -> list[Vote]:
    """The model corrects its own rows. Rows that it no longer has stay, since logs expire."""
    votes = {vote[:2]: vote for vote in stored}
    for key, vote in given.items():
        known = votes.setdefault(key, vote)
        if known.passed == vote.passed:
            continue
        if known.source in ("person", "runner"):
            raise EvalstrataError(
                f"In run {run}, the verdicts model contradicts the imported verdict of {vote.grader} on "
                f"{vote.case_id}. Correct the model's row, or import the other verdict with --replace."
            )
        votes[key] = vote
    return list(votes.values())
