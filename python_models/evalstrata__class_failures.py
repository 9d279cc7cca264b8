"""Checks the stored synthetic cases against today's corpus."""

from typing import Any

from evalstrata.steps import classes


def model(dbt: Any, session: Any) -> Any:
    dbt.ref("evalstrata__plan")
    return classes.failures(dbt.ref("evalstrata__settings"), dbt.ref("evalstrata__chunks"))
