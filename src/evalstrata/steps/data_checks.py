"""Faults in the user's models that would make the shares wrong."""

from collections.abc import Callable, Mapping

import pyarrow as pa

from evalstrata.errors import MOST_EXAMPLES, EvalstrataError, examples
from evalstrata.steps.source import Source
from evalstrata.steps.user_model import UserModel


def check_columns(source: Source) -> None:
    plan, conversations = source.plan, source.conversations
    conversations.require(["conversation_id", "started_at"], "every conversation needs")
    conversations.require(plan.spread_by, "`spread_by` names")
    if "embedding" not in conversations.columns and any(stratum.edge_cases for stratum in plan.strata):
        conversations.require(["text"], "`edge_cases` needs")
    if "embedding" in conversations.columns and any(stratum.edge_cases for stratum in plan.strata):
        _check_type(conversations, "embedding", "a list of numbers", pa.types.is_nested)
    if plan.include_text:
        conversations.require(["text"], "`include_text` needs")
    if plan.audit:
        conversations.require(["text"], "`audit` needs")
    _check_type(conversations, "started_at", "a date or a timestamp", _is_moment)
    _check_id(conversations)
    for stratum in plan.strata[:-1]:
        if not source.description.filters[stratum.name]:
            _check_id(source.model(stratum.model))


def check_rows(source: Source, counts: Mapping[str, int]) -> None:
    """`counts` is the row of `evalstrata__row_checks`."""
    model, in_window = source.conversations, source.description.in_window
    key, name = model.text("conversation_id"), model.node.name

    def found(value: str, clauses: str) -> str:
        sql = f"select {value} from {model.from_sql} where {clauses} order by 1 limit {MOST_EXAMPLES}"
        return examples(value for (value,) in model.values(sql))

    faults = []
    if counts["missing_times"]:
        faults.append(
            f"{name} has {counts['missing_times']:,} rows with a null started_at, such as "
            f"{found(key, 'started_at is null')}. Give them a time, or leave them out in the model."
        )
    if counts["missing_ids"]:
        times = found(model.text("started_at"), f"{in_window} and coalesce({key}, '') = ''")
        faults.append(
            f"{name} has {counts['missing_ids']:,} rows with a null or empty conversation_id, such as "
            f"those started at {times}. Give them an id, or leave them out in the model."
        )
    repeats = f"{in_window} and {key} <> '' group by 1 having count(*) > 1"
    if counts["suspected_repeats"] and (repeated := found(key, repeats)):
        faults.append(
            f"{name} has a repeated conversation_id, such as {repeated}. "
            "Make the model return one row per conversation."
        )
    if faults:
        raise EvalstrataError("\n".join(faults))


def empty_window(source: Source) -> EvalstrataError:
    model = source.conversations
    [(first, last)] = model.values(f"select min(started_at), max(started_at) from {model.from_sql}")
    return EvalstrataError(
        f"The window {source.plan.window} is empty: {model.node.name} has no conversations in it. "
        + (f"They run from {first} to {last}, so change `window`." if first else "The model has no rows.")
    )


def _check_id(model: UserModel) -> None:
    model.require(["conversation_id"], "every stratum must return")
    _check_type(model, "conversation_id", "text, an integer or a UUID", _is_exact)


def _check_type(model: UserModel, column: str, wanted: str, fits: Callable[[pa.DataType], bool]) -> None:
    kind = model.columns[column].type
    if not fits(kind):
        raise EvalstrataError(f"{model.node.name}.{column} is {kind}, but must be {wanted}. Cast it in the model.")


def _is_moment(kind: pa.DataType) -> bool:
    return bool(pa.types.is_timestamp(kind) or pa.types.is_date(kind))


def _is_exact(kind: pa.DataType) -> bool:
    # Engines spell fractions differently, and a float has lost the digits of a long id.
    return not (pa.types.is_floating(kind) or (pa.types.is_decimal(kind) and kind.scale) or _is_moment(kind))
