"""The overlaps between filters that every set recorded."""

from typing import Any

from evalstrata.steps import set_tables


def model(dbt: Any, session: Any) -> Any:
    return set_tables.overlaps(dbt.ref("evalstrata__sets"))
