"""What each tool answers. Those for learnings go by Canon Keeper's names."""

import json
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from pipeline.base.errors import UserError
from pipeline.learnings import deciding, replies, saving
from pipeline.learnings.deciding import Proposal
from pipeline.memory import Memory
from pipeline.model.defusing import defused
from pipeline.model.marking import mark
from pipeline.model.session import Exchange
from pipeline.privacy.scope import Scope, scope_of
from pipeline.search.hits import Hit
from pipeline.serve.mcp import server
from pipeline.serve.mcp.tools import TOOLS, Arguments

_HITS, _MOST_HITS = 5, 20
_PAGE = 6000  # characters of the exchange that was asked for
_GLIMPSE = 600  # and of each around it
_MOST_AROUND = 5


def recall(scope: Scope, arguments: Arguments) -> str:
    hits, notice = Memory(scope, "model").search(
        arguments["query"],
        limit=_within(arguments.get("limit", _HITS), 1, _MOST_HITS),
        all_projects=arguments.get("all_projects", False),
        keywords=arguments.get("keywords", False),
    )
    found = mark("\n\n".join(_hit_text(hit, scope) for hit in hits)) if hits else "Nothing found."
    return "\n".join(filter(None, (found, notice)))


def why(scope: Scope, arguments: Arguments) -> str:
    reasons, notice = Memory(scope, "model").why(arguments["target"])
    texts = (
        f"[{each.time[:10] or 'undated'}, session {each.key} exchange {each.position}] "
        f"{each.finding}\n{each.text}"
        for each in reasons[:_HITS]
    )
    return notice or mark("\n\n".join(texts))


def read_session(scope: Scope, arguments: Arguments) -> str:
    session = Memory(scope, "model").session(arguments["session"].strip())
    count, centre = len(session.exchanges), int(arguments.get("exchange", 0))
    if not 0 <= centre < count:
        raise UserError(f"That session's exchanges are numbered from 0 to {count - 1}.")
    around = _within(arguments.get("around", 1), 0, _MOST_AROUND)
    offset = max(int(arguments.get("offset", 0)), 0)
    parts = [f"{session.key}, exchanges 0 to {count - 1}"]
    for position in range(max(centre - around, 0), min(centre + around + 1, count)):
        if position == centre:
            parts.append(_exchange_text(session.exchanges[position], position, offset, _PAGE))
        elif not offset:
            parts.append(_exchange_text(session.exchanges[position], position, 0, _GLIMPSE))
    return mark("\n\n".join(parts))


def _within(number: float, least: int, most: int) -> int:
    return max(least, min(int(number), most))


def _hit_text(hit: Hit, scope: Scope) -> str:
    if hit.key:
        origin = f"session {hit.key} exchange {hit.position or 0}"
    elif hit.source == "team":
        origin = "team's memory"
    else:
        origin = f"learning {hit.id}" if hit.source == "learning" else "MemPalace drawer"
    labels = (
        hit.time[:10] or "undated",
        origin,
        hit.project if hit.project != scope.project.id else "",
        hit.author and f"from {hit.author}",
        hit.replaced_by and f"replaced by {hit.replaced_by}",
    )
    lines = (" ".join(text.split()) for text in (hit.text, *hit.cautions))
    return "\n".join((f"[{', '.join(filter(None, labels))}]", *lines))


def _exchange_text(exchange: Exchange, position: int, offset: int, length: int) -> str:
    if "sensitive" in exchange.marks:
        return f"[exchange {position}] Withheld: it may hold a secret."
    notes = [(note.kind.capitalize(), note.text) for note in exchange.notes if note.kind != "typed"]
    parts = [("User", exchange.prompt), ("Assistant", exchange.answer), *notes]
    parts += [("Activity", "".join(f"\n{action.as_text()}" for action in exchange.activity))]
    whole = "\n".join(f"{speaker}: {text}" for speaker, text in parts if text)
    end = offset + length
    rest = f"\n[{len(whole) - end} more characters: offset {end}]" if len(whole) > end else ""
    return f"[exchange {position}, {exchange.time[:10] or 'undated'}]\n{whole[offset:end]}{rest}"


def save(scope: Scope, arguments: Arguments) -> str:
    proposals = [_proposal(learning) for learning in arguments["learnings"]]
    if proposals and (replaces := arguments.get("replaces")):
        if len(proposals) > 1:
            raise UserError("Nothing was saved. Put `replaces` inside the learning that it is for.")
        proposals = [proposals[0]._replace(replaces=str(replaces))]
    if (text := arguments.get("current_instructions")) is not None:
        return _json(replies.for_text(text, proposals, scope.settings.duplicate_threshold))
    audience = arguments.get("audience")
    if audience == "all-projects" and scope.settings.isolated:
        raise UserError("This project is isolated, so a chat in it cannot save for all projects.")
    saved = saving.save(scope, proposals, audience, dry_run=not proposals)
    return _json(replies.of_saved(Memory(scope, "model").outcome_of(saved)))


def check(scope: Scope, arguments: Arguments) -> str:
    text = arguments.get("current_instructions")
    known = Memory(scope, "model").learnings() if text is None else replies.known_in(text)
    learning = _proposal(arguments).learning
    return _json(
        replies.of_check(deciding.closest(learning, known, scope.settings.duplicate_threshold))
    )


def _proposal(given: Arguments) -> Proposal:
    day = ""
    with suppress(ValueError):
        day = date.fromisoformat(str(given.get("date"))).isoformat()
    rationale, replaces = (str(given.get(name, "")) for name in ("rationale", "replaces"))
    return deciding.proposed(
        given["topic"], given["decision"], rationale, day=day, replaces=replaces
    )


def _json(reply: replies.Reply) -> str:
    # A row of the log is anyone's text, and must not close any tag around the reply.
    return json.dumps(_defused(reply), ensure_ascii=False).replace("</", "<\\/")


def _defused(value: Any) -> Any:
    if isinstance(value, dict):
        # What the caller is to write or open is its own text, and is needed as it is.
        exact = ("markdown_to_append", "file")
        return {key: item if key in exact else _defused(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_defused, value))
    return defused(value) if isinstance(value, str) else value


_ANSWERS: dict[str, Callable[[Scope, Arguments], str]] = {
    "recall": recall,
    "why": why,
    "read_session": read_session,
    "extract_and_save_learnings": save,
    "check_learning_exists": check,
}


def answer(name: str, arguments: object, workspace: str | None, root_uris: list[str]) -> str:
    checked = _checked(name, _without_nulls(arguments))
    # Settings are read for each call, so that a mend or an exclusion holds without a restart.
    return _ANSWERS[name](scope_of(server._workspace(workspace, root_uris)), checked)


def _checked(name: str, arguments: Arguments) -> Arguments:
    if name not in TOOLS:
        raise UserError(f"There is no such tool. Use one of: {', '.join(TOOLS)}.")
    if error := best_match(Draft202012Validator(TOOLS[name].schema).iter_errors(arguments)):
        # The library's other messages quote the value, which may hold a secret.
        expectation = f"does not fit `{error.validator}`: {error.validator_value}"
        problem = error.message if error.validator == "required" else expectation
        place = ".".join(map(str, error.absolute_path)) or "arguments"
        raise UserError(f"Input validation error in {place}: {problem}.")
    return arguments


def _without_nulls(value: Any) -> Any:
    """Some models send null for each argument that they leave out."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value
