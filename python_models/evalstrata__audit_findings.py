"""Compares the traffic with the audited cases, and keeps a frozen set's findings in its folder."""

from typing import Any

from evalstrata.steps import audit


def model(dbt: Any, session: Any) -> Any:
    return audit.findings(
        session,
        settings=dbt.ref("evalstrata__settings"),
        source=dbt.ref("evalstrata__source"),
        audit_source=dbt.ref("evalstrata__audit_source"),
        counts=dbt.ref("evalstrata__audit_counts"),
        sets=dbt.ref("evalstrata__sets"),
    )
