"""Clusters the sample of troubled conversations by the words that set them apart."""

from typing import Any

from evalstrata.steps import discovery


def model(dbt: Any, session: Any) -> Any:
    return discovery.clusters(
        session,
        settings=dbt.ref("evalstrata__settings"),
        source=dbt.ref("evalstrata__source"),
        window=dbt.ref("evalstrata__latest_window"),
        sample=dbt.ref("evalstrata__discovery_sample"),
    )
