"""What each tool answers. Those for learnings go by Canon Keeper's names."""

import json
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from typing import Any

from pipeline.base import dates
from pipeline.base.errors import UserError
from pipeline.base.terminal import counted
from pipeline.learnings import deciding, replies, saving
from pipeline.learnings.deciding import Proposal
from pipeline.memory import Memory
from pipeline.model.defusing import defused
from pipeline.model.marking import mark
from pipeline.model.session import Exchange, Session
from pipeline.privacy.scope import Scope, scope_of
from pipeline.search.hits import Filters, Hit, path_in
from pipeline.serve.mcp import checking, server
from pipeline.serve.mcp.tools import Arguments

_HITS, _MOST_HITS = 5, 20
_LISTED, _MOST_LISTED = 10, 50
_PAGE = 6000  # characters of the exchange that was asked for
_GLIMPSE = 600  # and of each around it
_MOST_AROUND = 5


def recall(scope: Scope, arguments: Arguments) -> str:
    query, filters = arguments.get("query", ""), _filters(scope, arguments)
    if "query" not in arguments and not any(filters):
        raise UserError("Input validation error: 'query' is required, unless a filter is given.")
    hits, notice = Memory(scope, "model").search(
        query,
        limit=_within(arguments.get("limit", _HITS), 1, _MOST_HITS),
        all_projects=arguments.get("all_projects", False),
        keywords=arguments.get("keywords", False),
        filters=filters,
    )
    found = mark("\n\n".join(_hit_text(hit, scope) for hit in hits)) if hits else "Nothing found."
    return "\n".join(filter(None, (found, notice)))


def list_sessions(scope: Scope, arguments: Arguments) -> str:
    memory, filters = Memory(scope, "model"), _filters(scope, arguments)
    projects = memory.projects(all_projects=arguments.get("all_projects", False))
    keys = [row.key for row in memory.listing() if row.project in projects]
    if any(filters):
        keys = list(filter(memory.keys_matching(filters, projects).__contains__, keys))
    left_open = memory.unfinished() if arguments.get("open") else {}
    keys = [key for key in keys if key in left_open or not arguments.get("open")]
    shown = keys[: _within(arguments.get("limit", _LISTED), 1, _MOST_LISTED)]
    texts = {
        session.key: _session_text(session, scope, left_open.get(session.key, ""))
        for session in memory.sessions(shown)
    }
    if not texts:
        return "Nothing found."
    more = len(keys) - len(shown)
    rest = f"\nLeft out: {counted(more, 'earlier chat')}." if more else ""
    return mark("\n".join(texts[key] for key in shown if key in texts)) + rest


def why(scope: Scope, arguments: Arguments) -> str:
    reasons, notice = Memory(scope, "model").why(
        arguments["target"], all_projects=arguments.get("all_projects", False)
    )
    texts = (
        f"[{each.time[:10] or 'undated'}, session {each.key} exchange {each.position}] "
        f"{each.finding}\n{each.text}"
        for each in reasons[: _within(arguments.get("limit", _HITS), 1, _MOST_HITS)]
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


def _filters(scope: Scope, arguments: Arguments) -> Filters:
    host, since, until, branch, file = (arguments.get(name, "").strip() for name in Filters._fields)
    try:
        since, until = since and dates.period(since)[0], until and dates.period(until)[1]
    except (ValueError, OverflowError):
        raise UserError(f"`since` and `until` take a time such as {dates.EXAMPLES}.") from None
    return Filters(host.lower(), since, until, branch, path_in(scope.project.root, file))


def _session_text(session: Session, scope: Scope, left_open: str) -> str:
    exchanges = session.exchanges
    if any("sensitive" in each.marks for each in exchanges):
        session = session._replace(title="")  # a host makes it from the chat
    labels = (
        session.updated[:10] or "undated",
        f"session {session.key}",
        f"exchanges 0 to {len(exchanges) - 1}",
        session.project if session.project not in scope.project.ids else "",
        next((each.branch for each in reversed(exchanges) if each.branch), ""),
    )
    line = f"[{', '.join(filter(None, labels))}] {session.heading}"
    return f"{line}\n  {left_open}" if left_open else line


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


def save(scope: Scope, arguments: Arguments) -> replies.Reply:
    proposals = [_proposal(learning) for learning in arguments["learnings"]]
    if proposals and (replaces := arguments.get("replaces")):
        if len(proposals) > 1:
            raise UserError("Nothing was saved. Put `replaces` inside the learning that it is for.")
        proposals = [proposals[0]._replace(replaces=str(replaces))]
    if (text := arguments.get("current_instructions")) is not None:
        return replies.for_text(text, proposals, scope.settings.duplicate_threshold)
    audience = arguments.get("audience")
    if audience == "all-projects" and scope.settings.isolated:
        raise UserError("This project is isolated, so a chat in it cannot save for all projects.")
    saved = saving.save(scope, proposals, audience, dry_run=not proposals)
    return replies.of_saved(Memory(scope, "model").outcome_of(saved))


def check(scope: Scope, arguments: Arguments) -> replies.Reply:
    text = arguments.get("current_instructions")
    known = Memory(scope, "model").learnings() if text is None else replies.known_in(text)
    learning = _proposal(arguments).learning
    return replies.of_check(deciding.closest(learning, known, scope.settings.duplicate_threshold))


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


_ANSWERS: dict[str, Callable[[Scope, Arguments], str | replies.Reply]] = {
    "recall": recall,
    "list_sessions": list_sessions,
    "why": why,
    "read_session": read_session,
    "extract_and_save_learnings": save,
    "check_learning_exists": check,
}


def answer(name: str, arguments: object, workspace: str | None, root_uris: list[str]) -> str:
    checked = checking.checked(name, arguments)
    # Settings are read for each call, so that a mend or an exclusion holds without a restart.
    reply = _ANSWERS[name](scope_of(server._workspace(workspace, root_uris)), checked)
    ignored = checking.ignored(name, checked)
    if not isinstance(reply, str):
        return _json(reply | {"ignored_arguments": ignored} if ignored else reply)
    return f"{reply}\n{checking.about_ignored(name, ignored)}" if ignored else reply
