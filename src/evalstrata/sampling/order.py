"""The order in which a stratum's conversations become cases. A slice is the start of it."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from evalstrata.ids import shuffle_key
from evalstrata.sampling.frame import Candidate

BLOCK_SIZE = 3
HEAVY_EXPECTED_CASES = 0.5
HEAVY_APPEARANCES = 5


def heavy_customers(pool: Sequence[Candidate], cases: int) -> set[str]:
    """Customers with so much of the stratum that one case each would bias its rate."""
    appearances = Counter(candidate.customer for candidate in pool)
    return {
        customer
        for customer, count in appearances.items()
        if customer and count >= HEAVY_APPEARANCES and cases * count > HEAVY_EXPECTED_CASES * len(pool)
    }


def split_repeats(
    candidates: Sequence[Candidate], exempt: Collection[str], drawn: Sequence[Candidate] = ()
) -> tuple[list[Candidate], list[Candidate]]:
    """Each customer's first candidate, and the rest. Customers in `drawn` have had their turn."""
    seen = {candidate.customer for candidate in drawn}
    firsts: list[Candidate] = []
    repeats: list[Candidate] = []
    for candidate in candidates:
        customer = candidate.customer
        is_repeat = customer is not None and customer in seen and customer not in exempt
        (repeats if is_repeat else firsts).append(candidate)
        seen.add(customer)
    return firsts, repeats


def fresh_order(
    pool: Sequence[Candidate], cases: int, seed: int, spread: bool, drawn: Sequence[Candidate] = ()
) -> list[Candidate]:
    """`drawn` are the cases of the slice's other cells."""
    firsts, repeats = split_repeats(sorted(pool), heavy_customers(pool, cases), drawn)
    return (_block_order(firsts, cases, seed) if spread and cases else firsts) + repeats


def continued_order(
    pool: Sequence[Candidate], cases: int, stored_ids: Sequence[str], drawn: Sequence[Candidate] = ()
) -> list[Candidate]:
    """An earlier set's order, less what left the stratum, with room for what joined it.

    The stored candidates share out their own ranks in their stored order, and everyone sorts by
    the rank they then hold. So a newcomer has the same chance as any other conversation.
    """
    unplaced = {candidate.conversation_id: candidate for candidate in sorted(pool)}
    stored = [unplaced.pop(key) for key in stored_ids if key in unplaced]
    firsts, repeats = split_repeats(list(unplaced.values()), heavy_customers(pool, cases), [*drawn, *stored])
    places = [*zip(sorted(stored), stored, strict=True), *zip(firsts, firsts, strict=True)]
    return [candidate for _, candidate in sorted(places)] + repeats


def _block_order(by_rank: list[Candidate], cases: int, seed: int) -> list[Candidate]:
    # Blocks must be of one size, or those in the smaller ones would have the better chance.
    size = min(BLOCK_SIZE, len(by_rank) // cases)
    if size < 2:
        return by_rank
    lined_up = sorted(by_rank[: size * cases], key=_spread_key)
    blocks = [
        sorted(lined_up[start : start + size], key=lambda c: shuffle_key(seed, "round", c.conversation_id))
        for start in range(0, len(lined_up), size)
    ]
    rounds = [
        sorted(members, key=lambda c: shuffle_key(seed, "order", c.conversation_id))
        for members in zip(*blocks, strict=True)
    ]
    return [candidate for members in rounds for candidate in members] + by_rank[size * cases :]


def _spread_key(candidate: Candidate) -> list[tuple[bool, Any]]:
    # Nulls and NaNs go last. The sort is stable, so ties stay in rank order.
    return [(True, 0) if value is None or value != value else (False, value) for value in candidate.spread]
