"""`evalstrata init` and the first build on generated exports, beside DuckDB merely reading the same file.

python benchmarks/init_scale.py [--rows N] [--only NAME]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import duckdb

TIME = "timestamp '2026-03-01' + to_seconds({} * 7919 % 1209600)"
TEXT = "'Where is my order ' || i || '? It should have come on Tuesday.'"
CONVERSATIONS = f"""
    select lpad(i::varchar, 9, '0') as conversation_id, strftime({TIME.format("i")}, '%d.%m.%Y %H:%M') as started_at,
        'u' || i % 90000 as customer_id, {TEXT} as text, 'intent_' || i % 7 as intent, i % 5 as rating
"""
EXPORTS = {
    "conversations.csv": CONVERSATIONS,
    "conversations.jsonl": CONVERSATIONS,
    "messages.parquet": f"""
        select i // 6 as conversation_id, {TIME.format("(i // 6)")} + to_seconds(i % 6) as sent_at,
            ['user', 'assistant'][i % 2 + 1] as role, {TEXT} as content
    """,
    "langfuse.parquet": f"""
        select 'o' || i as id, 't' || i // 3 as trace_id, ['SPAN', 'RETRIEVER', 'GENERATION'][i % 3 + 1] as type,
            if(i % 3 = 0, '', 'o' || i // 3 * 3) as parent_observation_id, 's' || i // 9 as session_id,
            {TIME.format("(i // 9)")} + to_seconds(i % 9) as start_time,
            if(i % 3 = 2, '[{{"role": "user", "content": "' || {TEXT} || '"}}]', {TEXT}) as input,
            if(i % 3 = 1, '[{{"id": "d1", "text": "Orders ship in two days."}}]', 'It is on its way.') as output
    """,
}


def measured(*command: object) -> str:
    process = subprocess.Popen([sys.executable, *map(str, command)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    return "FAILED" if status else f"{usage.ru_utime + usage.ru_stime:.0f} CPU s, {usage.ru_maxrss / 2**20:.1f} GiB"


@click.command(help=__doc__)
@click.option("--rows", default=3_000_000)
@click.option("--only", type=click.Choice(list(EXPORTS)), multiple=True)
def main(rows: int, only: tuple[str, ...]) -> None:
    for name in only or EXPORTS:
        with tempfile.TemporaryDirectory() as folder:
            export, project = Path(folder, name), Path(folder, "evals")
            duckdb.sql(f"copy ({EXPORTS[name]} from range({rows}) as rows (i)) to '{export}'")
            read = measured("-c", f"import duckdb; duckdb.sql(\"create table copied as from '{export}'\")")
            init = measured("-m", "evalstrata", "init", project, "--conversations", export)
            build = measured("-m", "evalstrata", "build", "--project-dir", project)
        print(f"{name}, {rows:,} rows. Reading: {read}. init: {init}. build: {build}.", flush=True)


if __name__ == "__main__":
    main()
