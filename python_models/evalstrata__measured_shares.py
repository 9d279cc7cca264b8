"""Every measurement of each set's shares. A new one goes into the set's folder when it is due."""

from typing import Any

from duckdb import CatalogException

from evalstrata.steps import drift


def model(dbt: Any, session: Any) -> Any:
    try:
        latest = dbt.ref("evalstrata__latest_counts")
    except CatalogException:  # the recorded measurements need no traffic
        latest = None
    return drift.shares(dbt.ref("evalstrata__settings"), dbt.ref("evalstrata__sets"), latest)
