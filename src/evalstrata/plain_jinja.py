"""Renders some of the package's macros without dbt, so that commands share their SQL with the models."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

import jinja2

from evalstrata.errors import EvalstrataError


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def _refuse(message: str) -> NoReturn:
    raise EvalstrataError(message)


@cache
def environment(
    folder: Path, engine: str = "duckdb", text_literal: Callable[[str], str] = literal
) -> jinja2.Environment:
    """Its global `evalstrata` has the folder's macros, as in dbt."""
    macros = SimpleNamespace(text_literal=text_literal)

    def dispatch(name: str, package: str) -> Any:
        return getattr(macros, f"{engine}__{name}", None) or getattr(macros, f"default__{name}")

    loaded = jinja2.Environment(extensions=["jinja2.ext.do"])
    loaded.globals |= {
        "evalstrata": macros,
        "adapter": SimpleNamespace(dispatch=dispatch),
        "exceptions": SimpleNamespace(raise_compiler_error=_refuse),
    }
    for path in folder.glob("*.sql"):
        vars(macros).update(vars(loaded.from_string(path.read_text(encoding="utf-8")).module))
    return loaded
