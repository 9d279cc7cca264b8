"""Each run against the plan's gates."""

from typing import Any

from evalstrata.steps import score


def model(dbt: Any, session: Any) -> Any:
    settings = dbt.ref("evalstrata__settings")
    return score.gates(settings, dbt.ref("evalstrata__sets"), dbt.ref("evalstrata__run_verdicts"))
