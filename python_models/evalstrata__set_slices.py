"""The slices of every set."""

from typing import Any

from evalstrata.steps import set_tables


def model(dbt: Any, session: Any) -> Any:
    return set_tables.slices(dbt.ref("evalstrata__sets"))
