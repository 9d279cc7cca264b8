"""What a slice's gates can see, and what its floor costs."""

from bisect import bisect_left
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from math import ceil, floor
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, bdtrc

from evalstrata.scoring.rates import bracket
from evalstrata.sets.eval_set import EvalSet, Verdicts
from evalstrata.sets.manifest import Slice

SLICE_LEVEL = 0.05
BROAD_LEVEL = 0.025
WANTED_POWER = 0.8
HEALTHIEST = 0.95
# The share of verdicts that come out afresh on each run. It flips about 9% of a typical set.
UNSTABLE = 0.27


class Power(NamedTuple):
    healthy_pass_rate: float
    floor_drop: float | None
    regression_drop: float | None
    false_block_rate: float | None


def sign_test(broke: int, fixed: int) -> float:
    """The one-sided exact p-value, which on paired verdicts is McNemar's."""
    return float(bdtrc(broke - 1, broke + fixed, 0.5)) if broke else 1


def floor_blocks(cases: int, min_pass_rate: float, rate: float) -> float:
    """The chance that the floor blocks a release whose true rate is `rate`."""
    return float(bdtr(ceil(Fraction(str(min_pass_rate)) * cases) - 1, cases, rate))


def regression_blocks(cases: int, healthy: float, rate: float) -> float:
    """The chance that the regression rule blocks a fall from `healthy` to `rate`."""
    fixed = UNSTABLE * (1 - healthy) * rate
    broke = fixed + healthy - rate
    if not broke:
        return 0
    flips = np.arange(cases + 1)
    chance_of_flips = np.diff(bdtr(flips, cases, fixed + broke), prepend=0)
    return float(chance_of_flips @ bdtrc(_most_tolerated(cases), flips, broke / (broke + fixed)))


@cache
def _most_tolerated(cases: int) -> list[int]:
    """For each number of flips, the most that may be breaks without a block."""
    tolerated = [0]
    for flips in range(1, cases + 1):
        one_more = tolerated[-1] + 1
        tolerated.append(one_more if sign_test(one_more, flips - one_more) > SLICE_LEVEL else one_more - 1)
    return tolerated


def gate_power(eval_set: EvalSet, drawn: Slice, baseline: Verdicts) -> Power:
    """A healthy release has the baseline's rate, or else the prior's, within the floor and 0.95."""
    stratum, cases = eval_set.plan.stratum(drawn.name), eval_set.counted(drawn)
    worst, best = bracket(eval_set, drawn, baseline)
    if labelled_share := 1 - (best - worst):
        seen = float(worst / labelled_share)
    else:
        seen = stratum.prior.passes / stratum.prior.cases if stratum.prior and stratum.prior.cases else 1
    least = stratum.min_pass_rate or 0
    return _power(len(cases), least, max(min(seen, HEALTHIEST), least))


@cache
def _power(cases: int, least: float, healthy: float) -> Power:
    has_floor = bool(cases and least)
    return Power(
        healthy_pass_rate=healthy,
        floor_drop=_smallest_drop(healthy, lambda rate: floor_blocks(cases, least, rate)) if has_floor else None,
        regression_drop=_smallest_drop(healthy, lambda rate: regression_blocks(cases, healthy, rate)),
        false_block_rate=floor_blocks(cases, least, healthy) if has_floor else None,
    )


def _smallest_drop(healthy: float, blocks: Callable[[float], float]) -> float | None:
    """In whole points. None where even a fall to zero would often pass."""
    drops = [points / 100 for points in range(floor(healthy * 100) + 1)]
    found = bisect_left(drops, WANTED_POWER, key=lambda drop: blocks(max(healthy - drop, 0)))
    return drops[found] if found < len(drops) else None
