"""Checks the rows, and shares the budget among the strata."""

from typing import Any

from evalstrata.steps import draw


def model(dbt: Any, session: Any) -> Any:
    return draw.allocation(
        session,
        settings=dbt.ref("evalstrata__settings"),
        source=dbt.ref("evalstrata__source"),
        daily_counts=dbt.ref("evalstrata__daily_counts"),
        row_checks=dbt.ref("evalstrata__row_checks"),
    )
