"""Accepts a judge's scores only where they cover all traffic, or all of the sample that evalstrata chose."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import fsum
from typing import NamedTuple

from evalstrata.errors import EvalstrataError, examples
from evalstrata.judging.scores import Scores, Total
from evalstrata.sets.eval_set import EvalSet
from evalstrata.sets.manifest import Manifest

TOLERATED_CHANGE = 0.005


class ScoredCell(NamedTuple):
    """One run's scores in a cell of today's traffic. `pool` has each sample conversation's score, if any."""

    conversations: int
    scored: int
    score_sum: float
    pool: Mapping[str, float | None]


def is_same_traffic(manifest: Manifest, sizes: Mapping[tuple[str, int], int]) -> bool:
    """Whether today's strata and cells, with these sizes, are near enough to the set's to describe it."""
    split = {drawn.name for drawn in manifest.slices if drawn.cells}
    today: Counter[tuple[str, int]] = Counter()
    for (name, cell), size in sizes.items():
        today[name, cell if name in split else 0] += size
    drawn = Counter({(s.name, cell.cell): cell.conversations for s in manifest.slices for cell in s.sampled_cells})
    moved = (today - drawn).total() + (drawn - today).total()
    return today.keys() == (+drawn).keys() and moved <= TOLERATED_CHANGE * drawn.total()


def accepted_scores(eval_set: EvalSet, run: str, strata: Mapping[str, Mapping[int, ScoredCell]]) -> Scores:
    cells = [cell for by_cell in strata.values() for cell in by_cell.values()]
    if unscored := [key for cell in cells for key, score in cell.pool.items() if score is None]:
        raise EvalstrataError(
            f"The judge's scores for {run} are refused: they lack {len(unscored):,} conversations of "
            f"evalstrata__judge_sample, such as {examples(sorted(unscored))}, and a subset that was picked some "
            "other way would bias the rate. Score all of that table, with 0.5 where the judge fails."
        )
    totals: dict[tuple[str, int], Total] = {}
    for drawn in eval_set.manifest.slices:
        by_cell = strata.get(drawn.name, {})
        if drawn.cells:
            totals |= {(drawn.name, number): _total([cell]) for number, cell in by_cell.items()}
        elif by_cell:
            totals[drawn.name, 0] = _total(list(by_cell.values()))
    pool = {key: score for cell in cells for key, score in cell.pool.items() if score is not None}
    entries = [entry for drawn in eval_set.manifest.slices if drawn.name in strata for entry in drawn.order]
    return Scores(totals, {e.case_id: pool[e.conversation_id] for e in entries if e.conversation_id in pool})


def _total(cells: Sequence[ScoredCell]) -> Total:
    """Scores beyond the sample count only where they cover the whole cell."""
    sizes = [cell.conversations if cell.scored == cell.conversations else len(cell.pool) for cell in cells]
    sums = [c.score_sum if c.scored == c.conversations else fsum(s or 0 for s in c.pool.values()) for c in cells]
    weighted = fsum(cell.conversations * total / size for cell, total, size in zip(cells, sums, sizes, strict=True))
    return Total(sum(sizes), weighted / sum(cell.conversations for cell in cells))
