import pytest
from population import plan_of

from evalstrata.checks.blindness import Lineage, Model, check_selection
from evalstrata.errors import EvalstrataError


def check(sql="select conversation_id from traffic", traffic="select * from raw", helper=None, **keys):
    plan = plan_of([{"name": "a", "target": 8, **keys}], outcome_columns=["Rating"])
    models = {"traffic": Model(sql=traffic), "stratum_a": Model(["traffic"], sql)}
    if helper:
        models["helper"] = helper if isinstance(helper, Model) else Model(["traffic"], helper)
        models["stratum_a"] = Model(["helper"], sql)
    try:
        check_selection(Lineage(plan, models, "duckdb", {"conversation_id", "intent", "rating"}))
    except EvalstrataError as refusal:
        return str(refusal)
    return None


@pytest.mark.parametrize(
    "sql",
    [
        "select conversation_id from traffic where rating < 3",
        'select conversation_id from traffic as t where t."RATING" < 3',
        "with s as (select *, rating as stars from traffic) select conversation_id from s where stars < 3",
        "select conversation_id from (select * rename (rating as stars) from traffic) where stars < 3",
        "select conversation_id from traffic join lows using (rating)",
        "select conversation_id from traffic where (feedback).rating < 3",
        "select conversation_id from traffic order by rating limit 9",
        "select conversation_id from traffic where len(list_filter([1], lambda x: x > rating)) > 0",
    ],
)
def test_a_read_of_an_outcome_is_found(sql):
    assert "stratum_a reads the outcome column rating" in check(sql)
    assert check(sql, reads_outcome="The incident is defined by it.") is None


@pytest.mark.parametrize(
    "sql",
    [
        "select conversation_id from traffic where columns('rat.*') < 3",
        "select conversation_id from traffic as t where to_json(t) like '%1%'",
        "select conversation_id from traffic where traffic['rating'] < 3",
        "select conversation_id from traffic where #3 < 3",
        "select a as conversation_id from traffic as t (a, b, c) where c < 3",
        "with s (conversation_id, b, c) as (select * from traffic) select conversation_id from s where c < 3",
        "select conversation_id from traffic natural join lows",
        "select * from query('select 1')",
        "select * from traffic order by 3 limit 9",
        "select conversation_id from traffic where hash(*columns(*)) > 0",
        "select ((( from",
    ],
)
def test_what_cannot_be_analysed_counts_as_a_read(sql):
    assert "counts as reading an outcome" in check(sql)


@pytest.mark.parametrize(
    "sql",
    [
        "select * from traffic where intent = 'returns'",
        "with s as (select t.* from traffic as t) select * from s",
        "select * exclude (rating) from traffic",
        "select conversation_id from traffic where intent = 'rating' -- not by rating\n /* rating */",
        "select conversation_id from traffic where credit_rating = 'A' and rating_asked",
        "select rating.conversation_id from traffic as rating",
        "select conversation_id from messages group by 1 having count(*) > 9",
        "select conversation_id from traffic where len(list_filter(tags, lambda x: x = 'a')) > 0",
        "with intent as (select * from traffic) select conversation_id from intent where intent = 'a'",
    ],
)
def test_a_blind_query_is_let_through(sql):
    assert check(sql) is None


def test_an_outcome_is_followed_through_other_models():
    aliased = check("select * from traffic where unhappy", traffic="select *, rating < 3 as unhappy from raw")
    assert "reads unhappy, which is computed from an outcome column" in aliased
    assert "selects through helper" in check("select * from helper", helper="select * from traffic where rating < 3")
    assert "reads stars" in check("select * from helper where stars < 3", helper="select *, rating stars from traffic")
    assert check("select * from helper", helper="select if(rating < 3, id, null) as conversation_id from traffic")
    assert check("select * from helper where b < 3", helper="select 1 a, 2 b union select id, rating from traffic")
    assert "Python code" in check("select * from helper", helper=Model(unreadable="Python code"))


def test_an_outcome_that_only_passes_through_is_no_read():
    helper = "select conversation_id, intent, rating from traffic order by rating"
    assert check("select conversation_id from helper where intent = 'a'", helper=helper) is None
    assert check(traffic="select * from raw where rating is not null") is None


def test_no_reason_lets_a_discard_rule_read_an_outcome():
    refusal = check(discard={"when": "RATING > 3 -- dull", "why": "Dull."}, reads_outcome="Because.")
    assert "The discard rule of a reads the outcome column rating" in refusal
    assert check(discard={"when": "intent = 'rating'", "why": "Off topic."}) is None


@pytest.mark.parametrize("clause", ["where random() < 0.1", "using sample 10", "where started_at > now()"])
def test_a_stratum_that_cannot_repeat_is_refused(clause):
    assert "no two draws would agree" in check(f"select conversation_id from traffic {clause}")


@pytest.mark.parametrize(
    "traffic",
    [
        "select id, unhappy from a union all select id, rating from b",
        "with x (conversation_id, unhappy) as (select id, rating from raw) select * from x",
        "select r.*, f.id is not null as unhappy from raw r left join feedback f on f.id = r.id and f.rating < 2",
        "with bad as (select id from feedback where rating < 2) select *, id in (from bad) as unhappy from raw",
        "with bad as (select id, true as unhappy from feedback where rating < 2) from raw left join bad using (id)",
        """with bad as (select id from feedback where rating < 2), worst as (select * from bad)
        select raw.*, worst.id is not null as unhappy from raw left join worst using (id)""",
        "select *, exists (select 1 from feedback f where f.id = raw.id and rating < 2) as unhappy from raw",
        "select *, row_number() over w = 1 as unhappy from raw window w as (order by rating)",
    ],
)
def test_a_column_that_tells_an_outcome_is_one(traffic):
    assert "reads unhappy" in check("select conversation_id from traffic where unhappy", traffic)
    assert check("select conversation_id from traffic where intent = 'a'", traffic) is None


def test_rules_whose_rows_depend_on_other_rows_or_on_chance_are_refused():
    assert "window function" in check(discard={"when": "row_number() over (partition by text) > 1", "why": "Twice."})
    assert "no two draws" in check("select * from helper", helper="select * from traffic where random() < 0.5")
    assert "no two draws" in check("select conversation_id from traffic limit 50")
    assert check("select * from helper", helper="select *, now() as loaded_at from traffic") is None
