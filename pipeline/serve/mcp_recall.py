"""The tools that search past chats and read around a hit."""

from contextlib import suppress

from pipeline.archive import store
from pipeline.errors import UserError
from pipeline.learnings import upkeep
from pipeline.marking import mark
from pipeline.presentation import under_current_rules
from pipeline.recall import search
from pipeline.recall.hits import Hit
from pipeline.scope import Scope, visible_projects
from pipeline.serve.mcp_tools import Arguments
from pipeline.session import Exchange, Session

_HITS, _MOST_HITS = 5, 20
_PAGE = 6000  # characters of the exchange that was asked for
_GLIMPSE = 600  # and of each around it
_MOST_AROUND = 5


def recall(scope: Scope, arguments: Arguments) -> str:
    _refuse_if_excluded(scope)
    with suppress(UserError, OSError):  # the search can do without the newest rows
        upkeep.refresh(scope)
    limit = _within(arguments.get("limit", _HITS), 1, _MOST_HITS)
    results = search.recall(
        arguments["query"],
        scope,
        limit=2 * limit + _HITS,  # some may be withheld
        all_projects=arguments.get("all_projects", False),
        keywords=arguments.get("keywords", False),
    )
    sessions = {s.key: s for s in store.sessions({hit.key for hit in results.hits if hit.key})}
    hits = [hit for hit in results.hits if _may_be_given(hit, sessions.get(hit.key))][:limit]
    found = mark("\n\n".join(_hit_text(hit, scope) for hit in hits)) if hits else "Nothing found."
    return "\n".join(filter(None, (found, results.notice)))


def read_session(scope: Scope, arguments: Arguments) -> str:
    _refuse_if_excluded(scope)
    session = _visible_session(arguments["session"].strip(), scope)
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


def _refuse_if_excluded(scope: Scope) -> None:
    if scope.settings.excluded:
        raise UserError("The user's settings exclude this project, so nothing is recalled in it.")


def _within(number: float, least: int, most: int) -> int:
    return max(least, min(int(number), most))


def _may_be_given(hit: Hit, session: Session | None) -> bool:
    if not hit.key:
        return True
    if session is None:
        return False
    start = hit.position or 0
    exchanges = session.exchanges[start : None if hit.position is None else start + 1]
    return bool(exchanges) and not any("sensitive" in exchange.marks for exchange in exchanges)


def _hit_text(hit: Hit, scope: Scope) -> str:
    """Without the session's title, which may come from a sensitive exchange."""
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
    return f"[{', '.join(filter(None, labels))}]\n{' '.join(hit.text.split())}"


def _visible_session(name: str, scope: Scope) -> Session:
    # One answer for missing, ambiguous and hidden, since the difference would tell of the hidden.
    with suppress(UserError):
        session = store.find(name)
        if session.project in visible_projects(scope, all_projects=True):
            return under_current_rules(session)
    raise UserError("No one session that this project may read has that id. Take it from `recall`.")


def _exchange_text(exchange: Exchange, position: int, offset: int, length: int) -> str:
    if "sensitive" in exchange.marks:
        return f"[exchange {position}] Withheld: it may hold a secret."
    notes = [(note.kind.capitalize(), note.text) for note in exchange.notes if note.kind != "typed"]
    parts = [("User", exchange.prompt), ("Assistant", exchange.answer), *notes]
    whole = "\n".join(f"{speaker}: {text}" for speaker, text in parts if text)
    end = offset + length
    rest = f"\n[{len(whole) - end} more characters: offset {end}]" if len(whole) > end else ""
    return f"[exchange {position}, {exchange.time[:10] or 'undated'}]\n{whole[offset:end]}{rest}"
