"""Which outcome columns one SQL query reads. It errs towards finding a read."""

from collections.abc import Collection, Iterator, Mapping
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
    random_rows: str | None = None
    has_window: bool = False
    columns: frozenset[str] = frozenset()


def analyse(
    sql: str,
    dialect: str,
    outcomes: Collection[str],
    known_columns: Collection[str] = (),
    picked: Mapping[str, Collection[str]] = {},
) -> Reads:
    """`picked` has the tables whose rows an outcome chose, with their columns."""
    try:
        query = sqlglot.parse_one(sql, dialect=dialect)
    except (sqlglot.errors.SqlglotError, RecursionError):
        return Reads(frozenset(outcomes), opaque="SQL that cannot be parsed")
    # The alias of a table function names its one value, not a row.
    sources = [node for node in query.find_all(exp.Table, exp.Subquery, exp.CTE) if not isinstance(node.this, exp.Func)]
    tables = {name.lower() for node in sources for name in (node.name, node.alias)}
    references = list(_references(query, tables))
    names = set(outcomes)
    while derived := _derived_names(query, references, names, picked) - names:
        names |= derived
    found = [(name, node) for name, node in references if name in names]
    return Reads(
        outcomes=frozenset(names),
        mentioned=min((name for name, _ in found), key=lambda name: name not in outcomes, default=None),
        deciding_rows=next((name for name, node in found if _decides_rows(node)), None),
        opaque=next(_opaque_parts(query, tables - set(known_columns)), None),
        unrepeatable=next((node.sql(dialect) for node in query.walk() if _is_unrepeatable(node)), None),
        random_rows=next((n.sql(dialect) for n in query.find_all(exp.Rand, exp.TableSample) if _picks_rows(n)), None),
        has_window=query.find(exp.Window) is not None,
        columns=frozenset(_names(query) if isinstance(query, exp.Query) else ()),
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


def _derived_names(
    query: exp.Expr, references: list[tuple[str, exp.Expr]], names: set[str], picked: Mapping[str, Collection[str]]
) -> set[str]:
    reads = [node for name, node in references if name in names]
    windows = {w.name for node in reads for w in _lineage(node) if w.arg_key == "windows"}
    reads += [window for window in query.find_all(exp.Window) if window.alias in windows]
    flags, flag_columns = _membership_tests(query, reads, picked)
    return flag_columns | {name for node in reads + flags for name in _names_given_to(node)}


def _names_given_to(node: exp.Expr) -> Iterator[str]:
    """Its aliases, and the names that a union or a column list gives to its position."""
    position = None
    for above in _lineage(node):
        if isinstance(above, exp.Alias):
            yield above.alias.lower()
        if above.arg_key == "expressions" and isinstance(above.parent, exp.Select):
            position = above.index
        if position is not None and isinstance(above, exp.SetOperation | exp.CTE | exp.Subquery):
            listed = above.named_selects if isinstance(above, exp.SetOperation) else above.alias_column_names
            yield from (name.lower() for name in listed[position : position + 1])
        if isinstance(above, exp.CTE) or above.arg_key in ("from_", "joins", *ROW_DECIDING_CLAUSES):
            return


def _membership_tests(
    query: exp.Expr, reads: list[exp.Expr], picked: Mapping[str, Collection[str]]
) -> tuple[list[exp.Expr], set[str]]:
    """Whether a row is among those that an outcome chose is an outcome too, by outer join or by subquery."""
    deciding = [above for node in reads if _decides_rows(node) for above in _lineage(node)]
    chosen = dict(picked)
    for cte in query.find_all(exp.CTE, bfs=False):
        if any(above is cte for above in deciding) or any(
            t.name.lower() in chosen for t in cte.this.find_all(exp.Table)
        ):
            chosen[cte.alias.lower()] = _names(cte.this) if isinstance(cte.this, exp.Query) else ()
    uses = [table for table in query.find_all(exp.Table) if table.name.lower() in chosen]
    tests: list[exp.Expr] = [table for table in uses if table.find_ancestor(exp.Alias)]
    tests += [above for above in deciding if isinstance(above, exp.Alias)]
    columns: set[str] = set()
    for join in query.find_all(exp.Join):
        if join.side and any(above is join for above in [*deciding, *(a for t in uses for a in _lineage(t))]):
            joined, scope = join.this.alias_or_name.lower(), join.parent or join
            tests += [c for c in scope.find_all(exp.Column) if c.table.lower() == joined and c.find_ancestor(exp.Alias)]
            own = (
                _names(join.this)
                if isinstance(join.this, exp.Subquery)
                else set(chosen.get(join.this.name.lower(), ()))
            )
            keys = [*join.args.get("using", []), *(join.args["on"].find_all(exp.Column) if join.args.get("on") else ())]
            columns |= own - {key.name.lower() for key in keys} - {"*", "conversation_id"}
    return [test.find_ancestor(exp.Alias) or test for test in tests], columns


def _picks_rows(node: exp.Expr) -> bool:
    return isinstance(node, exp.TableSample) or any(a.arg_key in ("where", "order", "qualify") for a in _lineage(node))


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
    if isinstance(node, exp.Limit):
        return node.parent is not None and node.parent.parent is None and not node.parent.args.get("order")
    return isinstance(node, UNREPEATABLE) or (
        isinstance(node, exp.Anonymous) and node.name.lower() in UNREPEATABLE_FUNCTIONS
    )
