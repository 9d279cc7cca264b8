"""Each run's pass rate in each class."""

from typing import Any

from evalstrata.steps import classes


def model(dbt: Any, session: Any) -> Any:
    return classes.rates(dbt.ref("evalstrata__settings"), dbt.ref("evalstrata__run_verdicts"))
