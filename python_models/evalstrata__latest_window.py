"""Finds the latest whole days of the traffic, and whether drift needs them counted."""

from typing import Any

from evalstrata.steps import drift


def model(dbt: Any, session: Any) -> Any:
    settings = dbt.ref("evalstrata__settings")
    return drift.window(session, settings, dbt.ref("evalstrata__source"), dbt.ref("evalstrata__draw"))
