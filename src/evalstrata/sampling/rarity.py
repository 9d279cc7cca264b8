"""How a slice's sampling compares with a uniform draw."""

from math import prod


def one_in(conversations: int, cases: int) -> str:
    step = conversations / cases
    return f"1 in {step:,.0f}" if step >= 10 else f"1 in {round(step, 1):g}"


def uniform_miss_chance(conversations: int, traffic: int, draws: int) -> float:
    """The chance that a uniform draw without replacement holds none of a stratum."""
    return prod(max(traffic - conversations - taken, 0) / (traffic - taken) for taken in range(draws))
