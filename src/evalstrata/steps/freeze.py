"""Gives a draft its content, and freezes it."""

from dataclasses import replace

import pyarrow as pa

from evalstrata.errors import EvalstrataError, examples
from evalstrata.sampling.amendment import staying_cases
from evalstrata.sets import content
from evalstrata.sets.eval_set import EvalSet
from evalstrata.sets.folders import Shelf
from evalstrata.sets.freezing import freeze
from evalstrata.sets.private import places, private_files
from evalstrata.steps.bridge import note
from evalstrata.steps.source import Source
from evalstrata.verdicts.inherited import inherited_votes


def with_content(models: Source, shelf: Shelf, draft: EvalSet) -> tuple[EvalSet, pa.Table]:
    """Hashes and rows. A sampled case that an amendment keeps is what was labelled, not today's row."""
    tombstones, wanted = shelf.tombstones, draft.manifest.entries.keys() - draft.erased
    earlier = shelf.folder(draft.plan.amends).manifest if draft.plan.amends else None
    authored = {e.case_id for s in draft.plan.authored for e in draft.manifest.slice(s.name).cases}
    unread = wanted - (earlier.entries.keys() - authored if earlier else set())
    found = models.case_rows(draft.manifest, unread)
    erased = draft.erased.union(*(content.erased_cases(rows, tombstones) for rows in found))
    parts = [content.without_erased(rows, tombstones) for rows in found]
    manifest = content.sealed(draft.manifest, parts, earlier)
    if earlier:
        kept = wanted - erased - {key for rows in parts for key in rows["case_id"].to_pylist()}
        parts.insert(0, content.only(private_files(shelf, earlier.name).read_cases(earlier, tombstones), kept))
    return replace(draft, manifest=manifest, erased=erased), content.combined(parts)


def freeze_draft(shelf: Shelf, draft: EvalSet, rows: pa.Table) -> None:
    plan = draft.plan
    if lacking := draft.manifest.entries.keys() - draft.erased - set(rows["case_id"].to_pylist()):
        fix = f"Restore the cases.parquet of {plan.amends}" if plan.amends else "Build again"
        raise EvalstrataError(f"Nothing was frozen: there is no content for {examples(sorted(lacking))}. {fix}.")
    freeze(shelf, draft, rows, inherited_votes(shelf, draft))
    if plan.amends:
        earlier, private = private_files(shelf, plan.amends), places(shelf, plan.name)[0]
        private.inherit_answers(
            earlier, staying_cases(draft.manifest, shelf.folder(plan.amends).manifest) - draft.erased
        )
    note(
        f"Froze {plan.name} with {len(draft.cases()):,} cases. Commit {shelf.path}. "
        f"{places(shelf, plan.name)[0].cases_file} stays out of git, and once the logs expire it is the only "
        f"copy of the cases{'' if plan.cases_path else ': back it up, or set `cases_path` to durable storage'}."
    )
