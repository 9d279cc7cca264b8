"""How far graders agree on the cases that several of them judged."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from evalstrata.verdicts.votes import Vote


class Agreement(NamedTuple):
    """`alpha` is Krippendorff's, which allows any number of graders per case. It is None if all votes are alike."""

    cases: int
    disputed: list[str]
    alpha: float | None


def agreement(votes: Iterable[Vote]) -> Agreement:
    """Rulings are left out, since an adjudicator is no independent grader."""
    by_case = defaultdict(list)
    for vote in votes:
        if not vote.adjudicates:
            by_case[vote.case_id].append(vote.passed)
    counts = {key: (sum(cast), len(cast) - sum(cast)) for key, cast in by_case.items() if len(cast) > 1}
    all_passes, all_fails = (sum(count[side] for count in counts.values()) for side in (0, 1))
    observed = sum(passes * fails / (passes + fails - 1) for passes, fails in counts.values())
    by_chance = all_passes * all_fails / (all_passes + all_fails - 1)
    return Agreement(
        cases=len(counts),
        disputed=sorted(key for key, count in counts.items() if all(count)),
        alpha=1 - observed / by_chance if by_chance else None,
    )
