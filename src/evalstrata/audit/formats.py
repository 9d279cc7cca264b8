"""An audit as Markdown, which holds no customer text, and as terminal text and JSON, which do."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tabulate import tabulate

from evalstrata.audit.findings import Cell, Findings, read_findings
from evalstrata.scoring.decision_formats import markdown_text

if TYPE_CHECKING:  # readers of stored findings do without scikit-learn
    from evalstrata.audit.discriminator import Fit
    from evalstrata.audit.run import Audit

SHOWN_CHARACTERS = 160


def audit_markdown(set_folder: Path, level: int = 2) -> str:
    """The section for a frozen set's report or card, from its tracked file."""
    findings = read_findings(set_folder)
    return as_markdown(findings, level) if findings else f"{'#' * level} Coverage\n\nThis set has not been audited.\n"


def as_markdown(findings: Findings, level: int = 2) -> str:
    return "\n\n".join([f"{'#' * level} Coverage", *_parts(findings, "pipe", markdown_text)]) + "\n"


def as_text(audit: "Audit") -> str:
    parts = _parts(audit.findings, "simple", str)
    if found := audit.discrimination:
        parts.append(
            "\n".join([*_features("As written", found.as_written), *_features("No style", found.without_style)])
        )
    for cell, messages in audit.examples.items():
        parts.append("\n".join([f"Real messages in {cell}:", *(_shown(message.text) for message in messages)]))
    if found:
        lines = [_shown(unlike.message.text) for unlike in found.least_like]
        parts.append("\n".join([f"The {len(lines)} real messages least like the set:", *lines]))
    return "\n\n".join(parts)


def as_json(audit: "Audit") -> str:
    findings, found = audit.findings, audit.discrimination
    document: dict[str, Any] = findings.model_dump(exclude={"window", "cells"})
    document["cells"] = [
        {**asdict(cell), "examples": [message.text for message in audit.examples[cell.cell]]}
        for cell in findings.flagged
    ]
    document["other_cells"] = [asdict(cell) for cell in findings.cells if not cell.flagged]
    document["features"] = [f._asdict() for f in found.as_written.features] if found else []
    document["features_without_style"] = [f._asdict() for f in found.without_style.features] if found else []
    document["least_like"] = [
        {"text": unlike.message.text, "chance_real": unlike.chance_real, "distance": unlike.distance}
        for unlike in (found.least_like if found else [])
    ]
    return json.dumps(document, indent=2)


def headline(findings: Findings) -> str:
    count = len(findings.flagged)
    if not count:
        return "No cell is flagged: the set lacks no common combination of these detectors."
    return (
        f"{findings.uncovered_share:.1%} of real traffic is in {count} cell{'s' * (count > 1)} that the set "
        f"lacks, or holds at under a tenth of the real share. Undecided: {len(findings.undecided)}."
    )


def _parts(findings: Findings, style: str, escape: Callable[[str], str]) -> list[str]:
    def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
        return tabulate([list(map(escape, row)) for row in rows], header, style, disable_numparse=True) if rows else ""

    marginals = [
        [m.detector, "off", f"needs {m.lacks}"]
        if m.lacks
        else [m.detector, f"{m.real_share:.1%}", f"{m.set_share:.1%}"]
        for m in findings.marginals
    ]
    cells = [[c.cell, f"{c.real_share:.1%} ({c.real_count:,})", _in_set(c), _disposition(c)] for c in findings.flagged]
    parts = [
        headline(findings),
        " ".join(_sizes(findings)),
        table(["detector", "real", "set"], marginals),
        table(["flagged cell", "real", "set", "disposition"], cells),
        _separability(findings),
    ]
    return list(filter(None, parts))


def _sizes(findings: Findings) -> list[str]:
    window = f" from {findings.window}" if findings.window else ""
    lines = [
        f"Compared {findings.real_messages:,} real messages{window} with {findings.set_cases:,} cases.",
        f"That much traffic can show cells of {findings.threshold:.1%} and up.",
    ]
    if findings.set_threshold > findings.threshold:
        by_chance = sum(cell.real_share for cell in findings.flagged if cell.set_too_small)
        lines.append(
            f"The set is too small to show a cell under {findings.set_threshold:.1%}: "
            "a random sample of its size could miss one too."
            + (f" Such cells are {by_chance:.1%} of traffic, within the share above." if by_chance else "")
        )
    if findings.blank_messages or findings.blank_cases:
        lines.append(
            f"Left out for having no text: {findings.blank_messages:,} real, {findings.blank_cases:,} in the set."
        )
    return lines


def _in_set(cell: Cell) -> str:
    return f"{cell.set_share:.1%} ({cell.set_count:,})" + ", set too small" * cell.set_too_small


def _disposition(cell: Cell) -> str:
    detail = f": {' '.join(cell.detail.split())}" if cell.detail else ""
    return f"{cell.disposition}{detail}" + (f" ({cell.variants} variants)" if cell.variants else "")


def _separability(findings: Findings) -> str:
    if findings.auc is None:
        return "A side has too few different texts for the discriminator."
    return (
        f"A classifier tells the two apart with an AUC of {findings.auc:.2f}, and {findings.auc_without_style:.2f} "
        "once style is stripped (0.5 is chance). That locates gaps, and is neither a score nor a gate."
    )


def _features(title: str, fit: "Fit") -> list[str]:
    sides = {side: [repr(f.ngram) for f in fit.features if f.points_to == side] for side in ("real", "set")}
    return [f"{title}, signs of {side}: {' '.join(ngrams) or 'none'}" for side, ngrams in sides.items()]


def _shown(text: str) -> str:
    # As a literal, so that a message can neither break the line nor send codes to the terminal.
    return f"  {text[:SHOWN_CHARACTERS]!r}" + "..." * (len(text) > SHOWN_CHARACTERS)
