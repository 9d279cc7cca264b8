"""Votes from the rows of the plan's `verdicts` model."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from evalstrata import clock
from evalstrata.errors import EvalstrataError, examples
from evalstrata.sets.eval_set import EvalSet
from evalstrata.verdicts.votes import HOW_TO_SPELL, Vote, alias, read_verdict, run_name


class VerdictRow(NamedTuple):
    """Rows that are alike come as one, with their number in `copies`."""

    set_name: str | None
    run: str | None
    conversation_id: str | None
    grader: str | None
    verdict: str | None
    copies: int = 1


@dataclass
class RunVotes:
    votes: dict[tuple[str, str], Vote] = field(default_factory=dict)
    ignored: int = 0


def case_ids_by_conversation(eval_set: EvalSet) -> dict[str, str]:
    """An authored case goes before an excluded entry for the same conversation."""
    entries = sorted(eval_set.manifest.entries.values(), key=lambda e: e.case_id not in eval_set.excluded)
    return {entry.conversation_id: entry.case_id for entry in entries}


def gather_votes(
    rows: Iterable[VerdictRow], sets: Mapping[str, EvalSet], default_set: str
) -> tuple[dict[tuple[str, str], RunVotes], Counter[str]]:
    """The votes by set and run, and a count of the rows for each set name that is unknown."""
    case_ids = {name: case_ids_by_conversation(eval_set) for name, eval_set in sets.items()}
    cases = {name: {case.case_id for case in eval_set.cases()} for name, eval_set in sets.items()}
    named_run, grader_alias, today = cache(run_name), cache(alias), str(clock.today())
    gathered: dict[tuple[str, str], RunVotes] = {}
    unknown_sets: Counter[str] = Counter()
    problems = []
    for row in rows:
        try:
            passed = read_verdict(row.verdict)
        except KeyError:
            problems.append(f"{_place(row)}: {row.verdict!r:.30} is not a verdict. {HOW_TO_SPELL}.")
            continue
        name = (row.set_name or "").strip() or default_set
        if not ((row.run or "").strip() and row.conversation_id):
            if passed is not None:
                problems.append(f"{_place(row)}: a verdict needs both a run and a conversation_id.")
            continue
        if name not in sets:
            unknown_sets[name] += row.copies
            continue
        run = gathered.setdefault((name, named_run(row.run)), RunVotes())
        case_id = case_ids[name].get(row.conversation_id)
        if passed is None:
            continue
        if case_id is None or not (case_id in cases[name] or case_id in sets[name].excluded):
            run.ignored += row.copies
            continue
        vote = Vote(case_id, grader_alias(row.grader), passed, "model", recorded_on=today)
        if run.votes.setdefault((case_id, vote.grader), vote).passed != passed:
            problems.append(f"{_place(row)}: one grader says both pass and fail. Keep one of the rows.")
    if problems:
        raise EvalstrataError(f"The verdicts model has rows that cannot be used.\n{examples(problems, chr(10))}")
    return gathered, unknown_sets


def merged(stored: Sequence[Vote], given: Mapping[tuple[str, str], Vote], run: str) -> list[Vote]:
    """The model corrects its own rows. Rows that it no longer has stay, since logs expire."""
    votes = {(vote.case_id, vote.grader): vote for vote in stored}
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


def _place(row: VerdictRow) -> str:
    return f"- run {row.run}, conversation_id {row.conversation_id}"
