"""Compares how traffic and a set fall into cells."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction

import pyarrow as pa

from evalstrata.audit.detectors import BLANK, Detectors
from evalstrata.audit.findings import Cell, Findings, Marginal
from evalstrata.errors import EvalstrataError

LEAST_SHARE = Fraction(1, 200)
LEAST_EXAMPLES = 10
TIMES_RARER = 10
CHANCE_OF_MISSING = 0.05


def count_cells(cells: pa.ChunkedArray) -> dict[int, int]:
    return {row["values"]: row["counts"] for row in cells.value_counts().to_pylist()}


def compare(real_counts: Mapping[int, int], set_counts: Mapping[int, int], detectors: Detectors) -> Findings:
    real, cases = Counter(real_counts), Counter(set_counts)
    blank_messages, blank_cases = real.pop(BLANK, 0), cases.pop(BLANK, 0)
    real_total, set_total = real.total(), cases.total()
    if not (real_total and set_total):
        side = "cases" if real_total else "real messages"
        raise EvalstrataError(f"None of the {side} has any text, so there is nothing to audit. Fill the column `text`.")
    threshold = max(LEAST_SHARE, Fraction(LEAST_EXAMPLES, real_total))
    # Below this share, a random sample of the set's size has no case in the cell more than one time in twenty.
    set_threshold = 1 - CHANCE_OF_MISSING ** (1 / set_total)

    def compared(cell: int) -> Cell:
        real_share, set_share = Fraction(real[cell], real_total), Fraction(cases[cell], set_total)
        flagged = real_share >= threshold and set_share * TIMES_RARER < real_share
        return Cell(
            cell=detectors.label(cell),
            real_count=real[cell],
            real_share=float(real_share),
            set_count=cases[cell],
            set_share=float(set_share),
            flagged=flagged,
            set_too_small=real_share < set_threshold,
            disposition="undecided" if flagged else None,
        )

    def marginal(name: str) -> Marginal:
        if name in detectors.off:
            return Marginal(detector=name, lacks=detectors.off[name])
        bit = detectors.cell([name])
        in_real, in_set = (sum(count for cell, count in side.items() if cell & bit) for side in (real, cases))
        return Marginal(detector=name, real_share=in_real / real_total, set_share=in_set / set_total)

    cells = tuple(map(compared, sorted(real.keys() | cases.keys(), key=lambda cell: (-real[cell], cell))))
    return Findings(
        real_messages=real_total,
        set_cases=set_total,
        blank_messages=blank_messages,
        blank_cases=blank_cases,
        threshold=min(float(threshold), 1.0),
        set_threshold=round(set_threshold, 6),
        uncovered_share=sum(cell.real_count for cell in cells if cell.flagged) / real_total,
        marginals=tuple(map(marginal, detectors.names)),
        cells=cells,
    )
