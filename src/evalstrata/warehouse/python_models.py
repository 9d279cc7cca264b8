"""Runs the package's Python models here, against a warehouse that cannot run them itself."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import ModuleType
from typing import Any
from unittest.mock import patch

from dbt.adapters.base.impl import BaseAdapter
from dbt.adapters.contracts.connection import AdapterResponse
from dbt_common.exceptions import DbtRuntimeError
from duckdb import CatalogException

from evalstrata.errors import EvalstrataError
from evalstrata.steps.bridge import Stopped
from evalstrata.warehouse.sessions import Query, open_session


@contextmanager
def local_python_models() -> Iterator[None]:
    """dbt has no setting for where Python models run. dbt-duckdb overrides this method, and is left alone."""
    submit = BaseAdapter.submit_python_job

    def route(adapter: BaseAdapter, model: Mapping[str, Any], code: str) -> AdapterResponse:
        run = _run_here if model["package_name"] == "evalstrata" else submit
        response: AdapterResponse = run(adapter, dict(model), code)
        return response

    with patch.object(BaseAdapter, "submit_python_job", route):
        yield


def _run_here(adapter: BaseAdapter, model: dict[str, Any], code: str) -> AdapterResponse:
    module = ModuleType(model["name"])
    exec(compile(code.lstrip(), model["original_file_path"], "exec"), module.__dict__)
    try:
        session = open_session(adapter)

        def load(relation: str) -> Query:
            if not session.has_table(relation):
                raise CatalogException(f"{relation} has not been built. Run `evalstrata build`.")
            return session.sql(f"select * from {relation}")

        table = module.model(module.dbtObj(load), session)
        session.replace_table(model["relation_name"], table)
    except (Stopped, EvalstrataError, CatalogException) as error:
        raise DbtRuntimeError(str(error)) from None
    return AdapterResponse(_message=f"OK {table.num_rows}")
