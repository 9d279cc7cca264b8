"""Runs the staging macros without dbt, so that `init` measures exactly what the project will build."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from evalstrata.dbt_package import ROOT
from evalstrata.errors import EvalstrataError
from evalstrata.plain_jinja import environment


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def render(model: str) -> str:
    return environment(ROOT / "macros/staging").from_string(model).render()


@dataclass(frozen=True)
class Workbench:
    connection: duckdb.DuckDBPyConnection

    @classmethod
    def open(cls, scratch: Path) -> "Workbench":
        """On disk, so that an export larger than memory still fits."""
        connection = duckdb.connect(scratch / "workbench.duckdb")
        connection.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
        return cls(connection)

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        try:
            return self.connection.execute(sql).fetchall()
        except duckdb.Error as error:
            raise EvalstrataError(f"The export could not be read. {str(error).splitlines()[0]}.") from None

    def row(self, sql: str) -> tuple[Any, ...]:
        return self.rows(sql)[0]

    def value(self, sql: str) -> Any:
        return self.row(sql)[0]

    def columns(self, relation: str) -> dict[str, str]:
        """Each name with its type."""
        return {name: kind for name, kind, *_ in self.rows(f"describe from {relation}")}
