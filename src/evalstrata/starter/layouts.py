"""Recognises an export's layout, and writes the SQL that gives it a row per conversation."""

from dataclasses import dataclass, field, fields

from evalstrata.errors import EvalstrataError
from evalstrata.starter.choices import Choices
from evalstrata.starter.columns import find, named, snake_case, unused
from evalstrata.starter.copying import FILE, ROW
from evalstrata.starter.times import time_sql
from evalstrata.starter.workbench import Workbench, quoted, render

OWN_COLUMNS = ("conversation_id", "started_at", "customer_id", "text", "messages", "context", "turn", "assistant_reply")
MESSAGE_COLUMNS = ("tool_calls", "tool_call_id", "tool_name")


@dataclass
class Staging:
    """`steps` are the model's CTEs after `export`, each by its name. The last has a row per conversation."""

    layout: str
    steps: dict[str, str]
    notes: list[str] = field(default_factory=list)


def recognise(bench: Workbench, choices: Choices) -> Staging:
    columns = [name for name in bench.columns("export") if name not in (ROW, FILE)]
    if staging := _spans(bench, columns, choices):
        options = {each.name for each in fields(choices) if getattr(choices, each.name) != each.default}
        if extra := sorted(options - {"turn", "stratify_by"}):
            raise EvalstrataError(f"{staging.layout} need no --{extra[0].replace('_', '-')}. Leave it out.")
        return staging
    return _Table(bench, columns, choices).staging()


def _spans(bench: Workbench, columns: list[str], choices: Choices) -> Staging | None:
    def staging(layout: str, macro: str, source: str = "export") -> Staging:
        return Staging(layout, steps | {"cases": _call(macro, source, turn=choices.turn or "first")})

    def mentions(key: str) -> bool:
        in_names = any(name.startswith(f"attributes.{key}") for name in columns)
        return in_names or bool(
            holder and bench.rows(f"select 1 from export where contains({holder}, '\"{key}') limit 1")
        )

    steps, source = {}, "export"
    holder = next((name for name in ("resourceSpans", "attributes") if name in columns), None)
    if {"id", "trace_id", "type", "start_time", "parent_observation_id"} <= set(columns):
        if "session_id" not in columns or "input" not in columns:
            raise EvalstrataError(
                "These Langfuse observations lack session_id or input. Export observations_v2 with those fields."
            )
        return staging("Langfuse observations", "from_langfuse")
    if holder == "resourceSpans":
        steps, source = {"spans": _call("otlp_spans", "export")}, "spans"
    elif "start_time" not in columns or not {"context", "context.trace_id", "trace_id"} & set(columns):
        return None
    if any(map(mentions, ("openinference.", "llm.input_messages", "input.value"))):
        return staging("OpenInference spans", "from_openinference", source)
    if mentions("gen_ai.") or steps:
        return staging("OpenTelemetry GenAI spans", "from_otel_genai", source)
    return None


def _call(macro: str, source: str, **arguments: object) -> str:
    listed = [repr(source), *(f"{name}={value!r}" for name, value in arguments.items() if value)]
    one_line = ", ".join(listed)
    inside = one_line if len(one_line) < 80 else "\n    " + ",\n    ".join(listed) + "\n"
    return f"{{{{ evalstrata.{macro}({inside}) }}}}"


class _Table:
    """A row per conversation, chat or message. Each role takes its column out of `left`."""

    def __init__(self, bench: Workbench, columns: list[str], choices: Choices) -> None:
        self.bench, self.choices, self.notes = bench, choices, list[str]()
        roles = ("id", "time", "text", "customer", "reply", "role", "order")
        self.chosen = {role: find(columns, role, name) for role in roles if (name := getattr(choices, role))}
        self.left = [name for name in columns if name not in self.chosen.values()]
        self.selected: dict[str, str] = {}

    def staging(self) -> Staging:
        staging = self._staging()
        if self.chosen:
            raise EvalstrataError(f"The export is read as {staging.layout}, where --{min(self.chosen)} has no use.")
        return staging

    def _staging(self) -> Staging:
        key = self._take("id") or self._take_named("id")
        if self._holds_messages(key):
            if not key:
                raise EvalstrataError("No column has a usual name for a conversation's id. Name it with --id COLUMN.")
            return self._messages(key)
        self._select("conversation_id", quoted(key) if key else self._row_numbers())
        self._select("started_at", self._time())
        self._select("customer_id", self._take("customer"), "nullif(trim({}), '')")
        chat = self._take("messages")
        has_text = "text" in self.chosen or named(self.left, "text")
        if chat and (self.choices.turn or not has_text):
            return self._chats(chat, key)
        if self.choices.turn:
            raise EvalstrataError("This export has one message per conversation, so --turn has no use. Leave it out.")
        if not (text := self._take("text")):
            raise EvalstrataError("No column has a usual name for the customer's message. Name it with --text COLUMN.")
        self._select("text", text, "{}")
        self._select("messages", chat, "{}")
        self._select("assistant_reply", self._take("reply"), "{}")
        self._others(())
        return Staging("a table of conversations", {"renamed": self._renamed(self._repeats(key))}, self.notes)

    def _chats(self, chat: str, key: str | None) -> Staging:
        self._select("messages", chat, "{}")
        self._select("context", self._take_named("context"), "{}")
        keep = self._others(OWN_COLUMNS)
        call = _call("from_chats", "renamed", turn=self.choices.turn or "first", keep=keep, **self._optional())
        return Staging("chats", {"renamed": self._renamed(self._repeats(key)), "cases": call}, self.notes)

    def _messages(self, key: str) -> Staging:
        self._select("conversation_id", key, "{}")
        self._select("sent_at", self._time())
        self._select("customer_id", self._take("customer"), "{}")
        self._select("role", self._take("role"), "{}")
        if not (text := self._take("text")):
            raise EvalstrataError("No column has a usual name for a message's words. Name it with --text COLUMN.")
        self._select("content", text, "{}")
        for name in ("context", *MESSAGE_COLUMNS):
            self._select(name, self._take_named(name), "{}")
        order_by = self._order()
        keep = self._others(OWN_COLUMNS)
        turn = self.choices.turn or "first"
        optional = self._optional(*MESSAGE_COLUMNS)
        call = _call("from_messages", "renamed", turn=turn, order_by=order_by, keep=keep, **optional)
        renamed = self._renamed(distinct=ROW not in order_by)
        if ROW in order_by:  # within one file, the same words in the same minute may be two messages
            renamed += (
                "\n-- A message that is in two files counts once.\n"
                f"qualify {FILE} = min({FILE}) over (partition by {quoted(key)}, sent_at, {quoted(text)})"
            )
        return Staging("a table of messages", {"renamed": renamed, "cases": call}, self.notes)

    def _holds_messages(self, key: str | None) -> bool:
        role = self.chosen.get("role") or find(self.left, "role", None)
        spoken = render(f"{{{{ evalstrata.chat_role({quoted(role or '')!r}) }}}}")
        speaks = role and self.bench.value(f"select bool_or({spoken} = 'assistant') from export")
        if not (speaks or "role" in self.chosen or (role and self._repeats(key))):
            return False
        known = f"coalesce({spoken} in ('user', 'assistant', 'system', 'tool'), false)"
        if others := self.bench.value(f"select count(*) from export where not {known}"):
            self.notes.append(
                f"{others:,} messages have a {role} that is not known as the customer's, the assistant's, the "
                "system's or a tool's. They are never the case or its reply. To change that, map them in the model."
            )
        return True

    def _order(self) -> str:
        if order := self._take("order"):
            number = f"cast({quoted(order)} as double)"
            if self.bench.value(f"select count(*) - count(try_{number}) from export"):
                raise EvalstrataError(f"{order} must number every message. Correct it, or name another with --order.")
            self._select("message_number", number)
            return "message_number"
        self._select(ROW, ROW)
        time, key = render(self.selected["sent_at"]), self.selected["conversation_id"]
        steps = f"select sign(epoch({time} - lag({time}) over (partition by {key} order by {ROW}))) as step from export"
        newest_first = self.bench.value(f"select sum(step) < 0 from ({steps})")
        return f"sent_at, {ROW}{' desc' if newest_first else ''}"

    def _time(self) -> str:
        column = self._take("time")
        if column and self.choices.date:
            raise EvalstrataError(f"The export has times in {column}, so --date has no use. Leave it out.")
        if column:
            return time_sql(self.bench, column, self.choices)
        if not self.choices.date:
            raise EvalstrataError(
                "No column has a usual name for a time. Name it with --time COLUMN. If the export has no times, "
                "pass the day to file it under, such as the day it was made: --date YYYY-MM-DD."
            )
        return f"timestamp '{self.choices.date}'"

    def _row_numbers(self) -> str:
        if ids := [name for name in self.left if snake_case(name).endswith("_id") and self._is_unique(name)]:
            raise EvalstrataError(f"{' or '.join(ids)} could be the conversation_id. Choose with --id COLUMN.")
        self.notes.append("The export has no ids, so its rows are numbered. Another order of rows gives another draw.")
        return f"'row_' || {ROW}"

    def _is_unique(self, name: str) -> bool:
        is_customer = name == find([name], "customer", None)
        return not is_customer and bool(
            self.bench.value(f"select count(distinct {quoted(name)}) = count(*) from export")
        )

    def _repeats(self, key: str | None) -> bool:
        return bool(
            key and self.bench.value(f"select count(distinct {quoted(key)}) < count({quoted(key)}) from export")
        )

    def _take(self, role: str) -> str | None:
        column = self.chosen.pop(role, None) or find(self.left, role, None)
        self.left = [name for name in self.left if name != column]
        return column

    def _take_named(self, wanted: str) -> str | None:
        column = named(self.left, wanted)
        self.left = [name for name in self.left if name != column]
        return column

    def _select(self, name: str, value: str | None, around_column: str | None = None) -> None:
        """`value` is SQL, or a column's name if there is SQL to put around it."""
        if value:
            self.selected[name] = around_column.format(quoted(value)) if around_column else value

    def _others(self, reserved: tuple[str, ...]) -> list[str]:
        names = []
        for column in self.left:
            names.append(unused(snake_case(column), [*self.selected, *reserved]))
            self._select(names[-1], column, "{}")
        return names

    def _optional(self, *names: str) -> dict[str, str]:
        return {name: name for name in ("customer_id", "context", *names) if name in self.selected}

    def _renamed(self, distinct: bool) -> str:
        lines = [name if sql in (name, quoted(name)) else f"{sql} as {name}" for name, sql in self.selected.items()]
        opening = "select distinct  -- a row that was exported twice counts once" if distinct else "select"
        return opening + "\n    " + ",\n    ".join(lines) + "\nfrom export"
