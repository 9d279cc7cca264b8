import json
import subprocess
from datetime import datetime

import duckdb
import pytest
import trace_exports as made
import yaml
from test_staging import save
from user_project import UserProject

from evalstrata.errors import EvalstrataError
from evalstrata.plan.parse import parse_plan
from evalstrata.starter.choices import Choices
from evalstrata.starter.new_project import create_project, load_export
from evalstrata.starter.workbench import render


@pytest.fixture
def init(tmp_path):
    """Gives the rows of the model that was written, and the plan."""

    def started(text, encoding="utf-8", **choices):
        (tmp_path / "logs.csv").write_text(text, encoding=encoding)
        create_project(tmp_path / "evals", [tmp_path / "logs.csv"], Choices(**choices))
        model = (tmp_path / "evals/models/conversations.sql").read_text()
        model = model.replace("{{ evalstrata.read_export('data", f"{{{{ \"'{tmp_path}/evals/data").replace(
            ".parquet') }}", ".parquet'\" }}"
        )
        config = yaml.safe_load((tmp_path / "evals/dbt_project.yml").read_text())
        return duckdb.sql(render(model)).to_arrow_table().to_pylist(), parse_plan(config["vars"]["evalstrata_plan"])

    return started


def with_times(*times):
    return "conversation_id;started_at;text\n" + "".join(f"{n};{time};Hi\n" for n, time in enumerate(times))


def test_a_spreadsheets_csv_keeps_its_ids_and_gets_types_for_filters(init):
    rows, plan = init(
        "Report\n\nConversation ID;Started At;TEXT;User ID;Order;Amount;VIP;Branch;Total;CSAT;{{ odd }}\n"
        "007;05.03.2026 14:30;Größe?;0042;3;1,5;yes;01;1.234;4;a\n"
        "1e5;25.03.2026 09:00;Hi;;10;20;No;12;2.500;n/a;b\n",
        encoding="utf-8-sig",
    )
    assert rows[0] == {
        **{
            "conversation_id": "007",
            "started_at": datetime(2026, 3, 5, 14, 30),
            "customer_id": "0042",
            "text": "Größe?",
        },
        **{"column_order": 3, "amount": 1.5, "vip": True, "branch": "01", "total": "1.234", "csat": 4, "odd": "a"},
    }
    assert (rows[1]["conversation_id"], rows[1]["customer_id"], rows[1]["csat"]) == ("1e5", None, None)
    assert (str(plan.window), plan.outcome_columns) == ("2026-03-05 to 2026-03-26", ("csat",))


@pytest.mark.parametrize(
    ("written", "choices"),
    [
        (["05.03.2026 14:30"], {"date_order": "dmy"}),
        (["3/5/2026 2:30 PM", "3/25/2026 11:00 AM"], {}),
        (["05/03/26 14:30"], {"date_order": "dmy"}),
        (["5 March 2026 14:30", "6 Mar 2026 14:30"], {}),
        (
            ["2026-03-05T15:30+01:00", "2026-03-05 14:30:00 UTC", "2026-03-05 09:30:00 -0500"],
            {"time_zone": "Asia/Tokyo"},
        ),
        (["2026-03-05 15:30"], {"time_zone": "Europe/Berlin"}),
        (["1772721000", "1772721000000", "1772721000.0"], {}),
    ],
)
def test_times_are_read_as_people_write_them(init, written, choices):
    rows, _ = init(with_times(*written), **choices)
    assert min(row["started_at"] for row in rows) == rows[0]["started_at"] == datetime(2026, 3, 5, 14, 30)


@pytest.mark.parametrize(
    ("text", "choices", "message"),
    [
        (with_times("05.03.2026 14:30"), {}, "--date-order dmy or --date-order mdy"),
        (with_times("25.03.26"), {}, "--date-order dmy or --date-order ymd"),
        (with_times("25/03/2026", "03/25/2026"), {}, "not written like the others"),
        (with_times("25/03/2026"), {"date_order": "mdy"}, "not a time in the order mdy"),
        (with_times("2026-03-05", ""), {}, "1 conversations have no time: 1"),
        (with_times("2026-03-05", "1970-01-01"), {}, "over ten years"),
        ("conversation_id,text\n1,Hi\n", {}, "--date YYYY-MM-DD"),
        ("id,date,question,message\n1,2026-03-05,a,b\n", {}, "Choose with --text"),
        ("item_id,date,text\n1,2026-03-05,a\n", {}, "item_id could be the conversation_id"),
        ("id,date,text\n1,2026-03-05,a\n1,2026-03-05,b\n", {}, "--role COLUMN"),
        ("id,date,text,rating\n1,2026-03-05,a,5\n", {"stratify_by": "rating"}, "blind"),
        ("id,date,text\n", {}, "has no rows"),
        ("id,date,text\n1,2026-03-05,\n", {}, "message is empty"),
        ('# exported today\n{"id": 1, "text": "Hi"}\n', {}, "other lines before its JSON"),
    ],
)
def test_a_doubtful_export_is_refused_with_the_fix_and_nothing_is_written(init, tmp_path, text, choices, message):
    with pytest.raises(EvalstrataError, match=message):
        init(text, **choices)
    assert not (tmp_path / "evals").exists()


def test_starter_strata_are_those_with_enough_traffic_left_and_hold_no_customer_text(init):
    def rows(count, text, intent):
        return [f"2026-03-05,{text},{intent},ann{count},{count % 2}" for _ in range(count)]

    lines = rows(7, "HELP ME", "shouts") + rows(8, "Hi", "Can't pay") + rows(5, "Hi", "rare") + rows(6, "Hi", "{{ 1 }}")
    _, plan = init("date,text,intent,agent_name,resolved\n" + "\n".join(lines))
    assert [stratum.name for stratum in plan.strata] == ["allcaps", "intent_can_t_pay", "other"]


def test_init_overwrites_nothing_and_keeps_the_export_out_of_git(tmp_path):
    (tmp_path / ".gitignore").write_text("mine")
    (tmp_path / "logs.csv").write_text(with_times("2026-03-05"))
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    create_project(tmp_path, [tmp_path / "logs.csv"], Choices())
    (tmp_path / "newer.csv").write_text(with_times("2026-04-05", "2026-04-06"))
    assert "Loaded 2 rows" in load_export(tmp_path, [tmp_path / "newer.csv"])[0]
    seen = subprocess.check_output(["git", "-C", tmp_path, "ls-files", "--others", "--exclude-standard"], text=True)
    assert seen.split() == [".gitignore", "dbt_project.yml", "models/conversations.sql", "profiles.yml"]
    assert (tmp_path / ".gitignore").read_text().startswith("mine\n")
    with pytest.raises(EvalstrataError, match="overwrites nothing"):
        create_project(tmp_path, [tmp_path / "logs.csv"], Choices())


def test_a_project_on_spans_builds_without_warnings_and_macros_read_exports_in_place(tmp_path):
    export = save(tmp_path / "spans.jsonl", made.otlp(made.genai))
    project = UserProject(tmp_path / "evals")
    project.database = project.path / "traffic.duckdb"
    project.evalstrata("init", "evals", "--conversations", export, "--turn", 2, cwd=tmp_path).expect(0, "GenAI")
    save(project.path / "data/phoenix.parquet", made.phoenix_frame("7"))
    save(project.path / "data/langfuse.jsonl.gz", made.langfuse("7"))
    project.model("phoenix", "{{ evalstrata.from_openinference(evalstrata.read_export('data/ph*.parquet'), turn=2) }}")
    project.model("langfuse", "{{ evalstrata.from_langfuse(evalstrata.read_export('data/*.jsonl.gz'), turn=2) }}")
    spans = f"{{{{ evalstrata.otlp_spans(evalstrata.read_export('{export}')) }}}}"
    project.model("otlp", f"with s as ({spans}) select * from ({{{{ evalstrata.from_otel_genai('s', turn=2) }}}})")
    project.stratum("asks", "text like '%?' and messages <> '' and context <> '' and turn = 2")
    plan = project.path / "dbt_project.yml"
    plan.write_text(plan.read_text().replace("      - name: other", "      - name: asks\n      - name: other"))
    project.build()
    assert project.slices()["asks"]["cases"] == 1
    for model in ("conversations", "phoenix", "langfuse", "otlp"):
        [(messages, reply)] = project.sql(f"select messages, assistant_reply from {model}")
        assert (json.loads(messages), reply) == (made.chat(2), made.TURNS[1][1])
