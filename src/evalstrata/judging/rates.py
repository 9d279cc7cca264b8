"""The judge beside people, for a whole run and slice by slice."""

from collections import Counter
from dataclasses import dataclass
from math import fsum

from evalstrata.judging.estimator import ROUNDING, JudgedCell, assisted
from evalstrata.judging.scores import Scores
from evalstrata.scoring import intervals
from evalstrata.scoring.intervals import Tally
from evalstrata.sets.eval_set import EvalSet, Verdicts
from evalstrata.sets.manifest import Slice

JUDGE_PASSES_FROM = 0.5


@dataclass(frozen=True)
class AssistedRate:
    set_name: str
    run: str
    judge_pass_rate: float
    assisted_pass_rate: float | None = None
    assisted_pass_rate_low: float | None = None
    assisted_pass_rate_high: float | None = None
    label_worth: float | None = None


@dataclass(frozen=True)
class JudgeSlice:
    set_name: str
    run: str
    slice: str
    scored: int
    judge_pass_rate: float
    compared: int
    agreement: float | None
    agreed_passes: int
    false_passes: int
    agreed_fails: int
    false_fails: int


def assisted_rate(eval_set: EvalSet, run: str, verdicts: Verdicts, scores: Scores) -> AssistedRate:
    """Like every rate, the corrected one waits until each sampled case has a verdict, and here a score."""
    slices = [_judged_cells(eval_set, drawn, verdicts, scores) for drawn in _with_traffic(eval_set)]
    cells = [cell for own, _ in slices for cell in own]
    judge_rate = fsum(cell.share * cell.judge_rate for cell in cells)
    if not all(complete for _, complete in slices):
        return AssistedRate(eval_set.name, run, judge_rate)
    found = assisted(cells)
    alone = intervals.standard_error([_as_one_slice(own) for own, _ in slices]) ** 2
    worth = alone / found.variance if found.variance > ROUNDING else None
    return AssistedRate(eval_set.name, run, judge_rate, found.rate, found.low, found.high, worth)


def judge_slices(eval_set: EvalSet, run: str, verdicts: Verdicts, scores: Scores) -> list[JudgeSlice]:
    rows = []
    for drawn in _with_traffic(eval_set):
        cells, _ = _judged_cells(eval_set, drawn, verdicts, scores)
        seen: Counter[tuple[bool, bool]] = Counter()
        agreed = compared = 0.0
        for cell in cells:
            for (passed, score), count in cell.pairs.items():
                seen[passed, score >= JUDGE_PASSES_FROM] += int(count)
                agreed += cell.share * count / cell.cases * (passed == (score >= JUDGE_PASSES_FROM))
                compared += cell.share * count / cell.cases
        rows.append(
            JudgeSlice(
                set_name=eval_set.name,
                run=run,
                slice=drawn.name,
                scored=sum(scores.totals[drawn.name, cell.cell].scored for cell in drawn.sampled_cells),
                judge_pass_rate=fsum(cell.share * cell.judge_rate for cell in cells) / eval_set.shares[drawn.name],
                compared=seen.total(),
                agreement=agreed / compared if compared else None,
                agreed_passes=seen[True, True],
                false_passes=seen[False, True],
                agreed_fails=seen[False, False],
                false_fails=seen[True, False],
            )
        )
    return rows


def _with_traffic(eval_set: EvalSet) -> list[Slice]:
    return [drawn for drawn in eval_set.manifest.slices if eval_set.shares.get(drawn.name)]


def _judged_cells(eval_set: EvalSet, drawn: Slice, verdicts: Verdicts, scores: Scores) -> tuple[list[JudgedCell], bool]:
    """The slice's cells, and whether every case in them has both a verdict and a score."""
    cells, complete = [], True
    for cell, entries in eval_set.cells(drawn, verdicts):
        known = [entry.case_id for entry in entries if entry.case_id in verdicts and entry.case_id in scores.cases]
        complete &= 0 < len(known) == len(entries)
        scored, mean_score = scores.totals[drawn.name, cell.cell]
        pairs = Counter((verdicts[case_id], scores.cases[case_id]) for case_id in known)
        noise = max(1 / scored - 1 / cell.conversations, 0)
        cells.append(JudgedCell(cell.conversations / eval_set.traffic, pairs, mean_score, noise))
    return cells, complete


def _as_one_slice(cells: list[JudgedCell]) -> Tally:
    """What the same cases would have shown, drawn without cells."""
    cases = fsum(cell.cases for cell in cells)
    rate = intervals.weighted_rate([cell.tally for cell in cells])
    return Tally(fsum(cell.share for cell in cells), rate * cases, cases)
