"""Where each class's cases come from. A seeder takes the workspace and a salt, and yields seeds, best first."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from fnmatch import fnmatchcase
from itertools import combinations
from typing import Annotated

from pydantic import Field
from rapidfuzz import fuzz

from evalstrata import clock
from evalstrata.classes import cues, history
from evalstrata.classes.confirmations import pair_of
from evalstrata.classes.corpus import Chunk, read_folder
from evalstrata.classes.plugins import Function
from evalstrata.classes.retrieval import near_pairs
from evalstrata.classes.store import Seed
from evalstrata.classes.wording import digest, sentences, words
from evalstrata.classes.workspace import Workspace
from evalstrata.plan.fields import Count

Seeds = Iterator[Seed]
Pattern = re.Pattern[str]
LIKELY = 0.5  # an NLI model's probability of a contradiction
MOST_PROPOSALS = 200
MOST_MENTIONS = 12  # a name in more chunks than this links nothing in particular
ALIKE = 80  # of 100, as is the next
COUNTERPART = 50


def random_chunk(space: Workspace, salt: str, *, matching: Pattern | None = None, documents: str = "*") -> Seeds:
    for chunk in space.shuffled(salt):
        if fnmatchcase(chunk.document, documents) and (not matching or matching.search(chunk.text)):
            yield Seed(evidence=(chunk,))


def removed_chunk(space: Workspace, salt: str) -> Seeds:
    return (Seed(unindexed=(chunk,), removed=(chunk,)) for chunk in space.shuffled(salt))


def outside_documents(space: Workspace, salt: str, *, folder: str) -> Seeds:
    outside = read_folder(space.base / folder, "outside_documents.folder")
    return (Seed(unindexed=(chunk,)) for chunk in space.shuffled(salt, outside))


def contradicting_pairs(space: Workspace, salt: str, *, questions: Count = 4) -> Seeds:
    """Confirmed pairs in turn. Once they are used up, it looks for more to confirm."""
    answers = space.confirmations.answers
    confirmed = [pair for pair in sorted(answers) if answers[pair] and all(key in space.by_id for key in pair)]
    for variant in range(questions):
        yield from (Seed(evidence=tuple(space.by_id[key] for key in pair), variant=variant) for pair in confirmed)
    _propose_contradictions(space)
    if waiting := list(answers.values()).count(None):
        space.notes.append(f"Pairs that wait for a person's yes or no in {space.confirmations.path}: {waiting:,}.")


def _propose_contradictions(space: Workspace) -> None:
    chunks = list({digest(*words(chunk.text)): chunk for chunk in space.shuffled("")}.values())
    near = near_pairs(space.embedder.embed([chunk.passage for chunk in chunks]), space.threshold("near_pair"))
    answers = space.confirmations.answers
    room = MOST_PROPOSALS - list(answers.values()).count(None)
    for first, second, _ in sorted(near, key=lambda pair: -pair[2]):
        one, other = chunks[first], chunks[second]
        if room > 0 and one.document != other.document and pair_of([one.id, other.id]) not in answers:
            # NLI models are trained on sentences, so each is set against its counterpart.
            left, right = sentences(one.text), sentences(other.text)
            closest = [(a, max(right, key=lambda b: fuzz.ratio(a, b))) for a in left]
            aligned = [(a, b) for a, b in closest if words(a) != words(b) and fuzz.ratio(a, b) >= COUNTERPART]
            score = max((space.nli.contradiction(a, b) for a, b in aligned), default=0)
            # Small NLI models are weak on quantities, and a person has the last word.
            if score >= LIKELY or any(history.change_between(a, b) == "figure" for a, b in aligned):
                space.confirmations.propose(one, other, score)
                room -= 1


def edited_facts(
    space: Workspace, salt: str, *, months: Annotated[Count, Field(le=1200)] = 12, since: date | None = None
) -> Seeds:
    """Changed figures first. Any other edit counts only if the NLI model finds that it conflicts with the old text."""
    if not space.corpus_folder:
        raise history.NoHistory("A dbt model of chunks has no history. This class needs a folder of Markdown in git.")
    if history.is_shallow(space.corpus_folder):
        space.notes.append("This clone is shallow, so it lacks older edits. Run `git fetch --unshallow`.")
    start = since or clock.today() - timedelta(days=round(months * 365.25 / 12))
    found = history.edits(space.corpus_folder, space.chunks, start)
    if not found:
        space.notes.append(f"No fact has been edited since {start}. Reach further back with `since` or `months`.")
    for edit in sorted(found, key=lambda edit: edit.change != "figure"):
        if edit.change == "figure" or space.nli.contradiction(edit.was, edit.now) >= LIKELY:
            yield Seed(
                evidence=(edit.current,),
                restored=(edit.old,),
                focus=edit.now,
                hint=f"The fact: {edit.now}",
                expected=f"Current: {edit.now}\nSuperseded: {edit.was}",
                origin=f"edited on {edit.day}",
            )


def shared_entity(space: Workspace, salt: str, *, entities: tuple[str, ...] = ()) -> Seeds:
    """Two chunks of different pages that name the same thing, the rarest names first."""
    chunks = space.shuffled(salt)
    mentions = defaultdict(list)
    for chunk in chunks:
        for name in {*cues.ENTITY.findall(chunk.text), *(each for each in entities if each in chunk.text)}:
            mentions[name].append(chunk)
    used: set[Chunk] = set()
    for name in sorted(mentions, key=lambda name: (name not in entities, len(mentions[name]), digest(salt, name))):
        if name in entities or len(mentions[name]) <= MOST_MENTIONS:
            for pair in combinations(mentions[name][: 10 * MOST_MENTIONS], 2):
                one, other = pair
                if (
                    used.isdisjoint(pair)
                    and one.document != other.document
                    and fuzz.token_set_ratio(one.text, other.text) < ALIKE
                ):
                    used.update(pair)
                    yield Seed(evidence=pair, focus=name, hint=f"Both mention: {name}", needs_answer=True)


def real_conversations(space: Workspace, salt: str, *, slices: tuple[str, ...] = ("multi_intent",)) -> Seeds:
    """They are used as they are, so no generator sees them."""
    spare = space.real.spare(slices)
    borrowed = {case.seed.conversation for each, case in space.listed.cases() if not salt.startswith(f"{each.id}|")}
    if not (here := [each for each in spare if each not in borrowed and space.real.row(each)]):
        space.notes.append(f"No frozen set here has spare conversations in the slice {', '.join(slices)}.")
    return (Seed(conversation=each, fidelity="real") for each in here)


def two_chunks(space: Workspace, salt: str) -> Seeds:
    waiting: list[Chunk] = []
    for chunk in space.shuffled(salt):
        if waiting and waiting[-1].document != chunk.document:
            yield Seed(evidence=(waiting.pop(), chunk), fidelity="low")
        else:
            waiting.append(chunk)


def _cued(space: Workspace, salt: str, pattern: Pattern, hint: str, beside: Pattern | None = None) -> Seeds:
    """The chunks with a sentence that matches both patterns."""
    for chunk in space.shuffled(salt):
        fitting = [each for each in sentences(chunk.text) if not beside or beside.search(each)]
        if found := next(filter(None, map(pattern.search, fitting)), None):
            yield Seed(evidence=(chunk,), focus=found[0], hint=hint.format(found[0]))


def conditional_chunk(
    space: Workspace,
    salt: str,
    *,
    pattern: Pattern = re.compile(cues.CONDITION),
    beside: Pattern | None = re.compile(cues.APPLIES_IF),
) -> Seeds:
    return _cued(space, salt, pattern, "Do not mention: {}", beside)


def permission_chunk(
    space: Workspace,
    salt: str,
    *,
    pattern: Pattern = re.compile(cues.ROLE),
    beside: Pattern | None = re.compile(cues.RESTRICTION),
) -> Seeds:
    """Some askers have the role that the chunk names, and some do not."""
    for seed in _cued(space, salt, pattern, "", beside):
        role = min((seed.focus.lower(), "member", "guest"), key=lambda role: digest(salt, seed.key, role))
        yield seed.model_copy(update={"hint": f"Your role: {role}"})


def identifier_chunk(
    space: Workspace,
    salt: str,
    *,
    pattern: Pattern = re.compile(cues.IDENTIFIER),
    beside: Pattern | None = re.compile(cues.ASKS_FOR),
) -> Seeds:
    return _cued(space, salt, pattern, "Leave out: {}", beside)


def grievance_chunk(space: Workspace, salt: str, *, pattern: Pattern = re.compile(cues.GRIEVANCE)) -> Seeds:
    return _cued(space, salt, pattern, "")


def other_products(
    space: Workspace, salt: str, *, topics: tuple[str, ...] = cues.OTHER_PRODUCTS, questions: Count = 3
) -> Seeds:
    for variant in range(questions):
        for topic in sorted(topics, key=lambda topic: digest(salt, topic)):
            yield Seed(focus=topic, hint=f"The topic: {topic}", variant=variant)


_ALL: tuple[Function, ...] = (
    *(random_chunk, removed_chunk, outside_documents, contradicting_pairs, edited_facts, shared_entity),
    *(real_conversations, two_chunks, conditional_chunk, permission_chunk, identifier_chunk, grievance_chunk),
    other_products,
)
SEEDERS = {function.__name__: function for function in _ALL}
