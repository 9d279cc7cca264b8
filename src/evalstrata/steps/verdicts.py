"""Reads the verdicts model, and settles each run's verdicts."""

import json
from collections.abc import Mapping
from typing import NamedTuple

import pyarrow as pa

from evalstrata.errors import examples
from evalstrata.sets.eval_set import EvalSet
from evalstrata.sets.folders import Shelf
from evalstrata.steps.bridge import Relation, Session, note, rows_of, step, table_of
from evalstrata.steps.sets import read_sets
from evalstrata.steps.settings import Settings, read_settings
from evalstrata.steps.user_model import Node, UserModel
from evalstrata.verdicts.from_model import RunVotes, VerdictRow, gather_votes, merged
from evalstrata.verdicts.inherited import inherited_votes
from evalstrata.verdicts.votes import Vote, decide


class RunVerdicts(NamedTuple):
    """`passed` and `failed` are case ids, between spaces."""

    set_name: str
    run: str
    passed: str
    failed: str
    ignored_verdicts: int

    @property
    def verdicts(self) -> dict[str, bool]:
        return dict.fromkeys(self.passed.split(), True) | dict.fromkeys(self.failed.split(), False)


@step
def settle(session: Session, settings: Relation, sets: Relation, verdict_source: Relation) -> pa.Table:
    given = read_settings(settings)
    shelf, eval_sets = given.shelf(), {each.name: each for each in read_sets(sets).values()}
    rows = _model_rows(session, given, verdict_source, eval_sets)
    from_model, unknown_sets = gather_votes(rows, eval_sets, given.plan.name)
    if unknown_sets:
        note(f"Ignored {unknown_sets.total():,} verdicts for sets that are not here: {examples(unknown_sets)}.")

    settled = []
    for name, eval_set in eval_sets.items():
        new = {run: votes for (set_name, run), votes in from_model.items() if set_name == name}
        inherited = inherited_votes(shelf, eval_set) if eval_set.status == "draft" else {}
        stored = shelf.folders[name].votes.runs() if eval_set.status == "frozen" else []
        for run in sorted({*new, *inherited, *stored}):
            added = new.get(run, RunVotes())
            if eval_set.status == "frozen":
                verdicts = decide(_stored_with(shelf, name, run, added))
            else:
                verdicts = decide(merged(inherited.get(run, []), added.votes, run))
            passed, failed = (" ".join(k for k, v in verdicts.items() if v is kind) for kind in (True, False))
            settled.append(RunVerdicts(name, run, passed, failed, added.ignored))
    _say_what_needs_labels(eval_sets.get(given.plan.name), shelf, settled)
    return table_of(RunVerdicts, settled)


def _model_rows(
    session: Session, settings: Settings, verdict_source: Relation, eval_sets: Mapping[str, EvalSet]
) -> list[VerdictRow]:
    """Rows for conversations in no set come back as counts, since a judge may have scored all traffic."""
    described = json.loads(rows_of(verdict_source)[0]["description"])
    if not described:
        if settings.plan.verdicts:
            note(f"{settings.plan.verdicts} has not been built, so only the stored verdicts count.")
        return []
    model = UserModel(session, settings, Node.model_validate(described))
    model.require(["run", "conversation_id", "verdict"], "every verdict needs")
    known = {entry.conversation_id for each in eval_sets.values() for entry in each.manifest.entries.values()}
    set_name, run, key, grader, verdict = map(model.text, VerdictRow._fields[:5])
    groups = f"case when {model.has_id_among(known)} then {key} when {key} is null then '' end"
    sql = (
        "select set_name, run, min(id), grader, verdict, count(*) from ("
        f"select {set_name} as set_name, {run} as run, {key} as id, {grader} as grader, "
        f"{verdict} as verdict, {groups} as known_id from {model.from_sql}"
        ") as verdicts group by set_name, run, known_id, grader, verdict order by 1, 2, 3"
    )
    return [VerdictRow(*values) for values in model.values(sql)]


def _stored_with(shelf: Shelf, name: str, run: str, added: RunVotes) -> list[Vote]:
    store = shelf.folders[name].votes
    stored = store.read(run)
    if not added.votes or merged(stored, added.votes, run) == stored:
        return stored
    with shelf.locked():
        votes = merged(store.read(run), added.votes, run)
        store.write(run, votes)
    return votes


def _say_what_needs_labels(current: EvalSet | None, shelf: Shelf, settled: list[RunVerdicts]) -> None:
    if not (current and current.plan.amends in shelf.folders and current.plan.amends):
        return
    earlier = {case.case_id for case in shelf.open(current.plan.amends).cases()}
    cases = {case.case_id for case in current.cases()}
    needs = [f"{row.run} {len(cases - row.verdicts.keys()):,}" for row in settled if row.set_name == current.name]
    note(
        f"{current.name} keeps {len(cases & earlier):,} cases of {current.plan.amends}, and needs "
        f"{len(cases - earlier):,} new labels per run.{f' Still to label: {examples(needs)}.' if needs else ''}"
    )
