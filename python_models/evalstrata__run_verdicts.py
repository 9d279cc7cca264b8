"""Copies the verdicts model into the frozen sets, and settles each run's verdicts."""

from typing import Any

from evalstrata.steps import verdicts


def model(dbt: Any, session: Any) -> Any:
    return verdicts.settle(
        session,
        settings=dbt.ref("evalstrata__settings"),
        sets=dbt.ref("evalstrata__sets"),
        verdict_source=dbt.ref("evalstrata__verdict_source"),
    )
