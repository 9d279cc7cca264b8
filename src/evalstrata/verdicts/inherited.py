"""The votes that an amended set takes over from the earlier one."""

from evalstrata.sets.eval_set import EvalSet
from evalstrata.sets.folders import Shelf
from evalstrata.verdicts.votes import Vote


def inherited_votes(shelf: Shelf, draft: EvalSet) -> dict[str, list[Vote]]:
    if not draft.plan.amends:
        return {}
    earlier = shelf.folder(draft.plan.amends)
    staying = draft.manifest.entries
    return {run: [vote for vote in earlier.votes.read(run) if vote.case_id in staying] for run in earlier.votes.runs()}
