"""What came of saving or checking, as JSON. The names are Canon Keeper's, with some added."""

from collections.abc import Sequence
from typing import Any

from pipeline.learnings.deciding import Match, Outcome, Proposal, decide
from pipeline.learnings.log import cells, table
from pipeline.learnings.saving import Saved
from pipeline.model.learning import KnownLearning
from pipeline.privacy.admit import admit_learning

Reply = dict[str, Any]

_CONFIRM = (
    "If a row named in `may_replace` no longer holds, call again with the same learning and "
    "that row's id as `replaces`."
)


def known_in(text: str) -> list[KnownLearning]:
    """The rows of an instruction file that the caller sent."""
    log = table.find_in_excerpt(text)
    return (
        [KnownLearning.of(admit_learning(row.learning), "repository") for row in log.rows]
        if log
        else []
    )


def of_check(match: Match) -> Reply:
    old, verdict = match
    reasons = {
        "new": "No similar existing learning found",
        "duplicate": f"Similar to existing: {old and old.topic}",
        "changed": f"Seems to change existing: {old and old.topic} ({verdict.reason})",
    }
    return {
        "exists": verdict.outcome == "duplicate",
        "similar_to": old.topic if old else None,
        "similarity_score": round(verdict.similarity, 2),
        "reason": reasons[verdict.outcome],
        "outcome": verdict.outcome,
        "existing": _row(old) if old else None,
    }


def of_saved(saved: Saved) -> Reply:
    reply = _of_outcomes(saved.outcomes)
    instruction = "Already stored: do not edit any file."
    if saved.audience == "private":
        instruction += " These are private to the user, and reach new chats through the brief."
    return reply | {
        "markdown_to_append": "",
        "audience": saved.audience,
        "file": str(saved.log) if saved.log else None,
        "instruction": _with_confirmation(instruction, reply),
    }


def for_text(text: str, proposals: Sequence[Proposal], threshold: float) -> Reply:
    """The edits that the caller is to make to its own copy of the log."""
    outcomes = decide(proposals, known_in(text), "repository", threshold)
    log, reply = table.find_in_excerpt(text), _of_outcomes(outcomes)
    names = (log and log.columns) or cells.STANDARD_COLUMNS
    rows = [cells.write_row(outcome.learning, names) for outcome in outcomes if outcome.is_saved]
    steps = [f"Append `markdown_to_append` to the {table.TITLE} table."] if rows else []
    steps += ["Delete the rows named in `replaced`."] if reply["replaced"] else []
    return reply | {
        "markdown_to_append": "\n".join(rows),
        "instruction": _with_confirmation(" ".join(steps) or "Change nothing.", reply),
    }


def _of_outcomes(outcomes: Sequence[Outcome]) -> Reply:
    new = [_new(outcome) for outcome in outcomes if outcome.is_saved]
    skipped = [_skipped(outcome) for outcome in outcomes if not outcome.is_saved]
    replaced = [_row(o.replaced) | {"replaced_by": o.final_id} for o in outcomes if o.replaced]
    message = [f"Found {len(new)} new learning(s), skipped {len(skipped)} duplicate(s)."]
    message += [f"Replaced {len(replaced)}."] if replaced else []
    message += [outcome.warning for outcome in outcomes if outcome.warning]
    return {
        "status": "success" if outcomes else "no_learnings",
        "message": " ".join(message) if outcomes else "No learnings were given.",
        "new_learnings": new,
        "duplicates_skipped": skipped,
        "replaced": replaced,
        "target_section": table.TITLE,
    }


def _new(outcome: Outcome) -> Reply:
    old, verdict = outcome.match
    entry = {"id": outcome.learning.id, **outcome.learning._asdict(), "outcome": verdict.outcome}
    if old:
        relation = "replaces" if outcome.replaced else "may_replace"
        return entry | {relation: _row(old), "reason": verdict.reason}
    return entry


def _skipped(outcome: Outcome) -> Reply:
    check = of_check(outcome.match)
    return {
        "topic": outcome.learning.topic,
        "decision": outcome.learning.decision,
        "duplicate_of": check["similar_to"],
        "similarity_score": check["similarity_score"],
        "reason": check["reason"],
    }


def _row(known: KnownLearning) -> Reply:
    return {"id": known.id, "date": known.date, "topic": known.topic, "decision": known.decision}


def _with_confirmation(instruction: str, reply: Reply) -> str:
    is_open = any("may_replace" in entry for entry in reply["new_learnings"])
    return f"{instruction} {_CONFIRM}" if is_open else instruction
