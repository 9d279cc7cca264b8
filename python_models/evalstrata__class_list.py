"""The stored synthetic cases."""

from typing import Any

from evalstrata.steps import classes


def model(dbt: Any, session: Any) -> Any:
    dbt.ref("evalstrata__sets")
    return classes.cases(dbt.ref("evalstrata__settings"))
