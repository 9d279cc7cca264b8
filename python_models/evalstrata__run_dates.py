"""Each run's date, and its place in time."""

from typing import Any

from evalstrata.steps import run_dates


def model(dbt: Any, session: Any) -> Any:
    settings = dbt.ref("evalstrata__settings")
    return run_dates.dates(settings, dbt.ref("evalstrata__sets"), dbt.ref("evalstrata__run_verdicts"))
