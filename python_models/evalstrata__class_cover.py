"""Counts the labelled real cases that could stand in for each class."""

from typing import Any

from evalstrata.steps import classes


def model(dbt: Any, session: Any) -> Any:
    return classes.cover(
        dbt.ref("evalstrata__settings"), dbt.ref("evalstrata__sets"), dbt.ref("evalstrata__run_verdicts")
    )
