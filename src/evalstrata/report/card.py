"""The dataset card: a set described in Markdown, from its tracked files alone."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from tabulate import tabulate

from evalstrata.drift.changes import ShareChanges
from evalstrata.drift.history import Measurement, as_frozen
from evalstrata.errors import examples
from evalstrata.plan.schema import OTHER, Drift
from evalstrata.report.blocks import Block, Bullets, Callout, Cell, Fold, Section, Table
from evalstrata.report.wording import counted, percent, span
from evalstrata.scoring.decision_formats import markdown_text
from evalstrata.scoring.rates import FEWEST_CASES
from evalstrata.sets.eval_set import EvalSet

ROLES = {
    "sampled": "A probability sample of its slice. Only these have a weight, and enter the weighted rate.",
    "edge": "Picked for being unlike each other. They enter no rate.",
    "authored": "Written for the set. They have a rate of their own, and say nothing of how often this happens.",
}


def dataset_card(eval_set: EvalSet, history: Sequence[Measurement] = (), extra: Iterable[Section] = ()) -> str:
    """`history` is what `drift.history.read_history` gives. `extra` sections go last."""
    sections = [*(write(eval_set) for write in SECTIONS), _drift(eval_set, history), *extra]
    parts = [f"# Eval set {markdown_text(eval_set.name)}"]
    for section in filter(None, sections):
        parts += [f"## {markdown_text(section.title)}", *map(_markdown, section.blocks)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _source(eval_set: EvalSet) -> Section:
    manifest, plan = eval_set.manifest, eval_set.plan
    facts = [
        f"Status: {eval_set.status}{f', an amendment of {plan.amends}' if plan.amends else ''}.",
        f"Traffic: {counted(eval_set.traffic, 'conversation')} of the model {plan.conversations}.",
        f"Window: {span(plan.window.start, plan.window.end)} (UTC).",
        f"Shares measured on: {manifest.measured_on}.",
        f"Seed: {plan.seed}.",
    ]
    return Section("Source", [Bullets(facts)])


def _slices(eval_set: EvalSet) -> Section:
    rows: list[dict[str, str | Cell]] = []
    for drawn in eval_set.manifest.slices:
        stratum, cases = eval_set.plan.stratum(drawn.name), len(eval_set.counted(drawn))
        rows.append(
            {
                "Slice": drawn.name,
                "Traffic share": percent(eval_set.shares.get(drawn.name)) or "authored",
                "Cases": f"{cases:,}",
                "Weight": f"{drawn.conversations / cases:,.1f}" if cases and not stratum.authored else "",
                "Floor": f"{stratum.min_pass_rate:g}" if stratum.min_pass_rate else "",
                "About": stratum.about or "",
            }
        )
    how = (
        "Slices are sampled unequally, so a plain average over the cases describes no traffic. Report each slice. "
        "For one number, weight each sampled case by its weight, which is the conversations that it stands for."
    )
    return Section("Slices", [how, Table(rows)])


def _discards(eval_set: EvalSet) -> Section:
    rows: list[dict[str, str | Cell]] = []
    for drawn in eval_set.manifest.slices:
        if rule := eval_set.plan.stratum(drawn.name).discard:
            matched = drawn.conversations + drawn.discarded
            rate = percent(drawn.discarded / matched) if matched else ""
            discarded = Cell(f"{drawn.discarded:,} of {matched:,}", rate)
            rows.append({"Slice": drawn.name, "Discarded": discarded, "When": rule.when, "Why": rule.why})
    passed_on = "A discarded conversation is still traffic, and counts in a later slice."
    return Section("Discards", [passed_on, Table(rows)] if rows else ["No slice has a discard rule."])


def _roles(eval_set: EvalSet) -> Section:
    roles = Counter(case.role for case in eval_set.cases())
    rows = [{"Role": role, "Cases": f"{count:,}", "Meaning": ROLES.get(role, "")} for role, count in roles.items()]
    return Section("Roles", [Table(rows)])


def _gaps(eval_set: EvalSet) -> Section:
    manifest, plan = eval_set.manifest, eval_set.plan
    sizes = {drawn.name: len(eval_set.counted(drawn)) for drawn in manifest.slices}
    gaps = [
        "Traffic outside the window. The weights hold only while the mix of traffic stays as it was.",
        "Problems that no slice was defined for. A rare one is unlikely to have a case here.",
    ]
    if share := eval_set.shares[OTHER]:
        gaps.append(f"No filter describes {percent(share)} of the traffic. It has {counted(sizes[OTHER], 'case')}.")
    if quiet := manifest.days_without_traffic:
        gaps.append(f"Days of the window with no traffic: {examples(quiet)}.")
    if empty := [name for name, size in sizes.items() if not size and (name != OTHER or share)]:
        gaps.append(f"Slices with no cases: {examples(empty)}.")
    if small := [name for name, size in sizes.items() if 0 < size < FEWEST_CASES]:
        gaps.append(f"Slices with under {FEWEST_CASES} cases, too few to judge by: {examples(small)}.")
    gaps += [
        f"{stratum.name} is picked by what the assistant did at the time, so it can miss a newer version's faults."
        for stratum in plan.strata
        if stratum.reads_outcome
    ]
    if eval_set.excluded:
        gaps.append(f"{counted(len(eval_set.excluded), 'case')} that an amendment excluded.")
    if eval_set.erased:
        gaps.append(f"{counted(len(eval_set.erased), 'conversation')} erased on request.")
    return Section("What the set does not cover", [Bullets(gaps)])


def _drift(eval_set: EvalSet, history: Sequence[Measurement]) -> Section | None:
    if not history:
        return None
    latest = history[-1]
    changes = ShareChanges(as_frozen(eval_set), latest)
    found = (
        f"The shares were last recorded on {latest.measured_on}, for {span(latest.window_start, latest.window_end)}. "
        f"Beyond sampling noise, {percent(changes.shift)} of the traffic had moved to another slice."
    )
    return Section("Drift", [found, Bullets(changes.warnings(eval_set.plan.drift or Drift()))])


# In the card's order. A section that has nothing to say returns None.
SECTIONS: tuple[Callable[[EvalSet], Section | None], ...] = (_source, _slices, _discards, _roles, _gaps)


def _markdown(block: Block) -> str:
    match block:
        case str(text) | Callout(text):
            return markdown_text(text)
        case Bullets(items):
            return "\n".join(f"- {markdown_text(item)}" for item in items)
        case Fold(title, blocks):
            return "\n\n".join([f"### {markdown_text(title)}", *map(_markdown, blocks)])
        case Table(rows) if rows:
            cells = [[markdown_text(f"{c.text} ({c.note})" if c.note else c.text) for c in row] for row in block.cells]
            return tabulate(cells, [*map(markdown_text, block.headings)], tablefmt="github", disable_numparse=True)
        case _:
            return ""
