"""A decision for people and for CI: slices first, the weighted rate last."""

import json
import re
from collections.abc import Callable
from dataclasses import asdict
from xml.etree import ElementTree

from tabulate import tabulate

from evalstrata.errors import examples
from evalstrata.scoring.decision import Decision
from evalstrata.scoring.gates import Gate
from evalstrata.scoring.rates import RunRate, SliceRate

WORST_FIRST = ("fail", "incomplete", "waived", "pass")


def as_text(decision: Decision) -> str:
    return _page(decision, "simple", str)


def as_markdown(decision: Decision) -> str:
    return _page(decision, "github", markdown_text)


def as_json(decision: Decision) -> str:
    return json.dumps(asdict(decision), default=str, indent=2) + "\n"


def as_junit(decision: Decision) -> str:
    blocking = sum(gate.status != "pass" for gate in decision.gates)
    root = ElementTree.Element("testsuites")
    name, tests = f"{decision.set_name} {decision.run}", str(len(decision.gates))
    suite = ElementTree.SubElement(root, "testsuite", name=name, tests=tests, failures=str(blocking), errors="0")
    for gate in decision.gates:
        case = ElementTree.SubElement(suite, "testcase", classname=gate.slice or decision.set_name, name=gate.rule)
        detail = "".join(filter(str.isprintable, gate.detail))
        if gate.status != "pass":
            ElementTree.SubElement(case, "failure", type=gate.status, message=detail).text = gate.case_ids
        ElementTree.SubElement(case, "system-out").text = detail
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=True) + "\n"


def _page(decision: Decision, style: str, escape: Callable[[str], str]) -> str:
    def table(rows: list[dict[str, str]]) -> str:
        escaped = [{escape(key): escape(cell) for key, cell in row.items()} for row in rows]
        return tabulate(escaped, headers="keys", tablefmt=style, disable_numparse=True)

    findings = [_finding(gate) for gate in decision.gates if _needs_a_line(gate)]
    if decision.failed_edge_cases:
        findings.append(f"Edge cases that failed, and do not block: {examples(decision.failed_edge_cases)}.")
    floors = [_floor_row(gate) for gate in decision.gates if gate.false_block_rate is not None]
    parts = [
        table(_slice_rows(decision)),
        table(floors),
        "\n".join(f"- {escape(finding)}" for finding in findings),
        escape(_verdict(decision)),
        escape(_headline(decision)),
    ]
    return "\n\n".join(filter(None, parts))


def _slice_rows(decision: Decision) -> list[dict[str, str]]:
    before = {rate.slice: rate for rate in decision.baseline_slices}
    rows = []
    for rate in decision.slices:
        own = [gate for gate in decision.gates if gate.slice == rate.slice]
        if not (rate.cases or own or rate.traffic_share):
            continue
        drops = [gate.detectable_drop for gate in own if gate.detectable_drop is not None]
        row = {
            "slice": rate.slice,
            "traffic": "authored" if rate.traffic_share is None else f"{rate.traffic_share:.1%}",
        }
        if before:
            row[f"{decision.baseline} "] = _score(before[rate.slice])
        row |= {
            f"{decision.run}  ": _score(rate),
            "rate (95% interval)": _rate(rate) + ", too few cases" * (rate.too_few and rate.cases > 0),
            "sees a drop of": f"{min(drops):.2f}" if drops else "",
            "gate": min(map(_status, own), key=WORST_FIRST.index, default=""),
        }
        rows.append(row)
    return rows


def _floor_row(gate: Gate) -> dict[str, str]:
    return {
        "floor on": gate.slice or "",
        "if truly at": f"{gate.healthy_pass_rate:.2f}",
        "blocks by chance": f"{gate.false_block_rate:.1%}",
    }


def _score(rate: SliceRate) -> str:
    missing = rate.cases - rate.labelled
    return f"{rate.passes}/{rate.cases}" + (f" ({missing} missing)" if missing else "")


def _rate(rate: SliceRate) -> str:
    if rate.pass_rate is not None:
        return f"{rate.pass_rate:.2f} ({rate.pass_rate_low:.2f} to {rate.pass_rate_high:.2f})"
    return f"between {rate.worst_case:.2f} and {rate.best_case:.2f}" if rate.cases else ""


def _status(gate: Gate) -> str:
    return "waived" if gate.waived else gate.status


def _needs_a_line(gate: Gate) -> bool:
    return _status(gate) != "pass" or (gate.rule == "regression" and bool(gate.case_ids))


def _finding(gate: Gate) -> str:
    return f"{gate.slice or 'The whole set'}, {gate.rule}: {_status(gate)}. {gate.detail}"


def _verdict(decision: Decision) -> str:
    blocking = [gate for gate in decision.gates if gate.status != "pass"]
    blockers = dict.fromkeys(gate.slice for gate in blocking if gate.slice) or [gate.rule for gate in blocking]
    outcome = "passes" if decision.passed else f"is blocked by {examples(blockers)}"
    return f"{decision.run} {outcome} (set {decision.set_name})."


def _headline(decision: Decision) -> str:
    overall, before = decision.overall, decision.baseline_overall
    compared = f" {before.run}: {_weighted(before)}." if before else ""
    return (
        f"Weighted pass rate: {_weighted(overall)}, from {overall.cases:,} sampled cases and the shares of "
        f"{decision.measured_on}.{compared}"
    )


def _weighted(rate: RunRate) -> str:
    if rate.weighted_pass_rate is None:
        return f"unknown, between {rate.worst_case:.3f} and {rate.best_case:.3f}"
    return f"{rate.weighted_pass_rate:.3f} ({rate.pass_rate_low:.3f} to {rate.pass_rate_high:.3f})"


def markdown_text(text: str) -> str:
    # An underscore inside a word is no markup, and names are full of them.
    return re.sub(r"[\\`*\[\]<>|#&~@!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text.replace("\n", " "))
