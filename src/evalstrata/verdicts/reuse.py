"""A person's vote belongs to an answer, so it counts in every run that gave that answer."""

from collections.abc import Mapping, Sequence

from evalstrata.verdicts.votes import Vote


def with_reused(votes: Mapping[str, Sequence[Vote]], hashes: Mapping[str, Mapping[str, str]]) -> dict[str, list[Vote]]:
    """Each run's votes, with those that people cast on the same answers in other runs. Both arguments are by run.

    A grader's vote in the run itself stands. Of their others the latest counts, and within a day a fail.
    """
    cast = [vote for each in votes.values() for vote in each if vote.source == "person" and vote.answer_hash]
    on_answer: dict[tuple[str, str], dict[str, Vote]] = {}
    for vote in sorted(cast, key=lambda vote: (vote.recorded_on, not vote.passed)):
        on_answer.setdefault((vote.case_id, vote.answer_hash), {})[vote.grader] = vote

    completed = {}
    for run, stored in votes.items():
        by_grader = {(vote.case_id, vote.grader): vote for vote in stored}
        for answer in hashes[run].items():
            for vote in on_answer.get(answer, {}).values():
                key = vote.case_id, vote.grader
                if key not in by_grader or by_grader[key].source == "reused":
                    by_grader[key] = vote._replace(source="reused")
        completed[run] = sorted(by_grader.values())
    return completed
