"""Runs the staging macros without dbt, so that `init` measures exactly what the project will build."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

import duckdb
import jinja2

from evalstrata.dbt_package import ROOT
from evalstrata.errors import EvalstrataError


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _refuse(message: str) -> NoReturn:
    raise EvalstrataError(message)


@cache
def _environment() -> jinja2.Environment:
    macros = SimpleNamespace(text_literal=literal)
    environment = jinja2.Environment(extensions=["jinja2.ext.do"])
    environment.globals |= {"evalstrata": macros, "exceptions": SimpleNamespace(raise_compiler_error=_refuse)}
    for path in (ROOT / "macros/staging").glob("*.sql"):
        vars(macros).update(vars(environment.from_string(path.read_text(encoding="utf-8")).module))
    return environment


def render(model: str) -> str:
    return _environment().from_string(model).render()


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
