"""Every hash that a draw depends on. Their outputs are a public format."""

from hashlib import md5


def _md5(text: str) -> str:
    return md5(text.encode(), usedforsecurity=False).hexdigest()


def rank(seed: int, conversation_id: str) -> int:
    return int(_md5(f"{seed}|{conversation_id}")[:15], 16)


def shuffle_key(seed: int, purpose: str, key: str) -> str:
    """A repeatable shuffle that is independent of the rank, and of other purposes."""
    return _md5(f"{purpose}|{seed}|{key}")


def case_id(conversation_id: str) -> str:
    return f"c_{_md5(conversation_id)[:12]}"


def authored_case_id(conversation_id: str) -> str:
    return f"a_{_md5(conversation_id)[:12]}"


def customer_key(customer_id: str | None) -> str | None:
    """Stands for a customer without being their id. Null and blank are an unknown customer."""
    known = (customer_id or "").strip()
    return _md5(f"customer|{known}") if known else None
