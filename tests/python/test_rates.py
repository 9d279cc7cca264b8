from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from population import draw, numbered, plan_of
from scipy.stats import binomtest

from evalstrata.scoring import intervals
from evalstrata.scoring.intervals import Tally
from evalstrata.scoring.rates import run_rate, slice_rates

SIZES = [124_000, 48_000, 56_000, 16_000, 36_000, 28_000, 12_000, 24_000, 20_000, 16_000, 12_000, 8_000, 1_200]
CASES = [12, 12, 10, 12, 10, 8, 10, 8, 12, 10, 10, 10, 15]
PASSES = [12, 9, 10, 7, 8, 8, 6, 7, 6, 7, 8, 5, 4]


def tallies(sizes, passes, cases):
    return [Tally(size / sum(sizes), x, n) for size, x, n in zip(sizes, passes, cases, strict=True)]


# Estimates and standard errors are from R's survey 4.1.1; the second design is its `apistrat` data.
@pytest.mark.parametrize(
    ("design", "estimate", "error", "interval"),
    [
        (tallies(SIZES, PASSES, CASES), 0.861050182784978, 0.0249540495607075, (0.77694442, 0.90625338)),
        (
            tallies([4421, 755, 1018], [91, 26, 35], [100, 50, 50]),
            0.827948014207297,
            0.0247568028428658,
            (0.77027182, 0.87384658),
        ),
        (tallies(SIZES, CASES, CASES), 1, 0, (0.92856917, 1)),
        (tallies(SIZES, [0] * 13, CASES), 0, 0, (0, 0.07143083)),
    ],
)
def test_estimates_match_reference_values(design, estimate, error, interval):
    assert intervals.weighted_rate(design) == pytest.approx(estimate, abs=1e-12)
    assert intervals.standard_error(design) == pytest.approx(error, abs=1e-12)
    assert intervals.padded_beta(design) == pytest.approx(interval, abs=1e-8)


def test_effective_cases_are_kishs():
    assert intervals.effective_cases(tallies(SIZES, PASSES, CASES)) == pytest.approx(73.0946516409821)


@given(st.integers(1, 300).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))))
def test_one_slice_gives_clopper_pearson(counts):
    assert intervals.padded_beta([Tally(1, *counts)]) == pytest.approx(binomtest(*counts).proportion_ci(), abs=1e-9)


@given(
    st.lists(
        st.tuples(st.integers(1, 10**9), st.integers(0, 9), st.integers(0, 9)).filter(lambda r: sum(r[1:])), min_size=1
    )
)
def test_the_interval_holds_the_estimate_and_is_never_a_point(rows):
    design = tallies([r[0] for r in rows], [r[1] for r in rows], [r[1] + r[2] for r in rows])
    low, high = intervals.padded_beta(design)
    assert 0 <= low <= intervals.weighted_rate(design) <= high <= 1
    assert low < high


@pytest.mark.parametrize("rate", [0.2, 0.5, 0.9])
def test_slices_of_one_case_keep_their_coverage(rate):
    verdicts = np.random.default_rng(0).random((1000, 30)) < rate
    bounds = [intervals.padded_beta([Tally(1 / 30, int(x), 1) for x in row]) for row in verdicts]
    assert np.mean([low <= rate <= high for low, high in bounds]) >= 0.94


def test_a_small_slice_of_much_traffic_outweighs_a_large_one_of_little():
    design = [Tally(0.9, 5, 10), Tally(0.1, 90, 100)]
    assert intervals.weighted_rate(design) == pytest.approx(0.54)
    assert intervals.standard_error(design) == pytest.approx(0.15, abs=0.001)


TWO_SLICES = draw(
    plan_of([{"name": "rare", "target": 4}, {"name": "other", "target": 6}]),
    numbered("rare", 10) + numbered("other", 90),
)


@given(st.lists(st.sampled_from([True, False, None]), min_size=10, max_size=10))
def test_a_missing_verdict_is_no_pass_and_stays_in_the_denominator(results):
    cases = TWO_SLICES.cases()
    verdicts = {case.case_id: result for case, result in zip(cases, results, strict=True) if result is not None}
    rates = slice_rates(TWO_SLICES, "v1", verdicts)
    overall = run_rate(rates)

    def weighted(counted):
        return sum(case.weight for case, result in zip(cases, results, strict=True) if result in counted) / 100

    assert [(rate.cases, rate.too_few) for rate in rates] == [(4, True), (6, False)]
    assert (rates[0].pass_rate is None) == (None in results[:4])
    assert (overall.worst_case, overall.best_case) == pytest.approx((weighted([True]), weighted([True, None])))
    assert overall.weighted_pass_rate == (None if None in results else pytest.approx(weighted([True])))
    assert (overall.pass_rate_low is None) == (None in results)


def test_traffic_whose_cases_are_all_erased_leaves_the_rate_unknown():
    erased = replace(TWO_SLICES, erased=frozenset(entry.case_id for entry in TWO_SLICES.manifest.slices[0].order))
    overall = run_rate(slice_rates(erased, "v1", {case.case_id: True for case in erased.cases()}))
    assert (overall.weighted_pass_rate, overall.worst_case, overall.best_case) == (None, pytest.approx(0.9), 1)
