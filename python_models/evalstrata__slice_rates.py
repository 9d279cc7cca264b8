"""Each run's pass rate in each slice."""

from typing import Any

from evalstrata.steps import score


def model(dbt: Any, session: Any) -> Any:
    return score.slices(dbt.ref("evalstrata__sets"), dbt.ref("evalstrata__run_verdicts"))
