"""The judge beside people in each slice."""

from typing import Any

from evalstrata.steps import judge


def model(dbt: Any, session: Any) -> Any:
    scores = dbt.ref("evalstrata__accepted_scores")
    return judge.slices(dbt.ref("evalstrata__sets"), dbt.ref("evalstrata__run_verdicts"), scores)
