"""What the generator is asked, and what is kept of its reply. Plain text, which any chat model can write."""

import re

from rapidfuzz import fuzz

from evalstrata.classes.store import Seed
from evalstrata.classes.wording import words

LONGEST_MESSAGE = 1500
COPIED = 90
WRAPPING = re.compile(
    r"(?is)^\s*(?:<think>.*?</think>\s*)?(?:(?:sure|here)[^\n]*:\s*\n)?\s*(?:(?:customer|message|question):)?"
)
GIVES_ITSELF_AWAY = re.compile(r"(?i)\b(?:the|this|both|two|first|second) (?:texts?|passages?)\b|\[[a-z' ]+\]|as an AI")


def message_prompt(seed: Seed, ask: str, persona: str, register: str) -> str:
    lines = [
        _texts(seed),
        f"You are {persona}, writing to customer support. You have not read any documentation.",
        f"{ask} Write it {register}.",
        seed.hint,
        "Reply with only your message, in under 50 words, with no greeting or signature.",
    ]
    return "\n".join(filter(None, lines))


def answer_prompt(seed: Seed, message: str) -> str:
    return f"{_texts(seed)}\nA customer asks: {message}\nAnswer in one or two sentences, using only the texts."


def _texts(seed: Seed) -> str:
    chunks = (*seed.evidence, *seed.unindexed)
    return "".join(f'Text {number}:\n"""\n{chunk.passage}\n"""\n' for number, chunk in enumerate(chunks, 1))


def unwrapped(reply: str) -> str:
    text = WRAPPING.sub("", reply).strip()
    return text[1:-1].strip() if re.fullmatch(r'["“][^"“”]*["”]', text) else text


def flaw(message: str, seed: Seed) -> str | None:
    """Why this is no customer's message, whatever its class."""
    if len(words(message)) < 2 or len(message) > LONGEST_MESSAGE or message.startswith(("{", "```")):
        return "not_a_message"
    if GIVES_ITSELF_AWAY.search(message):
        return "mentions_the_prompt"
    is_long = len(words(message)) > 8
    if is_long and any(fuzz.partial_ratio(message, c.text) > COPIED for c in (*seed.evidence, *seed.unindexed)):
        return "copies_the_source"
    return None
