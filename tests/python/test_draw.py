from collections import Counter
from hashlib import md5
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from population import Conversation, draw, estimate, numbered, plan_of

from evalstrata.errors import EvalstrataError
from evalstrata.sampling.edges import most_distant
from evalstrata.sampling.rarity import one_in, uniform_miss_chance


def only_other(target, **keys):
    return plan_of([{"name": "other", "target": target}], **keys)


def drawn_ids(eval_set, role="sampled"):
    return [case.conversation_id for case in eval_set.cases() if case.role == role]


@st.composite
def traffic(draw):
    rows = st.tuples(
        st.sampled_from(["a", "b", "other"]), st.none() | st.integers(1, 30), st.none() | st.integers(0, 3)
    )
    return [
        Conversation(f"id{n}", stratum, customer=customer and str(customer), spread=(key,))
        for n, (stratum, customer, key) in enumerate(draw(st.lists(rows, min_size=1, max_size=120)))
    ]


@given(traffic(), st.integers(1, 12), st.integers(0, 99), st.randoms())
def test_the_rules_hold_for_any_traffic(conversations, target, seed, random):
    plan = plan_of([{"name": name, "target": target} for name in ("a", "b", "other")], seed=seed)
    eval_set = draw(plan, conversations)
    cases, sizes = eval_set.cases(), Counter(each.stratum for each in conversations)
    by_id = {each.id: each for each in conversations}

    assert sum(eval_set.shares.values()) == pytest.approx(1)
    assert len({case.conversation_id for case in cases}) == len(cases)
    assert all(by_id[case.conversation_id].stratum == case.slice for case in cases)
    assert all(case.case_id == "c_" + md5(case.conversation_id.encode()).hexdigest()[:12] for case in cases)
    for drawn in eval_set.manifest.slices:
        own = [case for case in cases if case.slice == drawn.name]
        assert len(own) == min(target, sizes[drawn.name])
        assert sum(case.weight for case in own) == pytest.approx(sizes[drawn.name])
        customers = [by_id[case.conversation_id].customer or case.case_id for case in own]
        available = {each.customer or each.id for each in conversations if each.stratum == drawn.name}
        assert drawn.repeated_customers == len(customers) - len(set(customers))
        if not drawn.heavy_customers:
            assert len(set(customers)) == min(target, len(available))
    assert draw(plan, random.sample(conversations, len(conversations))).manifest == eval_set.manifest


def test_without_spread_a_slice_is_the_lowest_ranks():
    conversations = numbered("other", 200)
    by_rank = sorted((each.id for each in conversations), key=lambda key: md5(f"1|{key}".encode()).hexdigest())
    assert drawn_ids(draw(only_other(9, spread_by=[]), conversations)) == by_rank[:9]


def test_spread_takes_one_case_from_each_block_of_three():
    conversations = [Conversation(str(n), spread=(n,)) for n in range(400)]
    first = sorted(map(int, drawn_ids(draw(only_other(30, spread_by=[]), conversations))))
    spread = sorted(map(int, drawn_ids(draw(only_other(10), conversations))))
    assert [first.index(key) // 3 for key in spread] == list(range(10))


@pytest.mark.parametrize("size", [5, 7, 10, 14])
def test_spread_keeps_equal_chances_when_blocks_cannot_be_full(size):
    conversations = [Conversation(str(n), spread=(n,)) for n in range(size)]
    seen = Counter(key for seed in range(1500) for key in drawn_ids(draw(only_other(4, seed=seed), conversations)))
    assert [seen[each.id] / 1500 for each in conversations] == pytest.approx([4 / size] * size, abs=0.045)


def test_a_heavy_customer_keeps_their_share():
    heavy = [Conversation(f"bot{n}", passes=False, customer="bot") for n in range(90)]
    conversations = heavy + [Conversation(f"id{n}", customer=f"c{n}") for n in range(210)]
    sets = [draw(only_other(10, seed=seed), conversations) for seed in range(400)]
    rates = [estimate(eval_set, conversations).weighted_pass_rate for eval_set in sets]
    assert sum(rates) / len(rates) == pytest.approx(0.7, abs=0.02)
    assert sets[0].manifest.slices[0].heavy_customers == 1


def test_edge_cases_carry_no_weight_and_leave_the_sample_alone():
    conversations = numbered("other", 80)
    plain = draw(only_other(5), conversations)
    odd = sorted({each.id for each in conversations} - set(drawn_ids(plain)))[:2]
    texts = {each.id: "where is my order" for each in conversations} | {odd[0]: "zzz qqq", odd[1]: "12345 678"}
    plan = plan_of([{"name": "other", "target": 5, "edge_cases": 3}])
    with_edges = draw(plan, conversations, read_contents=lambda keys: texts)
    assert drawn_ids(with_edges) == drawn_ids(plain)
    assert set(odd) < set(drawn_ids(with_edges, "edge"))
    assert [case.weight for case in with_edges.cases() if case.role == "edge"] == [None] * 3


def test_edge_cases_use_embeddings_and_pass_over_blanks():
    vectors = {"east": [1, 0], "also_east": [9, 0.1], "none": None, "west": [-2, 0], "north": [0, 3]}
    assert set(most_distant(vectors, 3)) == {"east", "west", "north"}
    assert most_distant({"a": " ", "b": None, "c": "hello"}, 2) == ["c"]


def test_a_conversation_that_is_also_authored_is_in_the_set_once():
    conversations = numbered("other", 50)
    first = drawn_ids(draw(only_other(5), conversations))[0]
    strata = [{"name": "postmortem", "authored": True, "min_pass_rate": 1}, {"name": "other", "target": 5}]
    eval_set = draw(plan_of(strata), conversations, authored={"postmortem": [first]})
    assert drawn_ids(eval_set, "authored") == [first]
    assert first not in drawn_ids(eval_set)
    assert len(drawn_ids(eval_set)) == 5


def test_one_id_in_two_authored_strata_is_refused():
    strata = [{"name": name, "authored": True, "min_pass_rate": 1} for name in "ab"]
    with pytest.raises(EvalstrataError, match="in the set twice: same"):
        draw(plan_of(strata), numbered("other", 9), authored={"a": ["same"], "b": ["same"]})


def test_rarity_in_words_and_chances():
    assert [one_in(1196, 15), one_in(123_629, 12), one_in(3, 2), one_in(3, 3)] == [
        "1 in 80",
        "1 in 10,302",
        "1 in 1.5",
        "1 in 1",
    ]
    assert uniform_miss_chance(1200, 400_000, 200) == pytest.approx(0.997**200, abs=1e-3)
    assert uniform_miss_chance(2, 5, 2) == pytest.approx(0.3)
    assert uniform_miss_chance(4, 5, 2) == 0


def test_an_amendment_keeps_its_cases_when_a_target_rises():
    conversations = [Conversation(str(n), customer=str(n % 300), spread=(n % 7,)) for n in range(900)]
    earlier = draw(only_other(10), conversations)
    amended = draw(only_other(70, name="more", amends="drawn"), conversations, earlier)
    assert drawn_ids(amended)[:10] == drawn_ids(earlier)
    assert len({int(key) % 300 for key in drawn_ids(amended)}) == 70


def test_a_case_that_moves_to_a_new_stratum_stays_only_if_it_is_drawn():
    before = [Conversation(str(n), spread=(n,)) for n in range(600)]
    after = [each._replace(stratum="incident") if int(each.id) % 2 else each for each in before]
    strata = [{"name": "incident", "target": 4}, {"name": "other", "target": 20}]
    earlier = draw(only_other(20), before)
    amended = draw(plan_of(strata, name="more", amends="drawn"), after, earlier)
    assert amended.manifest.slices[0].order == draw(plan_of(strata), after).manifest.slices[0].order
    assert {key for key in drawn_ids(earlier) if int(key) % 2 == 0} <= set(drawn_ids(amended))


@pytest.mark.parametrize("change", ["a stratum splits off", "the stratum grows"])
def test_amended_sets_stay_unbiased(change):
    random = Random(0)
    hard = [Conversation(f"h{n}", "hard", random.random() < 0.3, spread=(n,)) for n in range(60)]
    easy = [Conversation(f"e{n}", "other", n > 25, spread=(n,)) for n in range(140)]
    together, apart = [each._replace(stratum="other") for each in hard] + easy, hard + easy
    one, two = [{"name": "other", "target": 30}], [{"name": "hard", "target": 15}, {"name": "other", "target": 30}]
    stages = [(one, together), (two, apart)][:: 1 if change == "a stratum splits off" else -1]
    rates = []
    for seed in range(1500):
        earlier = draw(plan_of(stages[0][0], seed=seed), stages[0][1])
        amended = draw(plan_of(stages[1][0], seed=seed, name="next", amends="drawn"), stages[1][1], earlier)
        rates.append(estimate(amended, apart).weighted_pass_rate)
    assert sum(rates) / len(rates) == pytest.approx(sum(each.passes for each in apart) / 200, abs=0.005)
