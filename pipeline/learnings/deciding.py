"""What becomes of each learning in a batch, given those that are saved. No file is touched."""

from collections.abc import Collection, Sequence
from datetime import date
from typing import Literal, NamedTuple

from pipeline.base import times
from pipeline.base.errors import UserError
from pipeline.learnings.compare import Verdict, compare
from pipeline.model.learning import Audience, KnownLearning, Learning
from pipeline.model.session import ERASED, PRIVATE, REDACTED
from pipeline.privacy.admit import AdmittedLearning, admit_learning

DEFAULT_TOPIC = "General"
_LONGEST = 10_000  # characters


class Proposal(NamedTuple):
    learning: AdmittedLearning
    replaces: str = ""  # the id, decision or topic of a learning that no longer holds
    time: str = ""  # when it was said, if more than the day is known
    spared: Collection[str] = ()  # the ids of those that may be newer, which it never replaces


Evidence = Literal["repeated", "choice", "rule"]


class Suggestion(NamedTuple):
    """A likely decision in a past chat, which the person has yet to accept."""

    learning: AdmittedLearning
    evidence: Evidence
    session: str  # the host's id of the latest in which it was said
    sessions: int = 1


class Match(NamedTuple):
    known: KnownLearning | None
    verdict: Verdict


class Outcome(NamedTuple):
    learning: Learning
    match: Match
    replaced: KnownLearning | None = None
    warning: str = ""

    @property
    def is_saved(self) -> bool:
        return self.match.verdict.outcome != "duplicate"

    @property
    def final(self) -> Learning:
        """This learning as it is found afterwards."""
        known = self.match.known
        return known.learning if known and not self.is_saved else self.learning

    @property
    def final_id(self) -> str:
        return self.final.id


def proposed(
    topic: str, decision: str, rationale: str = "", *, day: str = "", replaces: str = ""
) -> Proposal:
    """A learning as it was given, made fit to store."""
    if len(topic + decision + rationale) > _LONGEST:
        raise UserError(f"Every chat pays for a learning. Keep it under {_LONGEST:,} characters.")
    today = date.today().isoformat()
    learning = admit_learning(Learning(day or today, topic, decision, rationale))
    if learning.decision in ("", PRIVATE, REDACTED, ERASED):
        raise UserError("A learning needs a decision, and one that is not all secret or private.")
    learning = learning._replace(topic=learning.topic or DEFAULT_TOPIC)
    return Proposal(learning, replaces.strip(), times.now() if learning.date == today else "")


def closest(learning: Learning, known: Sequence[KnownLearning], threshold: float) -> Match:
    return _best(_matches(learning, known, threshold))


def decide(
    proposals: Sequence[Proposal],
    known: Sequence[KnownLearning],
    audience: Audience,
    threshold: float,
) -> list[Outcome]:
    current = [learning for learning in known if not learning.replaced_by]
    retired = {learning.id for learning in known if learning.replaced_by}
    outcomes = []
    for learning, replaces, _, spared in proposals:
        matches = [
            match
            for match in _matches(learning, current, threshold)
            # A private note is no reason to keep the same rule from the team.
            if match.verdict.outcome != "duplicate" or _reaches(match, audience)
        ]
        outcome = Outcome(learning, _best(matches))
        if replaces and replaces not in retired:
            outcome = _replacing_named(outcome, replaces, current)
        elif outcome.is_saved:
            older = [match for match in matches if match.known and match.known.id not in spared]
            outcome = _replacing_if_sure(outcome, older, proposals, audience, threshold)
        current = [other for other in current if other != outcome.replaced]
        current += [KnownLearning.of(learning, audience)] if outcome.is_saved else []
        outcomes.append(outcome)
    return outcomes


def named(name: str, known: Sequence[KnownLearning]) -> list[KnownLearning]:
    """The learnings with this id, else with this decision, else with this topic."""
    wanted = name.strip().casefold()
    for field in ("id", "decision", "topic"):
        if found := [other for other in known if getattr(other, field).casefold() == wanted]:
            return found
    return []


def only_named(name: str, known: Sequence[KnownLearning], otherwise: str) -> KnownLearning:
    if len(found := named(name, known)) != 1:
        subject = f"{len(found)} learnings here go" if found else "No learning here goes"
        raise UserError(
            f"{subject} by {name!r}, so {otherwise}. `palace-keeper learnings` lists their ids."
        )
    return found[0]


def _matches(learning: Learning, known: Sequence[KnownLearning], threshold: float) -> list[Match]:
    current = (other for other in known if not other.replaced_by)
    return [Match(other, compare(other.learning, learning, threshold)) for other in current]


def _best(matches: Sequence[Match]) -> Match:
    def strength(match: Match) -> tuple[int, bool, float]:
        outcome, similarity, _, is_sure = match.verdict
        return ("new", "changed", "duplicate").index(outcome), is_sure, similarity

    best = max(matches, key=strength, default=Match(None, Verdict("new", 0)))
    return best._replace(known=None) if best.verdict.outcome == "new" else best


def _reaches(match: Match, audience: Audience) -> bool:
    return audience == "private" or (match.known is not None and match.known.audience == audience)


def _replacing_named(outcome: Outcome, name: str, current: Sequence[KnownLearning]) -> Outcome:
    found = named(name, [other for other in current if other.id != outcome.final_id])
    if len(found) != 1:
        problem = f"{len(found)} learnings have" if found else "no other learning has"
        warning = f"Nothing was replaced: {problem} that id, decision or topic. Give one id."
        return outcome._replace(warning=warning)
    if not outcome.is_saved:
        return outcome._replace(replaced=found[0])
    verdict = compare(found[0].learning, outcome.learning, 1)
    verdict = verdict._replace(outcome="changed", reason=verdict.reason or "named by the caller")
    return outcome._replace(match=Match(found[0], verdict), replaced=found[0])


def _replacing_if_sure(
    outcome: Outcome,
    matches: Sequence[Match],
    batch: Sequence[Proposal],
    audience: Audience,
    threshold: float,
) -> Outcome:
    sure = [match.known for match in matches if match.known and match.verdict.is_sure]
    if len(sure) != 1:  # several rows that differ in the same way are a list
        return outcome
    old = sure[0]
    verdicts = (compare(old.learning, other.learning, threshold) for other in batch)
    is_repeated = any(verdict.outcome == "duplicate" for verdict in verdicts)
    is_ours_to_replace = old.audience == audience or (
        old.audience == "private" and audience == "repository"
    )
    return outcome._replace(replaced=old) if is_ours_to_replace and not is_repeated else outcome
