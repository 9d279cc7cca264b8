"""dbt commands on the user's project."""

from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from typing import Any, cast

import pyarrow as pa
import yaml
from dbt.adapters.factory import FACTORY
from dbt.cli.main import dbtRunner, dbtRunnerResult
from dbt.contracts.graph.manifest import Manifest

from evalstrata.errors import EvalstrataError
from evalstrata.project import Project
from evalstrata.warehouse.built import Built
from evalstrata.warehouse.python_models import local_python_models
from evalstrata.warehouse.sessions import open_session

GATE_TEST = "evalstrata__release_gate"


@dataclass(frozen=True)
class Dbt:
    """`options` are dbt's own, such as --target."""

    project: Project
    options: Sequence[str] = ()

    def build(self, *arguments: str, **variables: Any) -> bool:
        """Whether the release gate passed, if one was asked for. Any other failure is an error."""
        with local_python_models():
            outcome = self._invoke("build", *arguments, **variables)
        results = list(cast(Any, outcome.result))
        if not any(result.node.package_name == "evalstrata" for result in results):
            raise EvalstrataError("dbt built nothing of evalstrata. Run `evalstrata deps`.")
        failed = [result.node.name for result in results if result.status in ("error", "fail")]
        if not outcome.success and failed != [GATE_TEST]:
            raise EvalstrataError(f"dbt failed at {', '.join(failed)}. Its message above has the cause.")
        return outcome.success

    def read(self, models: Sequence[str], **variables: Any) -> dict[str, pa.Table]:
        """The package's tables as the last build left them."""
        with self.built(**variables) as built:
            return {name: built.relation(name).to_arrow_table() for name in models}

    @contextmanager
    def built(self, **variables: Any) -> Iterator[Built]:
        manifest = cast(Manifest, self._invoke("parse", "--quiet", **variables).result)
        adapter: Any = FACTORY.lookup_adapter(str(manifest.metadata.adapter_type))
        with self._in_project(), adapter.connection_named("evalstrata"):
            yield Built(manifest, open_session(adapter))

    def _invoke(self, *arguments: str, **variables: Any) -> dbtRunnerResult:
        all_vars = yaml.safe_dump({**self.project.vars, **variables, "evalstrata_local_python": True})
        with self._in_project():
            outcome = dbtRunner().invoke([*arguments, *self.options, "--project-dir", ".", "--vars", all_vars])
        if outcome.exception:
            raise EvalstrataError(f"dbt could not run: {outcome.exception}")
        return outcome

    @contextmanager
    def _in_project(self) -> Iterator[None]:
        # dbt looks for profiles.yml, and DuckDB for its file, in the working directory.
        with chdir(self.project.path):
            yield
