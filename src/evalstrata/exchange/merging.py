"""What a file's results change in one run."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from evalstrata.errors import EvalstrataError, examples
from evalstrata.exchange.results import Result
from evalstrata.exchange.runs import StoredRun
from evalstrata.exchange.sheets import CUT_MARK, GUARD
from evalstrata.verdicts.answer_hashes import answer_hash
from evalstrata.verdicts.votes import UNNAMED_GRADER, Source, Vote

NAME_THE_GRADER = "If these verdicts are another person's, name that person with --grader NAME."


def refuse(heading: str, lines: Iterable[str]) -> None:
    if listed := [f"- {line}" for line in lines]:
        raise EvalstrataError(f"Nothing was imported. {heading}\n{examples(listed, chr(10))}")


@dataclass
class Merge:
    """Rows come with known case ids and with their graders' aliases. `counts` and `notes` tell what happened."""

    stored: StoredRun
    source: Source
    today: str
    replace: bool = False
    adjudicates: bool = False
    counts: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    def apply(self, rows: Sequence[Result]) -> StoredRun:
        given, texts = self._answers(rows)
        hashes = self.stored.hashes | given
        changed = sorted(key for key in given if self.stored.hashes.get(key, given[key]) != given[key])
        if not self.replace:
            refuse(
                "The run already has other answers to these cases. Import them under a new --run, "
                "or pass --replace, which drops the votes on the old answers.",
                changed,
            )
        kept_texts = {key: text for key, text in self.stored.answers.items() if hashes[key] == self.stored.hashes[key]}
        self.counts["answers stored"] = len(texts.keys() - kept_texts.keys()) - len(texts.keys() & set(changed))
        self.counts["answers replaced"] = len(changed)
        votes = self._votes_that_stay(hashes)
        self._cast(rows, votes, hashes)
        return StoredRun(sorted(votes.values()), hashes, texts | kept_texts)

    def _answers(self, rows: Sequence[Result]) -> tuple[dict[str, str], dict[str, str]]:
        """The hash of each answer that the file gives or judges, and the texts that it has intact."""
        hashes: dict[str, str] = {}
        texts: dict[str, str] = {}
        twice, stale, edited = [], [], []
        for row in rows:
            place, stored = f"{row.place}, {row.case_id}", self.stored.hashes.get(row.case_id)
            text = _intact(row) if row.shown else row.answer
            if row.shown and text is None and row.answer and CUT_MARK not in row.answer:
                edited.append((place, stored == row.shown))
            if row.shown and stored not in (None, row.shown):
                stale += [place] * (row.passed is not None)
            elif digest := row.shown if text is None else answer_hash(row.case_id, text):
                twice += [place] * (hashes.setdefault(row.case_id, digest) != digest)
                texts |= {} if text is None else {row.case_id: text}
        refuse(
            "These verdicts are on other answers than the run has. Check --run. "
            "If its answers have been replaced since, export the cases again.",
            stale,
        )
        refuse(
            "These answers are not the ones that were exported. To import them as new answers, remove the "
            "answer_hash column. If a spreadsheet garbled them, remove the answer column.",
            (place for place, is_known in edited if self.replace or not is_known),
        )
        refuse(
            "An earlier row has another answer to these cases. Import each version of the assistant as its own run. "
            "If they are repeats, number them in a `repeat` column.",
            twice,
        )
        if edited:
            self.notes.append(f"Answer cells that changed after the export, and were ignored: {len(edited):,}.")
        return hashes, texts

    def _votes_that_stay(self, hashes: dict[str, str]) -> dict[tuple[str, str], Vote]:
        """A vote that was cast before the run had an answer is taken to be on its first one."""
        votes = {}
        for vote in self.stored.votes:
            current = hashes.get(vote.case_id, "")
            if (vote.answer_hash or self.stored.hashes.get(vote.case_id, current)) == current:
                votes[vote.case_id, vote.grader] = vote._replace(answer_hash=current)
            else:
                self._drop(vote, "votes dropped with their answers")
        return votes

    def _cast(self, rows: Sequence[Result], votes: dict[tuple[str, str], Vote], hashes: dict[str, str]) -> None:
        given = _one_per_grader(rows)
        own = {key: vote for key, vote in votes.items() if vote.source != "reused"}
        if not self.replace:
            differing = [row for key, row in given.items() if key in own and own[key].passed != row.passed]
            hint = f" {NAME_THE_GRADER}" if self.source == "person" else ""
            refuse(
                f"These graders already have the opposite verdict in the run. To change it, pass --replace.{hint}",
                (f"{row.place}, {row.case_id}, by {row.grader}" for row in differing),
            )
        self._keep_unnamed_people_apart(
            {case_id for case_id, grader in given if grader == UNNAMED_GRADER},
            {vote.case_id for vote in own.values() if (vote.grader, vote.source) == (UNNAMED_GRADER, "person")},
        )
        for key, row in given.items():
            known, passed = votes.get(key), bool(row.passed)
            if known and known.passed != passed:
                self._drop(known, "verdicts changed")
            else:
                self.counts["verdicts already there" if known else "verdicts stored"] += 1
            if not (known and known.passed == passed and known.source in ("person", "runner")):
                digest = hashes.get(row.case_id, "")
                votes[key] = Vote(*key, passed, self.source, self.adjudicates, digest, self.today)
        if self.replace and self.source == "runner":  # an earlier pass must not outlive an error
            for key in {(row.case_id, row.grader) for row in rows if row.missing} & votes.keys():
                self._drop(votes.pop(key), "verdicts dropped, as they are now missing")

    def _keep_unnamed_people_apart(self, given: set[str], stored: set[str]) -> None:
        """A sheet that covers all the earlier ones may be the same sheet, continued. One that overlaps them is not."""
        if given & stored and given - stored and stored - given and not self.replace:
            raise EvalstrataError(
                f"Nothing was imported. An earlier file that named no grader has verdicts on {len(given & stored):,} "
                f"of these cases. {NAME_THE_GRADER} If they are the same person's, pass --replace."
            )
        if given and stored:
            self.notes.append(
                "This file and an earlier one name no grader, so they count as one. Give each person a --grader NAME."
            )

    def _drop(self, vote: Vote, why: str) -> None:
        self.counts[why] += 1
        note = "The verdicts model gave votes that are now gone. Remove or correct its rows before the next build."
        if vote.source == "model" and note not in self.notes:
            self.notes.append(note)


def _intact(row: Result) -> str | None:
    """The answer in a returned sheet, if it is still the one that was exported."""
    readings = [row.answer or "", (row.answer or "").removeprefix(GUARD)]
    return next((text for text in readings if answer_hash(row.case_id, text) == row.shown), None)


def _one_per_grader(rows: Sequence[Result]) -> dict[tuple[str, str], Result]:
    given: dict[tuple[str, str], Result] = {}
    clashes = [
        f"{first.place} and {row.place}, {row.case_id}, by {row.grader}"
        for row in rows
        if row.passed is not None and (first := given.setdefault((row.case_id, row.grader), row)).passed != row.passed
    ]
    refuse(
        "One grader says both pass and fail. Keep one row, name each person in a `grader` column, "
        "or number repeats of a case in a `repeat` column.",
        clashes,
    )
    return given
