"""Accepts the judge's scores for the plan's set, stores them if it is frozen, and adds those stored before."""

from typing import Any

from duckdb import CatalogException

from evalstrata.steps import judge


def model(dbt: Any, session: Any) -> Any:
    try:
        scanned = judge.Scanned(
            daily_counts=dbt.ref("evalstrata__daily_counts"),
            pool=dbt.ref("evalstrata__pool"),
            scores=dbt.ref("evalstrata__judge_scores"),
            totals=dbt.ref("evalstrata__judge_totals"),
        )
    except CatalogException:  # scoring frozen sets needs no traffic
        scanned = None
    return judge.accept(session, dbt.ref("evalstrata__settings"), dbt.ref("evalstrata__sets"), scanned)
