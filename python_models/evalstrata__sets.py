"""Gathers every frozen set, and the current draft."""

from typing import Any

from duckdb import CatalogException

from evalstrata.steps import sets


def model(dbt: Any, session: Any) -> Any:
    dbt.ref("evalstrata__plan")
    try:
        drawn = dbt.ref("evalstrata__draw")
    except CatalogException:  # scoring frozen sets needs no draw
        drawn = None
    return sets.gather(dbt.ref("evalstrata__settings"), drawn)
