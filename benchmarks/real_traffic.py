"""Draws 150 cases from real chatbot queries whose outcomes are all known, and compares with the truth.

    python benchmarks/real_traffic.py HINT3.parquet [--seeds 1000]

The file is the test set of HINT3 (Arora et al., Haptik, 2020; ODbL), with `item_id`, `bot`, `text`,
and a `<system>_pred` and `<system>_pass` column for each of five systems.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from harness import UserProject, population, show

SYSTEMS = ("dialogflow", "luis", "rasa", "haptik", "bert")
FILTERS = {
    "long_message": "length(text) > 60",
    "mattress_short": "bot = 'sofmattress' and length(text) < 20",
    "mattress": "bot = 'sofmattress'",
    "order_trouble": "predicted_intent in ('ORDER_STATUS', 'ORDER_QUERY', 'ORDER_TAKING', 'CANCEL_ORDER')",
    "recommendation": "predicted_intent = 'RECOMMEND_PRODUCT'",
    "short_message": "length(text) < 20",
}


def build(folder: Path, data: Path) -> UserProject:
    reason = "The intent that the live system predicted."
    plan = {
        "name": "hint3",
        "seed": 0,
        "window": {"start": "2020-01-01", "end": "2020-01-02"},
        "conversations": "conversations",
        "outcome_columns": [f"{system}_{column}" for system in SYSTEMS for column in ("pred", "pass")],
        "verdicts": "outcomes",
        "budget_minutes": 900,
        "strata": [{"name": n, "reads_outcome": reason if "intent" in sql else None} for n, sql in FILTERS.items()],
    }
    project = UserProject.create(folder / "hint3", plan, traffic=None, filters=FILTERS)
    project.model(
        "conversations",
        "select *, item_id as conversation_id, date '2020-01-01' as started_at, haptik_pred as predicted_intent "
        f"from '{data}'",
    )
    runs = [
        f"select '{s}' as run, conversation_id, {s}_pass as verdict from {{{{ ref('conversations') }}}}"
        for s in SYSTEMS
    ]
    project.model("outcomes", " union all ".join(runs))
    project.build()
    return project


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=1000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        project = build(Path(folder), options.data.resolve())
        owner = " ".join(f"when {condition} then '{name}'" for name, condition in FILTERS.items())
        passes = ", ".join(f"{system}_pass" for system in SYSTEMS)
        rows = project.sql(
            f"select cast(conversation_id as text), case {owner} else 'other' end, {passes} from conversations"
        )
        drawn, from_dbt = project.drawn(), {run["run"]: run for run in project.mart("run_metrics")}
        columns = ("slice", "conversations", "cases", "sampling_rate_label")
        show("The draw", [{key: row[key] for key in columns} for row in project.mart("slices")])

    traffic = {
        s: [population.Conversation(row[0], row[1], bool(row[2 + n])) for row in rows] for n, s in enumerate(SYSTEMS)
    }
    plans = [
        population.plan_of([{"name": n} for n in FILTERS], seed=seed, budget_minutes=900)
        for seed in range(options.seeds)
    ]
    sets = [population.draw(plan, traffic["bert"], pool_size=1100) for plan in plans]
    assert len(drawn) == 150 and drawn == [case.conversation_id for case in sets[0].cases()], (
        "dbt and the library differ"
    )
    results = []
    for system, conversations in traffic.items():
        truth = np.mean([each.passes for each in conversations])
        rates = [population.estimate(eval_set, conversations) for eval_set in sets]
        results.append(
            {
                "run": system,
                "truth": truth,
                "dbt, seed 0": from_dbt[system]["weighted_pass_rate"],
                "bias": np.mean([rate.weighted_pass_rate for rate in rates]) - truth,
                "coverage": np.mean([rate.pass_rate_low <= truth <= rate.pass_rate_high for rate in rates]),
            }
        )
    show(f"Over {options.seeds:,} seeds", results, ".4f")


if __name__ == "__main__":
    main()
