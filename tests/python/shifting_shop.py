"""A project whose traffic moves on after its window, with markup wherever a user can type."""

from user_project import TRAFFIC, UserProject, default_plan

MARKUP = "</script><img src=x onerror=\"document.title='run'\"><b>&amp;{{7*7}}"
HALF_LABELLED = "<b>v10</b> <a href='x'>&lt;"

# Ten more days: refunds go from 10% to 30%, and 2% are a new intent that always goes badly.
LATER_TRAFFIC = f"""
select
    'later_' || i as conversation_id,
    timestamp '2026-03-11' + to_minutes(i * 7919 % 14400) as started_at,
    'cust_' || i % 2900 as customer_id,
    case
        when i % 100 = 0 then 'legal' when i % 50 = 7 then '<i>lockers</i>'
        when i % 10 in (1, 2, 3) then 'refund' else 'status'
    end as intent,
    'secret words ' || case when i % 50 = 7 then 'about the Locker-code, ' else '' end || $${MARKUP}$$ as text,
    '[]' as context,
    case when i % 50 = 7 or i % 11 = 0 then 1 else 5 end as rating
from range(3000) as rows (i)
"""
VERDICTS = f"""
select 'v1' as run, conversation_id, intent != 'refund' or rating = 1 as verdict from logs
union all select 'v2', conversation_id, intent != 'legal' and (intent != 'refund' or customer_id like '%11') from logs
union all select $${HALF_LABELLED}$$, conversation_id, true from logs where intent != 'refund'
"""


def shifting_plan(**changes):
    strata = [
        {"name": "legal", "about": MARKUP, "rubric": MARKUP, "target": 10, "min_pass_rate": 0.8},
        {"name": "refund", "target": 10, "discard": {"when": "text like '<b>%'", "why": MARKUP}},
        {"name": "other", "target": 10},
    ]
    own = {
        "strata": strata,
        "verdicts": "verdicts",
        "baseline": "v1",
        "run_dates": {"v1": "2026-03-15", "v2": "2026-03-22"},
        "discovery": {"trouble": "rating <= 2  -- or worse", "watch": ["intent", "rating"]},
    }
    return default_plan(**own | changes)


def amended_plan(**changes):
    plan = shifting_plan(name="amended", amends="march", **changes)
    plan["strata"][1]["target"] = 14
    return plan


def build_shifting_shop(path):
    project = UserProject.create(path, shifting_plan(), f"{TRAFFIC} union all {LATER_TRAFFIC}")
    project.model("verdicts", f"{{% raw %}}{VERDICTS}{{% endraw %}}")
    project.set_plan(shifting_plan(discovery=None))
    project.evalstrata("freeze").expect(0)
    project.set_plan(amended_plan())
    project.log = project.evalstrata("freeze").expect(0).output
    return project
