"""Each run's weighted pass rate under the latest shares."""

from typing import Any

from evalstrata.steps import drift


def model(dbt: Any, session: Any) -> Any:
    shares = dbt.ref("evalstrata__measured_shares")
    return drift.runs(dbt.ref("evalstrata__sets"), shares, dbt.ref("evalstrata__slice_rates"))
