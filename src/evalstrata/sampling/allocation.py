"""How many cases each stratum gets under a plan."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from evalstrata.errors import EvalstrataError
from evalstrata.plan.schema import Plan, Stratum
from evalstrata.sampling.neyman import Demand, least_minutes, optimum


class Allocation(NamedTuple):
    stratum: str
    computed_target: int | None
    target: int


def allocate(plan: Plan, sizes: Mapping[str, int], kept: Mapping[str, int] = {}) -> list[Allocation]:
    """`sizes` counts each stratum's conversations, or its authored cases.

    `kept` has the targets of an earlier set, which an amendment does not go below.
    """
    traffic = sum(sizes.get(stratum.name, 0) for stratum in plan.sampled) or 1
    free, agreed = [], []
    for stratum in plan.sampled:
        size = sizes.get(stratum.name, 0)
        importance = (size / traffic * stratum.severity) ** 2 * _variance(stratum)
        demand = Demand(importance, _minutes(plan, stratum), min(plan.floor, size), size)
        least = min(stratum.target or max(plan.floor, kept.get(stratum.name, 0)), size)
        free.append(demand)
        agreed.append(demand._replace(least=least, most=least if stratum.target else size))

    budget = _budget_for_sampling(plan, sizes, least_minutes(agreed))
    counts = optimum(agreed, budget)
    unpinned: Sequence[int | None] = [None] * len(free)
    if least_minutes(free) <= budget:
        unpinned = optimum(free, budget)
    return [
        Allocation(stratum.name, computed if stratum.target else count, stratum.target or count)
        for stratum, computed, count in zip(plan.sampled, unpinned, counts, strict=True)
    ]


def _variance(stratum: Stratum) -> float:
    rate = (stratum.prior.passes + 1) / (stratum.prior.cases + 2) if stratum.prior else 0.5
    return rate * (1 - rate)


def _minutes(plan: Plan, stratum: Stratum) -> Fraction:
    return Fraction(str(plan.minutes(stratum)))


def _budget_for_sampling(plan: Plan, sizes: Mapping[str, int], needed: Fraction) -> Fraction:
    if plan.budget_minutes is None:
        return needed
    unweighted = sum(
        _minutes(plan, stratum) * _unweighted_cases(plan, stratum, sizes.get(stratum.name, 0))
        for stratum in plan.strata
    )
    budget = Fraction(str(plan.budget_minutes))
    if budget < needed + unweighted:
        earlier = f", with the cases kept from {plan.amends}," if plan.amends else ""
        raise EvalstrataError(
            f"budget_minutes is {plan.budget_minutes:g}, but the floors, pinned targets, authored cases "
            f"and edge cases{earlier} need {float(needed + unweighted):g} minutes. "
            "Raise budget_minutes, or lower `floor` or the targets."
        )
    return budget - unweighted


def _unweighted_cases(plan: Plan, stratum: Stratum, size: int) -> int:
    if stratum.authored:
        return size
    return min(stratum.edge_cases, max(size - (stratum.target or plan.floor), 0))
