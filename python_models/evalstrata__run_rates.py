"""Each run's weighted pass rate."""

from typing import Any

from evalstrata.steps import score


def model(dbt: Any, session: Any) -> Any:
    return score.runs(dbt.ref("evalstrata__slice_rates"))
