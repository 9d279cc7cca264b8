"""The conversations and strata, as `evalstrata__source` describes them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from textwrap import dedent
from typing import Any

import pyarrow as pa
from pydantic import BaseModel

from evalstrata.checks.blindness import Lineage, Model
from evalstrata.errors import EvalstrataError, examples
from evalstrata.plan.schema import Plan, Stratum
from evalstrata.sets import content
from evalstrata.sets.manifest import Manifest
from evalstrata.steps.bridge import Relation, Session, rows_of
from evalstrata.steps.settings import Settings, read_settings
from evalstrata.steps.user_model import Node, UserModel, started_between

MOST_AUTHORED = 20_000


class Description(BaseModel):
    named: dict[str, str]
    nodes: list[Node]
    filters: dict[str, str | None]
    code: dict[str, str]
    use_utc: str
    in_window: str
    pool_size: int


@dataclass(frozen=True)
class Source:
    session: Session
    settings: Settings
    description: Description

    @property
    def plan(self) -> Plan:
        return self.settings.plan

    @cached_property
    def conversations(self) -> UserModel:
        return self.model(self.plan.conversations)

    def model(self, name: str) -> UserModel:
        node = next(node for node in self.description.nodes if node.unique_id == self.description.named[name])
        return UserModel(self.session, self.settings, node)

    @property
    def strata_sql(self) -> dict[str, str]:
        """A filter as it was run, and a full query as it was written, which is the same on every target."""
        filters = self.description.filters
        return {name: dedent(filters[name] or code).strip() for name, code in self.description.code.items()}

    @cached_property
    def authored_rows(self) -> dict[str, pa.Table]:
        return {stratum.name: self._authored_rows(stratum) for stratum in self.plan.authored}

    @property
    def authored_ids(self) -> dict[str, list[str]]:
        return {name: rows["conversation_id"].to_pylist() for name, rows in self.authored_rows.items()}

    def case_rows(self, manifest: Manifest, case_ids: Collection[str]) -> list[pa.Table]:
        """Today's whole rows for these entries of a set, a table per model."""
        authored = {stratum.name for stratum in manifest.plan.authored}
        sampled = [e for drawn in manifest.slices if drawn.name not in authored for e in drawn.entries]
        wanted = self.conversations.has_id_among(e.conversation_id for e in sampled if e.case_id in case_ids)
        in_window = started_between(manifest.plan.window.start, manifest.plan.window.end)
        parts = [content.with_case_ids(self.conversations.rows(f"{wanted} and {in_window}"), authored=False)]
        parts += [content.with_case_ids(rows, authored=True) for rows in self.authored_rows.values()]
        return [content.only(rows, case_ids) for rows in parts]

    def edge_contents(self, conversation_ids: Sequence[str]) -> dict[str, Any]:
        model = self.conversations
        column = "embedding" if "embedding" in model.columns else "text"
        rows = model.rows(f"{model.has_id_among(conversation_ids)} and {self.description.in_window}", [column])
        return dict(zip(rows["conversation_id"].to_pylist(), rows[column].to_pylist(), strict=True))

    def lineage(self) -> Lineage:
        names = {node.unique_id: node.name for node in self.description.nodes}
        # Two packages, or two versions of a model, can share a name.
        taken = list(names.values())
        names = {key: name if taken.count(name) == 1 else key for key, name in names.items()}
        names |= {key: name for name, key in self.description.named.items()}
        filters = {f"stratum_{name}": sql for name, sql in self.description.filters.items() if sql}
        models = {}
        for node in self.description.nodes:
            name, sql = names[node.unique_id], node.compiled_sql(self.settings)
            if name in filters:
                sql = f"select conversation_id from {self.plan.conversations} where (\n{filters[name]}\n)"
            unreadable = {"python": "Python code", "sql": "no compiled SQL (run `dbt compile`)"}
            models[name] = Model([names[key] for key in node.parents], sql, unreadable.get(node.language or ""))
        return Lineage(self.plan, models, self.settings.dialect, self.conversations.columns)

    def _authored_rows(self, stratum: Stratum) -> pa.Table:
        model = self.model(stratum.model)
        model.require(["conversation_id"], "every authored case needs")
        [(count,)] = model.values(f"select count(*) from {model.from_sql}")
        if count > MOST_AUTHORED:
            raise EvalstrataError(
                f"{stratum.model} returns {count:,} rows, and an authored stratum holds {MOST_AUTHORED:,} "
                "at most. To sample from them, remove `authored`."
            )
        rows = model.rows()
        keys = rows["conversation_id"].to_pylist()
        if faulty := [key or "null" for key, last in zip(keys, [None, *keys], strict=False) if not key or key == last]:
            raise EvalstrataError(
                f"{stratum.model} has missing or repeated ids: {examples(faulty)}. Give each case its own."
            )
        return rows


def read_source(session: Session, settings: Relation, source: Relation) -> Source:
    description = Description.model_validate_json(rows_of(source)[0]["description"])
    session.execute(description.use_utc)
    return Source(session, read_settings(settings), description)
