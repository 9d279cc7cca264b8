"""Apache Superset reads the published marts, and its metric is compared with the weighted rates.

    evalstrata publish marts
    python -m venv /tmp/superset
    /tmp/superset/bin/pip install 'apache-superset[duckdb]==6.1.0' 'flask-caching<2.4' cachetools
    /tmp/superset/bin/python benchmarks/superset_check.py marts

Superset runs in this process with a throwaway home, and is driven through the API that its own charts use.
"""

import os
import secrets
import sys
import tempfile
from math import isclose
from pathlib import Path

import duckdb

METRIC = "sum(weighted_passes) / sum(weighted_cases)"


def start_superset(home):
    config = home / "superset_config.py"
    config.write_text(f"SECRET_KEY = {secrets.token_hex()!r}\nWTF_CSRF_ENABLED = False\nTALISMAN_ENABLED = False\n")
    os.environ |= {"SUPERSET_HOME": str(home), "SUPERSET_CONFIG_PATH": str(config)}
    from flask_migrate import upgrade
    from superset.app import create_app

    app, login = create_app(), {"username": "admin", "password": secrets.token_hex()}
    with app.app_context():
        upgrade()
        app.appbuilder.add_permissions(update_perms=True)
        security = app.appbuilder.sm
        security.sync_role_definitions()
        security.add_user("admin", "admin", "admin", "admin", security.find_role("Admin"), login["password"])
    client = app.test_client()
    token = client.post("/api/v1/security/login", json={**login, "provider": "db"}).json["access_token"]

    def post(path, **body):
        answer = client.post(f"/api/v1/{path}", json=body, headers={"Authorization": f"Bearer {token}"})
        assert answer.status_code in (200, 201), answer.text
        return answer.json

    return post


def main(folder, post):
    database = post("database/", database_name="marts", sqlalchemy_uri="duckdb:///:memory:")["id"]

    def chart(mart, metric, by=()):
        path = str(folder / f"{mart}.parquet").replace("'", "''")
        sql = f"select * from read_parquet('{path}')"
        dataset = post("dataset/", database=database, table_name=f"{mart}_{len(by)}", sql=sql)["id"]
        query = {"columns": by, "metrics": [{"expressionType": "SQL", "sqlExpression": metric, "label": "value"}]}
        return post("chart/data", datasource={"id": dataset, "type": "table"}, queries=[query])["result"][0]["data"]

    for path in sorted(folder.glob("*.parquet")):
        [row] = chart(path.stem, "count(*)")
        assert row["value"] == len(duckdb.read_parquet(str(path)).fetchall())
        print(f"{path.stem}: {row['value']} rows")
    runs = duckdb.read_parquet(str(folder / "evalstrata__run_metrics.parquet"))
    wanted = {(name, run): rate for name, run, rate in runs.select("set_name, run, weighted_pass_rate").fetchall()}
    for row in chart("evalstrata__slice_metrics", METRIC, ["set_name", "run"]):
        rate = wanted.pop((row["set_name"], row["run"]))
        print(f"{row['set_name']} {row['run']}: Superset {row['value']}, evalstrata {rate}")
        assert row["value"] is None if rate is None else isclose(row["value"], rate)
    assert not wanted


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        main(Path(sys.argv[1]).resolve(), start_superset(Path(home)))
