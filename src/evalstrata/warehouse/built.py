"""The package's tables as the last build left them, on an open connection."""

from dataclasses import dataclass

import pyarrow as pa
from dbt.contracts.graph.manifest import Manifest
from dbt.contracts.graph.nodes import ModelNode

from evalstrata.errors import EvalstrataError
from evalstrata.warehouse.sessions import Query, WarehouseSession


@dataclass(frozen=True)
class Built:
    manifest: Manifest
    session: WarehouseSession

    def relation(self, name: str) -> Query:
        node = self.manifest.nodes.get(f"model.evalstrata.{name}")
        relation = node and node.relation_name
        if not (relation and self.session.has_table(relation)):
            raise EvalstrataError(f"{name} has not been built on this target. Run `evalstrata build`.")
        return self.session.sql(f"select * from {relation}")

    @property
    def mart_nodes(self) -> list[ModelNode]:
        """Every enabled model with a contract."""
        models = [node for node in self.manifest.nodes.values() if isinstance(node, ModelNode)]
        return [node for node in models if node.package_name == "evalstrata" and node.contract.enforced]

    def marts(self) -> dict[str, pa.Table]:
        """With their descriptions as metadata. One that needs traffic may be unbuilt, and is then left out."""
        return {
            node.name: self._described(node)
            for node in self.mart_nodes
            if "evalstrata_score" in node.tags or self.session.has_table(str(node.relation_name))
        }

    def _described(self, node: ModelNode) -> pa.Table:
        table = self.relation(node.name).to_arrow_table()
        if set(table.column_names) != node.columns.keys():
            raise EvalstrataError(f"{node.name} was built by another version of evalstrata. Run `evalstrata build`.")
        fields = [
            field.with_metadata({"description": node.columns[field.name].description.strip()}) for field in table.schema
        ]
        return table.cast(pa.schema(fields, {"description": node.description.strip()}))
