"""All that a section of the report may read."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from evalstrata.audit.findings import Findings
from evalstrata.sets.eval_set import EvalSet, Verdicts

Row = Mapping[str, Any]


@dataclass(frozen=True)
class ReportInputs:
    """`marts` are named without their prefix. `read_texts` is there only if the user asked for text."""

    eval_set: EvalSet
    marts: Mapping[str, Sequence[Row]]
    verdicts: Mapping[str, Verdicts]
    findings: Findings | None = None
    asked_run: str | None = None
    read_texts: Callable[[Collection[str]], Mapping[str, str]] | None = None

    def rows(self, mart: str, **equal: object) -> list[Row]:
        """This set's rows, in the order of runs and then of slices."""
        wanted = {"set_name": self.eval_set.name, **equal}
        found = [row for row in self.marts[mart] if all(row[key] == value for key, value in wanted.items())]
        return sorted(found, key=lambda row: (row.get("run_order", 0), row.get("slice_order", 0)))

    @property
    def run(self) -> str | None:
        runs = [row["run"] for row in self.rows("run_metrics")]
        return self.asked_run or (runs[-1] if runs else None)

    @property
    def baseline(self) -> str | None:
        named = self.eval_set.plan.baseline
        return named if named in self.verdicts and named != self.run else None

    def texts(self, conversation_ids: Collection[str]) -> Mapping[str, str]:
        """By conversation id, and empty strings unless text was asked for."""
        if not (self.read_texts and conversation_ids):
            return dict.fromkeys(conversation_ids, "")
        found = self.read_texts(conversation_ids)
        return {key: found.get(key) or "(no text is available)" for key in conversation_ids}
