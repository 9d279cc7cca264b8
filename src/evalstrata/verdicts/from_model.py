"""Votes from the rows of the plan's `verdicts` model, one run at a time."""

from collections.abc import Collection, Iterable, Mapping, Sequence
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
    blank: Collection[tuple[str, str]] = ()


def open_cases(eval_set: EvalSet) -> dict[str, str]:
    """The case ids that take a verdict, by conversation. An excluded case does, since its failures count."""
    entries = eval_set.manifest.entries
    excluded = {entries[case_id].conversation_id: case_id for case_id in eval_set.excluded - eval_set.erased}
    return excluded | {case.conversation_id: case.case_id for case in eval_set.cases()}


def gather_votes(run: str, rows: Iterable[VerdictRow], case_ids: Mapping[str, str]) -> RunVotes:
    read, grader_alias, today = cache(read_verdict), cache(alias), str(clock.today())
    votes: dict[tuple[str, str], Vote] = {}
    ignored, problems, blank = 0, [], set()
    for conversation_id, grader, written, copies in rows:
        try:
            passed = read(written)
        except KeyError:
            problems.append((conversation_id, f"{written!r:.30} is not a verdict. {HOW_TO_SPELL}"))
            continue
        if passed is None:
            blank.add((case_ids.get(conversation_id or "", ""), grader_alias(grader)))
        elif not (run and conversation_id):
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
    return RunVotes(votes, ignored, blank - votes.keys())


def merged(stored: Sequence[Vote], given: RunVotes, run: str, is_current: bool = True) -> list[Vote]:
    """The model corrects or withdraws its own votes. Rows that it no longer has stay, since logs expire.

    A model that this command did not build may be older than the stored votes, so it can only add to them.
    """
    withdrawn = given.blank if is_current else ()
    votes = {vote[:2]: vote for vote in stored if not (vote.source == "model" and vote[:2] in withdrawn)}
    for key, vote in given.votes.items():
        known = votes.setdefault(key, vote)
        if known.passed == vote.passed:
            continue
        clash = f"In run {run}, the verdicts model contradicts the stored verdict of {vote.grader} on {vote.case_id}"
        if known.source in ("person", "runner"):
            raise EvalstrataError(f"{clash}. Correct the model's row, or import the other verdict with --replace.")
        if not is_current:
            raise EvalstrataError(f"{clash}, and may be out of date. Run a `dbt build` that builds it too.")
        votes[key] = vote
    return list(votes.values())
