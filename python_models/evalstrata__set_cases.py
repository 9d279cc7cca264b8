"""The cases of every set."""

from typing import Any

from evalstrata.steps import set_tables


def model(dbt: Any, session: Any) -> Any:
    return set_tables.cases(dbt.ref("evalstrata__settings"), dbt.ref("evalstrata__sets"))
