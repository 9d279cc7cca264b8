"""How many cases each stratum gets under a plan."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import fsum, sqrt
from typing import NamedTuple

from evalstrata.errors import EvalstrataError
from evalstrata.plan.schema import Plan, Prior, Stratum
from evalstrata.sampling.neyman import Demand, least_minutes, optimum
from evalstrata.sets.manifest import Cell

FEWEST_IN_CELL = 2


class Allocation(NamedTuple):
    stratum: str
    computed_target: int | None
    target: int


def allocate(
    plan: Plan, sizes: Mapping[str, int], kept: Mapping[str, int] = {}, cells: Mapping[str, Mapping[int, int]] = {}
) -> list[Allocation]:
    """`sizes` counts each stratum's conversations, or its authored cases.

    `kept` has the targets of an earlier set, which an amendment does not go below.
    `cells` has the sizes of each stratum's judge cells.
    """
    traffic = sum(sizes.get(stratum.name, 0) for stratum in plan.sampled) or 1
    free, agreed = [], []
    for stratum in plan.sampled:
        size = sizes.get(stratum.name, 0)
        importance = (size / traffic * stratum.severity) ** 2 * _stratum_variance(
            plan, stratum, cells.get(stratum.name, {})
        )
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


def split_target(plan: Plan, target: int, sizes: Mapping[int, int], kept: Sequence[Cell] = ()) -> list[Cell]:
    """Shares a slice's cases among its judge cells, as among small strata. Empty if they cannot all have two."""
    least = {cell: min(FEWEST_IN_CELL, size) for cell, size in sorted(sizes.items()) if size}
    if len(least) < 2 or sum(least.values()) > target:
        return []
    keeping = least | {c.cell: min(max(c.target, least[c.cell]), sizes[c.cell]) for c in kept if c.cell in least}
    demands = [
        Demand(sizes[cell] ** 2 * _cell_variance(plan, cell), Fraction(1), count, sizes[cell])
        for cell, count in (keeping if sum(keeping.values()) <= target else least).items()
    ]
    counts = optimum(demands, Fraction(target))
    return [Cell(cell=cell, conversations=sizes[cell], target=n) for cell, n in zip(least, counts, strict=True)]


def _variance(prior: Prior | None) -> float:
    rate = (prior.passes + 1) / (prior.cases + 2) if prior else 0.5
    return rate * (1 - rate)


def _cell_variance(plan: Plan, cell: int) -> float:
    return _variance(
        plan.judge_cells.priors[cell - 1] if plan.judge_cells and plan.judge_cells.priors and cell else None
    )


def _stratum_variance(plan: Plan, stratum: Stratum, cells: Mapping[int, int]) -> float:
    if not (plan.judge_cells and plan.judge_cells.priors and cells):
        return _variance(stratum.prior)
    # Split at its best, a stratum varies like the mean of its cells' sigmas.
    return (fsum(size * sqrt(_cell_variance(plan, cell)) for cell, size in cells.items()) / sum(cells.values())) ** 2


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
