"""Draws the plan's set, freezes it if asked, or compares a frozen set with today's draw."""

from typing import Any

from evalstrata.steps import draw


def model(dbt: Any, session: Any) -> Any:
    return draw.draw(
        session,
        settings=dbt.ref("evalstrata__settings"),
        source=dbt.ref("evalstrata__source"),
        daily_counts=dbt.ref("evalstrata__daily_counts"),
        row_checks=dbt.ref("evalstrata__row_checks"),
        overlaps=dbt.ref("evalstrata__filter_overlaps"),
        pool=dbt.ref("evalstrata__pool"),
        allocations=dbt.ref("evalstrata__allocation"),
    )
