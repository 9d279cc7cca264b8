"""Sets and runs in the order of time."""

import re
from collections.abc import Iterable, Mapping
from datetime import date

from evalstrata.sets.eval_set import EvalSet


def sets_in_order(eval_sets: Iterable[EvalSet]) -> list[EvalSet]:
    """By window, an amendment after the set that it amends."""
    by_name = {each.name: each for each in eval_sets}

    def generation(eval_set: EvalSet) -> int:
        line = [eval_set.name]
        while (earlier := by_name[line[-1]].plan.amends) in by_name and earlier not in line:
            line.append(earlier)
        return len(line)

    return sorted(
        by_name.values(),
        key=lambda each: (each.plan.window.end, generation(each), each.manifest.measured_on, _naturally(each.name)),
    )


def runs_in_order(dates: Mapping[str, date | None]) -> list[str]:
    return sorted(dates, key=lambda run: (dates[run] or date.max, _naturally(run), run))


def _naturally(name: str) -> list[str | int]:
    """v2 comes before v10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]+)", name))]
