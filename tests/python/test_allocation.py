from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from population import plan_of

from evalstrata.errors import EvalstrataError
from evalstrata.sampling.allocation import allocate
from evalstrata.sampling.neyman import Demand, least_minutes, optimum


# Optima found by exact brute force: share * sigma * severity, minutes, least, most.
@pytest.mark.parametrize(
    ("strata", "budget", "expected"),
    [
        ([(0.18, 6, 6, 1000), (0.12, 6, 6, 500), (0.045, 6, 6, 200), (0.1, 6, 6, 7)], 270, [19, 13, 6, 7]),
        ([(0.15, 5, 2, 100), (0.12, 6, 2, 100), (0.2, 8, 2, 100)], 62, [4, 3, 3]),
        (
            [(0.1375, 5, 8, 5000), (0.1125, 6, 8, 3000), (0.15, 8, 8, 900), (0.235, 7, 6, 9), (0.0675, 8, 15, 15)],
            380,
            [11, 9, 11, 9, 15],
        ),
    ],
)
def test_the_optimum_matches_reference_values(strata, budget, expected):
    demands = [Demand(size**2, Fraction(minutes), least, most) for size, minutes, least, most in strata]
    assert optimum(demands, Fraction(budget)) == expected


@st.composite
def problems(draw, most_strata, widest):
    minutes = st.sampled_from([Fraction(1), Fraction(2), Fraction(5, 2), Fraction(3), Fraction(7)])
    fields = st.tuples(st.floats(0.001, 1), minutes, st.integers(1, 4), st.integers(0, widest))
    rows = draw(st.lists(fields, min_size=1, max_size=most_strata))
    demands = [Demand(importance, cost, least, least + room) for importance, cost, least, room in rows]
    return demands, least_minutes(demands) + draw(st.integers(0, 8 * widest))


def objective(demands, counts):
    return sum(demand.importance / count for demand, count in zip(demands, counts, strict=True))


def spent(demands, counts):
    return sum(demand.minutes * count for demand, count in zip(demands, counts, strict=True))


@given(problems(most_strata=4, widest=6) | problems(most_strata=2, widest=60))
def test_no_allocation_within_the_budget_is_better(problem):
    demands, budget = problem
    counts = optimum(demands, budget)
    every = product(*(range(demand.least, demand.most + 1) for demand in demands))
    best = min(objective(demands, option) for option in every if spent(demands, option) <= budget)
    assert spent(demands, counts) <= budget
    assert all(demand.least <= count <= demand.most for demand, count in zip(demands, counts, strict=True))
    assert objective(demands, counts) == pytest.approx(best, rel=1e-12)


def targets(plan, **sizes):
    return {row.stratum: (row.computed_target, row.target) for row in allocate(plan, sizes)}


def test_a_pinned_stratum_shows_the_computed_count_beside_the_agreed_one():
    plan = plan_of([{"name": "rare", "target": 20}], budget_minutes=600)
    assert targets(plan, rare=100, other=9900) == {"rare": (8, 20), "other": (80, 80)}


def test_severity_and_a_prior_move_cases():
    severe = plan_of([{"name": "a", "severity": 3, "min_pass_rate": 0}], budget_minutes=600)
    assert targets(severe, a=500, other=500)["a"] == (75, 75)
    # 12/12 gives a sigma of 0.258 against 0.5.
    steady = plan_of([{"name": "a", "prior": {"passes": 12, "cases": 12}}], budget_minutes=600)
    assert targets(steady, a=500, other=500)["a"] == (34, 34)


def test_authored_and_edge_cases_spend_the_budget():
    strata = [{"name": "written", "authored": True, "min_pass_rate": 1}, {"name": "other", "edge_cases": 3}]
    assert targets(plan_of(strata, budget_minutes=180), written=7, other=1000) == {"other": (20, 20)}


def test_without_a_budget_other_gets_the_floor():
    assert targets(plan_of([{"name": "a", "target": 5}]), a=50, other=50)["other"] == (8, 8)


def test_an_impossible_budget_says_what_is_needed():
    with pytest.raises(EvalstrataError, match=r"budget_minutes is 100, .* need 168 minutes"):
        allocate(plan_of([{"name": "a", "target": 20}], budget_minutes=100), {"a": 50, "other": 50})
