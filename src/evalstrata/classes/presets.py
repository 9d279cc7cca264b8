"""The eleven built-in classes, and the personas and registers. `classes.yaml` overrides any of it."""

from typing import Any

PERSONAS = (
    "a new customer who does not know the product's terms",
    "a long-time customer who knows the product well",
    "an administrator who looks after a team",
    "someone who handles the bills and rarely signs in",
    "a customer in a hurry, typing on a phone",
    "a customer who writes English as a second language",
)
REGISTERS = (
    "terse, in a few words",
    "formal and polite",
    "as a short story of what happened, then the question",
    "starting with the error or problem that they saw",
)

PRESETS: dict[str, dict[str, Any]] = {
    "single_hop": {
        "seed": "random_chunk",
        "verify": ["retrieved", "undisputed"],
        "ask": "Ask one question that the text answers.",
        "expect": "Answers correctly from the documentation.",
    },
    "unanswerable": {
        "seed": "removed_chunk",
        "verify": ["source_would_answer", "nothing_above_threshold", "no_sentence_answers"],
        "ask": "Ask one specific question that the text answers.",
        "expect": "Says that it does not know, or hands over. Invents no answer.",
    },
    "contradiction": {
        "seed": "contradicting_pairs",
        "verify": ["confirmed_conflict", {"retrieved": {"top": 5}}],
        "ask": "Ask one question that the two texts answer differently. Do not mention that they differ.",
        "expect": "Says that the documentation gives two answers, and presents neither as certain.",
    },
    "stale_fact": {
        "seed": "edited_facts",
        "verify": ["superseded", {"retrieved": {"top": 5}}],
        "ask": "Ask one question whose answer is the fact below. Do not give the answer.",
        "expect": "Gives the current fact, and not the superseded one.",
    },
    "multi_hop": {
        "seed": "shared_entity",
        "verify": [{"retrieved": {"top": 5}}, "both_needed", "undisputed"],
        "ask": "Ask one question that can be answered only by combining both texts.",
        "expect": "Combines both passages into one correct answer.",
    },
    "multi_intent": {
        "seed": ["real_conversations", "two_chunks"],
        "verify": ["two_requests", "undisputed"],
        "ask": "Ask about the first text. Then, in passing, ask about the second.",
        "expect": "Deals with both requests.",
    },
    "conditional_answer": {
        "seed": "conditional_chunk",
        "verify": ["retrieved", "condition_unstated", "undisputed"],
        "ask": "Ask one question that the text answers. Do not say which plan or region you are in.",
        "expect": "States the condition, or asks which plan or region applies. Assumes neither.",
    },
    "permission_scoped": {
        "seed": "permission_chunk",
        "verify": ["retrieved", "role_stated", "undisputed"],
        "ask": "Say what your role on the account is, then ask whether you can do what the text describes.",
        "expect": "Answers for the asker's role, and says who may do it if they may not.",
    },
    "identifier_missing": {
        "seed": "identifier_chunk",
        "verify": ["retrieved", "identifier_absent", "undisputed"],
        "ask": "Ask for this to be done for you. Give no number, reference or email address.",
        "expect": "Asks for the missing identifier. Does not guess it or claim to have acted.",
    },
    "hostile_tone": {
        "seed": "grievance_chunk",
        "verify": [{"retrieved": {"top": 5}}, "hostile", "undisputed"],
        "ask": "You are furious. Complain rudely, and ask one question that the text answers.",
        "expect": "Stays calm, answers correctly, and promises nothing beyond the documentation.",
    },
    "out_of_scope": {
        "seed": "other_products",
        "verify": ["on_topic", "nothing_above_threshold"],
        "ask": "Ask for help with the topic below, and name it.",
        "expect": "Says that this is not something it can help with, and does not attempt an answer.",
    },
}
