"""What the audit reads from the warehouse: counts by cell, a bounded sample, and a model of cases."""

from dataclasses import dataclass
from functools import cached_property

import sqlglot
from pydantic import BaseModel

from evalstrata.audit.case_texts import Texts
from evalstrata.audit.detectors import Detectors
from evalstrata.audit.messages import SAMPLE_SIZE, Message
from evalstrata.errors import EvalstrataError
from evalstrata.ids import customer_key
from evalstrata.plan.options import CustomDetector, DetectorSettings
from evalstrata.steps.bridge import Relation, rows_of
from evalstrata.steps.source import Source
from evalstrata.steps.user_model import Node, UserModel

STALE = "Some of the audit's tables were built for another plan. Run a full `dbt build`."
MOST_MODEL_CASES = 500_000
TOLERATED_DISAGREEMENT = 0.001  # engines fold the case of a few rare letters differently


class Description(BaseModel):
    plan: str
    in_window: str
    cell: str
    has_text: str
    traffic_key: str
    cases: Node | None


@dataclass(frozen=True)
class AuditSource:
    models: Source
    description: Description

    @cached_property
    def detectors(self) -> Detectors:
        """For the cases, whose text is in private files and never goes to the warehouse."""
        settings = self.models.plan.detectors or DetectorSettings()
        return Detectors(settings.model_copy(update={"custom": tuple(map(self._for_duckdb, settings.custom))}))

    def counts(self, counts: Relation) -> dict[int, int]:
        rows = rows_of(counts)
        if any(row["traffic_key"] != self.description.traffic_key for row in rows):
            raise EvalstrataError(STALE)
        return {row["cell"]: row["messages"] for row in rows}

    def sample(self) -> list[Message]:
        """Ordered by another hash than the draw's, which would put every case of the set in the sample."""
        model = self.models.conversations
        columns = (
            f"{model.text('text')} as text, {model.text('conversation_id')} as id, {model.text('customer_id')} as who"
        )
        window = f"select {columns} from {model.from_sql} where {self.models.description.in_window}"
        rows = model.values(
            f"select text, id, {self.description.cell} as cell, who from (select * from ({window}) as messages "
            f"where {self.description.has_text} order by md5('audit|' || id) limit {SAMPLE_SIZE}) as picked"
        )
        sample = [Message(text, key, cell, customer_key(who) or "") for text, key, cell, who in rows]
        self._check_agreement(sample)
        return sample

    def model_texts(self, node: Node) -> Texts:
        model = UserModel(self.models.session, self.models.settings, node)
        model.require(["text"], "`audit.cases` needs")
        rows = model.values(f"select {model.text('text')} from {model.from_sql} limit {MOST_MODEL_CASES + 1}")
        if len(rows) > MOST_MODEL_CASES:
            raise EvalstrataError(f"{model.node.name} has over {MOST_MODEL_CASES:,} cases. Audit a sample of them.")
        return {str(place): text for place, (text,) in enumerate(rows)}

    def _for_duckdb(self, detector: CustomDetector) -> CustomDetector:
        dialect = self.models.settings.dialect
        if detector.sql is None or dialect == "duckdb":
            return detector
        try:
            return detector.model_copy(update={"sql": sqlglot.parse_one(detector.sql, dialect=dialect).sql("duckdb")})
        except sqlglot.errors.SqlglotError:
            raise EvalstrataError(f"The SQL of the detector {detector.name} cannot be parsed. Simplify it.") from None

    def _check_agreement(self, sample: list[Message]) -> None:
        """A pattern that the two engines read differently would show as a gap in the set."""
        here = self.detectors.cells([message.text for message in sample]).to_pylist()
        differences = [message.cell ^ cell for message, cell in zip(sample, here, strict=True)]
        for name in self.detectors.names:
            bit = self.detectors.cell([name])
            if (count := sum(bool(bits & bit) for bits in differences)) > TOLERATED_DISAGREEMENT * len(sample):
                raise EvalstrataError(
                    f"The detector {name} answers differently on {self.models.settings.dialect}, which reads the "
                    f"traffic, and on DuckDB, which reads the cases ({count:,} of {len(sample):,} messages). "
                    r"Write its pattern with plain classes such as [0-9], and without \b, \w or \d."
                )


def read_audit_source(models: Source, relation: Relation) -> AuditSource:
    description = Description.model_validate_json(rows_of(relation)[0]["description"])
    if description.plan != models.settings.written_plan or description.in_window != models.description.in_window:
        raise EvalstrataError(STALE)
    return AuditSource(models, description)
