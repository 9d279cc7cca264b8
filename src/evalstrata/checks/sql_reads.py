"""Which outcome columns one SQL query reads. It errs towards finding a read."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import sqlglot
from sqlglot import exp

ROW_DECIDING_CLAUSES = {"where", "on", "using", "having", "qualify", "distinct"}
UNREPEATABLE = (
    exp.Rand,
    exp.Uuid,
    exp.TableSample,
    exp.CurrentDate,
    exp.CurrentTimestamp,
    exp.Localtimestamp,
)
UNREPEATABLE_FUNCTIONS = {"now", "today", "get_current_timestamp", "clock_timestamp"}


@dataclass(frozen=True)
class Reads:
    """`outcomes` are the names that hold an outcome after the query, its own aliases included."""

    outcomes: frozenset[str]
    mentioned: str | None = None
    deciding_rows: str | None = None
    opaque: str | None = None
    unrepeatable: str | None = None


def analyse(sql: str, dialect: str, outcomes: Collection[str], known_columns: Collection[str] = ()) -> Reads:
    try:
        query = sqlglot.parse_one(sql, dialect=dialect)
    except (sqlglot.errors.SqlglotError, RecursionError):
        return Reads(frozenset(outcomes), opaque="SQL that cannot be parsed")
    # The alias of a table function names its one value, not a row.
    sources = [node for node in query.find_all(exp.Table, exp.Subquery, exp.CTE) if not isinstance(node.this, exp.Func)]
    tables = {name.lower() for node in sources for name in (node.name, node.alias)}
    references = list(_references(query, tables))
    names = _with_aliases(references, set(outcomes))
    found = [(name, node) for name, node in references if name in names]
    return Reads(
        outcomes=frozenset(names),
        mentioned=min((name for name, _ in found), key=lambda name: name not in outcomes, default=None),
        deciding_rows=next((name for name, node in found if _decides_rows(node)), None),
        opaque=next(_opaque_parts(query, tables - set(known_columns)), None),
        unrepeatable=next((node.sql(dialect) for node in query.walk() if _is_unrepeatable(node)), None),
    )


def _references(query: exp.Expr, tables: set[str]) -> Iterator[tuple[str, exp.Expr]]:
    """Every name that could be a column or one of its fields."""
    for node in query.find_all(exp.Identifier):
        parent, name = node.parent, node.name.lower()
        if isinstance(parent, exp.Column):
            is_excluded = parent.arg_key == "except_"
            if not is_excluded and (node.arg_key == "this" or name not in tables):
                yield name, parent
        elif isinstance(parent, exp.Dot) or node.arg_key == "using":
            yield name, node


def _with_aliases(references: list[tuple[str, exp.Expr]], names: set[str]) -> set[str]:
    aliases = {
        (name, above.alias.lower())
        for name, node in references
        for above in _lineage(node)
        if isinstance(above, exp.Alias)
    }
    while derived := {alias for name, alias in aliases if name in names} - names:
        names |= derived
    return names


def _lineage(node: exp.Expr | None) -> Iterator[exp.Expr]:
    while node:
        yield node
        node = node.parent


def _decides_rows(reference: exp.Expr) -> bool:
    """Whether an outcome does more than pass through under a name that can be followed."""
    column = reference.name.lower()
    for node in _lineage(reference):
        if node.arg_key in ROW_DECIDING_CLAUSES or isinstance(node, exp.Pivot | exp.Lateral):
            return True
        if node.arg_key == "order" and isinstance(node.parent, exp.Query):
            return bool(node.parent.args.get("limit") or node.parent.args.get("distinct"))
        if node.arg_key == "expressions" and isinstance(node.parent, exp.Select):
            column = node.output_name.lower()
            if not column:
                return True
        if isinstance(node, exp.SetOperation) and not (isinstance(node, exp.Union) and column in _names(node)):
            return True
        if isinstance(node, exp.CTE | exp.Subquery | exp.Unnest | exp.Table) and node.alias_column_names:
            return True
    return False


def _names(query: exp.Query) -> set[str]:
    return {name.lower() for name in query.named_selects}


def _opaque_parts(query: exp.Expr, row_names: set[str]) -> Iterator[str]:
    """Ways to read a column without naming it."""
    defined = {alias.alias.lower() for alias in query.find_all(exp.Alias)}
    defined |= {column.name.lower() for alias in query.find_all(exp.TableAlias) for column in alias.columns}
    for node in query.walk():
        if isinstance(node, exp.Columns | exp.PositionalColumn | exp.Command):
            yield node.sql()[:40]
        elif isinstance(node, exp.Join) and node.method == "NATURAL":
            yield "a natural join"
        elif isinstance(node, exp.Anonymous) and node.name.lower() in ("query", "query_table"):
            yield f"{node.name}()"
        elif isinstance(node, exp.Column) and not node.table and node.name.lower() in row_names - defined:
            yield f"the whole row {node.name}"
        elif isinstance(node, exp.Table) and node.name and node.alias_column_names:
            yield f"columns of {node.name} renamed by position"
        elif isinstance(node, exp.Star) and _is_more_than_passed_on(node):
            yield "a * whose columns are used without their names"


def _is_more_than_passed_on(star: exp.Star) -> bool:
    holder = star.parent.parent if isinstance(star.parent, exp.Column) else star.parent
    if not isinstance(holder, exp.Select):
        return not isinstance(holder, exp.Count)
    order, outer = holder.args.get("order"), holder.parent
    by_position = order and any(isinstance(key.this, exp.Literal | exp.Var) for key in order.expressions)
    renamed = isinstance(outer, exp.CTE | exp.Subquery) and outer.alias_column_names
    return bool(by_position or renamed) and not holder.find(exp.Values)


def _is_unrepeatable(node: exp.Expr) -> bool:
    return isinstance(node, UNREPEATABLE) or (
        isinstance(node, exp.Anonymous) and node.name.lower() in UNREPEATABLE_FUNCTIONS
    )
