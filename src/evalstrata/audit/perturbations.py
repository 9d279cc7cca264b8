"""Variants of existing cases, for cells where the situation is in the set and only the input is too clean."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import Literal, NamedTuple

from evalstrata.audit.detectors import Detectors
from evalstrata.audit.messages import Message
from evalstrata.ids import shuffle_key

Perturbation = Literal["drop_id", "misspell_product", "paste_error", "allcaps"]

ERRORS = (
    "Error 502: Bad Gateway",
    "Uncaught TypeError: Cannot read properties of undefined (reading 'total')",
    "net::ERR_CONNECTION_TIMED_OUT",
    "HTTP 500 Internal Server Error (request 7f3a9c2e41d8)",
)


class Variant(NamedTuple):
    variant_id: str
    source: str
    cell: str
    perturbations: str
    text: str


def make_variants(
    cases: Sequence[Message], steps: Collection[Perturbation], cell: int, count: int, detectors: Detectors
) -> list[Variant]:
    """Up to `count` different texts. The detectors judge each one, and only those in `cell` are kept."""
    sources = sorted((case for case in cases if case.cell != cell), key=lambda c: (_digest(c.text), c.key))
    texts = [case.text for case in sources]
    applied = [step for step in STEPS if step in steps]
    for step in applied:
        texts = STEPS[step](texts, detectors)
    label, variants = detectors.label(cell), dict[str, Variant]()
    for source, text, landed in zip(sources, texts, detectors.cells(texts).to_pylist(), strict=True):
        if landed == cell and text not in variants and len(variants) < count:
            variants[text] = Variant(f"v_{_digest(text)[:12]}", source.key, label, "+".join(applied), text)
    return list(variants.values())


def _digest(text: str) -> str:
    return shuffle_key(0, "variant", text)


def _pick(options: Sequence[str], text: str) -> str:
    return options[int(_digest(text), 16) % len(options)]


def _drop_id(texts: list[str], detectors: Detectors) -> list[str]:
    return [
        before if after == before else re.sub(r" *#?  +([,.?!]?)", lambda gap: gap[1] or " ", after).strip()
        for before, after in zip(texts, detectors.without_ids(texts), strict=True)
    ]


def _misspell_product(texts: list[str], detectors: Detectors) -> list[str]:
    names = sorted((" ".join(name.split()) for name in detectors.settings.products), key=lambda n: (-len(n), n))
    product = re.compile(rf"(?<!\w)(?:{'|'.join(re.escape(n) for n in names if len(n) >= 5)})(?=(?:e?s)?(?!\w))", re.I)

    def slip(found: re.Match[str]) -> str:
        name = found.group()
        dropped = [name[:at] + name[at + 1 :] for at in range(1, len(name) - 1)]
        swapped = [name[:at] + name[at + 1] + name[at] + name[at + 2 :] for at in range(1, len(name) - 1)]
        return _pick([wrong for wrong in dropped + swapped if wrong != name] or [name], found.string)

    return [product.sub(slip, text, count=1) for text in texts]


def _paste_error(texts: list[str], detectors: Detectors) -> list[str]:
    return [f"{text}\n{_pick(ERRORS, text)}" for text in texts]


def _allcaps(texts: list[str], detectors: Detectors) -> list[str]:
    return [text.upper() for text in texts]


# In the order that they apply: capitals last, so that they cover what was pasted.
STEPS: dict[Perturbation, Callable[[list[str], Detectors], list[str]]] = {
    "drop_id": _drop_id,
    "misspell_product": _misspell_product,
    "paste_error": _paste_error,
    "allcaps": _allcaps,
}
