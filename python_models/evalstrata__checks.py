"""Checks the user's columns, and that selection is blind to outcomes."""

from typing import Any

from evalstrata.steps import draw


def model(dbt: Any, session: Any) -> Any:
    return draw.check(session, dbt.ref("evalstrata__settings"), dbt.ref("evalstrata__source"))
