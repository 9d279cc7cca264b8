"""Generation through the real client, against servers on loopback."""

import csv
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from help_centre import completion, demo_fixture, endpoint, pages_fixture  # noqa: F401

from evalstrata.classes.store import ClassList
from evalstrata.classes.writers import LocalModel

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
RATE_LIMIT, BROKEN = (429, '{"error": {"message": "slow down"}}'), (500, "oops")
MALFORMED = [(200, "<html>"), (200, '{"choices": []}'), completion(None), completion("What ab", "length")]
OWN_PYTHON = """
from evalstrata.classes.store import Seed

def one_page(space, salt, *, page: str):
    return (Seed(evidence=(chunk,)) for chunk in space.shuffled(salt) if chunk.document == page)

def no_money(space, case):
    return "it is about money" if "bank" in case.message else None
"""


def single_hop(target):
    return {"id": "single_hop", "target": target}


def files(centre):
    return {path.name: path.read_bytes() for path in centre.path.glob("classes/*")}


def test_a_class_is_filled_from_unused_chunks_in_every_voice(pages):
    pages.list_classes(single_hop(24))
    with endpoint() as server:
        pages.generate(server).expect(0, f"Tokens: {100 * len(server.requests):,} in", "24/24")
    cases = pages.cases("single_hop")
    assert len({case["seed"]["evidence"][0]["id"] for case in cases}) == 24
    assert (len({case["persona"] for case in cases}), len({case["phrasing"] for case in cases})) == (6, 4)
    pages.cli("classes", "verify").expect(0, "24 of 24")


def test_faults_lose_no_finished_case_and_the_next_run_resumes(pages):
    pages.list_classes(single_hop(6))
    with endpoint(
        None, RATE_LIMIT, None, *MALFORMED[:2], None, *MALFORMED[2:], "hang", "hang", *[BROKEN] * 4
    ) as server:
        outcome = pages.generate(server, "--timeout", "1", "--retries", "1")
        outcome.expect(2, "5 requests in a row failed", "timed out 1", "malformed reply 3", "cut short", "HTTP 500 2")
        finished, asked = pages.cases("single_hop"), len(server.requests)
        assert len(finished) == 3
        pages.generate(server).expect(0)
        assert len(server.requests) == asked + 3
    assert pages.cases("single_hop")[:3] == finished


def test_replies_are_paid_for_once(pages):
    pages.list_classes(single_hop(3))
    with endpoint() as server:
        pages.generate(server).expect(0)
        before = files(pages)
        shutil.rmtree(pages.path / "classes")
        pages.generate(server).expect(0, "From the cache: 3")
        assert len(server.requests) == 3
    assert files(pages) == before


def test_near_duplicates_are_dropped_and_the_shortfall_is_reported(pages):
    pages.list_classes({"id": "out_of_scope", "target": 3, "verify": "nothing_above_threshold"})
    wordings = iter(
        ["Can I swap my concert ticket?", "Could I swap my concert ticket?", "can i swap my concert tickets"]
    )
    with endpoint(reply=lambda prompt: next(wordings)) as server:
        pages.generate(server, "--max-attempts", "3").expect(1, "near_duplicate 2", "2 short of its target")
    assert len(pages.cases("out_of_scope")) == 1


def test_only_the_given_address_is_called_and_only_with_a_given_key(pages, monkeypatch):
    with endpoint() as server, endpoint() as other:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "ambient")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: ambient\nauthorization: Bearer ambient")
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        monkeypatch.setenv("MY_KEY", "chosen")
        pages.list_classes(single_hop(1))
        pages.cli("classes", "generate", "--model", "echo").expect(2, "Choose the generator")
        pages.generate(server).expect(0)
        pages.list_classes(single_hop(2))
        server.script = [(307, ""), (401, '{"error": {"message": "bad key chosen"}}')]
        pages.generate(server).expect(2, "HTTP 307")
        pages.generate(server, "--api-key-env", "MY_KEY", "--request", "{seed: 1}").expect(2, "bad key [key]")
    (plain, _), _, (keyed, body) = server.requests
    assert "authorization" not in plain.lower()
    assert "Bearer chosen" in keyed
    assert "ambient" not in plain + keyed
    assert (body["seed"], other.requests) == (1, [])


def test_adding_regenerating_and_repairing_leave_other_classes_byte_identical(demo):
    before, old_ids = files(demo), demo.ids("single_hop")
    with (demo.path / "classes.yaml").open("a") as file:
        file.write(
            "  - {id: money, desc: Money., target: 2, expect: Gives the amount.,\n"
            "     seed: {random_chunk: {matching: refund|fee|VAT}},\n"
            "     verify: [retrieved, {message_lacks: {pattern: xyz}}]}\n"
        )
    with endpoint(*[BROKEN] * 5) as server:
        demo.generate(server, "single_hop", "--regenerate", "--retries", "0").expect(2)
        assert files(demo) == before
        demo.generate(server).expect(0)
        assert before.items() < files(demo).items()
        demo.generate(server, "single_hop", "--regenerate").expect(0)
        assert not demo.ids("single_hop") & old_ids
        (demo.path / "unpublished/gift-cards.md").rename(demo.path / "docs/gift-cards.md")
        kept = demo.ids("unanswerable") - demo.failing()
        demo.generate(server, "--repair").expect(0, "Dropped s_")
    assert kept < demo.ids("unanswerable")
    assert {name for name in before if files(demo)[name] != before[name]} == {"single_hop.json", "unanswerable.json"}
    demo.cli("classes", "verify").expect(0)


def test_a_class_can_be_the_users_own_python(pages):
    pages.write("own.py", OWN_PYTHON)
    own = {"seed": {"own.py:one_page": {"page": "team.md"}}, "verify": "own.py:no_money", "expect": "Answers."}
    pages.list_classes({"id": "team", "target": 4, **own})
    with endpoint() as server:
        pages.generate(server).expect(1, "own.py:no_money 1", "no unused seeds")
    assert len(pages.ids("team", "team.md")) == 3


def test_the_nli_model_proposes_contradictions_and_only_confirmed_ones_become_cases(pages):
    pages.write("docs/one.md", "Guests are allowed to download the invoices that are shared with them.")
    pages.write("docs/two.md", "Guests are not allowed to download the invoices that are shared with them.")
    pages.list_classes({"id": "contradiction", "target": 1})
    with endpoint() as server:
        pages.generate(server).expect(1, "wait for a person's yes or no")
        assert server.requests == []
        rows = pages.sheet("classes/contradictions.csv")
        assert sorted(row["text_a"].split()[0] for row in rows) == ["Guests", "When", "You"]  # and no paraphrase
        with (pages.path / "classes/contradictions.csv").open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
            writer.writeheader()
            writer.writerows(
                row | {"confirmed": "Yes", "confirmed_by": "a test"} for row in rows if "Guests" in str(row)
            )
        pages.generate(server).expect(0)
    assert {chunk["document"] for chunk in pages.cases("contradiction")[0]["seed"]["evidence"]} == {"one.md", "two.md"}


def test_stale_facts_come_from_history_and_verify_without_it(pages):
    pages.list_classes({"id": "stale_fact", "target": 3})
    with endpoint() as server:
        pages.generate(server).expect(1, "git has no history")
        pages.commit("2020-01-01")
        pages.edit("docs/invoices.md", "25 MB", "50 MB")
        pages.edit("docs/team.md", "Only an admin can invite people", "Only an admin can invite colleagues")
        pages.edit(
            "docs/billing.md", "It goes back to the card you paid with", "It never goes back to the card you paid with"
        )
        pages.commit("2021-01-01")
        pages.generate(server).expect(1, "No fact has been edited since")
        pages.list_classes({"id": "stale_fact", "target": 3, "seed": {"edited_facts": {"since": "2020-06-01"}}})
        pages.generate(server).expect(1, "1 short")
    assert [case["seed"]["restored"][0]["document"] for case in pages.cases("stale_fact")] == [
        "invoices.md",
        "billing.md",
    ]
    shutil.rmtree(pages.path / ".git")
    pages.cli("classes", "verify").expect(0, "2 of 2")


@pytest.fixture
def real_server():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    program = Path(sys.executable).with_name("transformers")
    options = ["--host", "127.0.0.1", "--port", str(port), "--dtype", "float32"]
    with subprocess.Popen([program, "serve", SMALL_MODEL, *options]) as server:
        try:
            while True:
                assert server.poll() is None, "the server ended"
                with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def test_a_real_model_behind_a_real_server_writes_a_case(pages, real_server):
    topics = {"other_products": {"topics": ["a delayed flight", "a lawn mower", "a hotel booking"]}}
    pages.list_classes({"id": "out_of_scope", "target": 1, "seed": topics})
    options = ["--model", SMALL_MODEL, "--request", "{temperature: 0, max_tokens: 100}"]
    outcome = pages.cli("classes", "generate", "--endpoint", real_server, *options).expect(0)
    assert "Tokens: 0" not in outcome.output
    assert [case.written_by for _, case in ClassList(pages.path / "classes.yaml").cases()] == [SMALL_MODEL]


def test_a_local_model_answers_in_this_process():
    reply = LocalModel(SMALL_MODEL).write("What is the capital of France? Answer in one word.")
    assert "Paris" in reply.text
    assert 0 < reply.completion_tokens < 120
