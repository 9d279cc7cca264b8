"""The exact integer optimum of Neyman's objective."""

from collections.abc import Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Demand(NamedTuple):
    """One stratum's term `importance / n`, where importance is (share * sigma * severity) squared."""

    importance: float
    minutes: Fraction
    least: int
    most: int


def least_minutes(demands: Sequence[Demand]) -> Fraction:
    return sum((demand.minutes * demand.least for demand in demands), Fraction())


def optimum(demands: Sequence[Demand], budget: Fraction) -> list[int]:
    """The counts that minimise the sum of the terms. The budget must cover `least_minutes`.

    Each further case is an item whose gain is the fall in its stratum's term. Gains shrink
    within a stratum, so the best choice of items is a plain knapsack.
    """
    scale = lcm(*(demand.minutes.denominator for demand in demands))
    unit = Fraction(gcd(*(int(demand.minutes * scale) for demand in demands)), scale)
    spare = int((budget - least_minutes(demands)) / unit)
    costs = np.array([int(demand.minutes / unit) for demand in demands])
    counts = [
        np.arange(demand.least, min(demand.most, demand.least + spare // cost), dtype=np.float64)
        for demand, cost in zip(demands, costs, strict=True)
    ]
    owners = np.repeat(np.arange(len(demands)), [len(steps) for steps in counts])
    gains = np.concatenate([d.importance / (n * (n + 1)) for d, n in zip(demands, counts, strict=True)])
    bought = np.bincount(owners[_best_items(gains, costs[owners], spare)], minlength=len(demands))
    return [demand.least + int(extra) for demand, extra in zip(demands, bought, strict=True)]


def _best_items(gains: NDArray[np.float64], costs: NDArray[np.int64], capacity: int) -> list[int]:
    """An optimum differs from the greedy choice by at most twice the largest cost in items.

    So only the items of each cost that lie near the greedy cut need the exact search.
    """
    by_value = np.argsort(-gains / costs, kind="stable")
    greedy = np.cumsum(costs[by_value]) <= capacity
    reach = 2 * int(costs.max(initial=0))
    certain: list[int] = []
    open_items: list[int] = []
    for cost in np.unique(costs):
        same_cost = costs[by_value] == cost
        certain += by_value[same_cost & greedy][:-reach].tolist()
        open_items += by_value[same_cost & greedy][-reach:].tolist()
        open_items += by_value[same_cost & ~greedy][:reach].tolist()
    room = min(capacity - int(costs[certain].sum()), int(costs[open_items].sum()))
    return certain + [open_items[i] for i in _knapsack(gains[open_items], costs[open_items], room)]


def _knapsack(gains: NDArray[np.float64], costs: NDArray[np.int64], capacity: int) -> list[int]:
    # Ties go to the fuller choice, so that a gain too small to register still uses spare minutes.
    best = np.zeros(capacity + 1)
    taken = np.zeros((len(gains), capacity + 1), dtype=bool)
    for item, (gain, cost) in enumerate(zip(gains, costs, strict=True)):
        with_item = best[:-cost] + gain
        taken[item, cost:] = with_item >= best[cost:]
        best[cost:] = np.maximum(best[cost:], with_item)
    chosen = []
    for item in reversed(range(len(gains))):
        if taken[item, capacity]:
            chosen.append(item)
            capacity -= costs[item]
    return chosen
