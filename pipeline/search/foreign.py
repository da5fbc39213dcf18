"""Drawers that we did not file. They are held to the same scope, and scrubbed on the way out."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import fsum
from typing import NamedTuple

from pipeline import settings
from pipeline.archive import store
from pipeline.base.errors import UserError
from pipeline.hosts import HOSTS
from pipeline.model.project import folder_name, wing_name
from pipeline.model.session import session_key
from pipeline.privacy.admit import admit_text
from pipeline.privacy.erasures import is_erased
from pipeline.privacy.markers import keeps_chat_out
from pipeline.privacy.scope import Scope, known_scopes, scope_of
from pipeline.search import excerpts
from pipeline.search.hits import Filters, Hit
from pipeline.search.query import Term, weighty
from pipeline.views.palace.search import Drawer


class Found(NamedTuple):
    text: str  # scrubbed
    project: str  # its id, or the wing's name if we know no such project
    time: str
    similarity: float
    author: str = ""  # only of a teammate's
    session: str = ""  # its key in that teammate's archive


def admitted(drawers: Sequence[Drawer], scope: Scope) -> list[Found]:
    """Those that this project may see, each text once."""
    if not drawers:
        return []
    scopes = known_scopes()
    closed = _closed_wings(scopes.values(), scope)
    project_of = {each.wing: each.project.id for each in (*scopes.values(), scope)}
    found: dict[str, Found] = {}
    for drawer in drawers:
        if _is_closed(drawer, closed, scope) or _copies_a_chat(drawer):
            continue
        if text := admit_text(drawer.text).strip():
            project = project_of.get(drawer.wing) or admit_text(drawer.wing)
            found.setdefault(text, Found(text, project, drawer.time, drawer.similarity))
    return list(found.values())


def hits(
    drawers: Sequence[Found], rarity: Mapping[Term, float], filters: Filters
) -> Iterator[tuple[Hit, float]]:
    """Each as a hit, scored by the share of the query that it holds, and its similarity."""
    rarity = {term: rarity[term] for term in weighty(rarity)}
    drawers = [drawer for drawer in drawers if filters.allow_unplaced(drawer.time)]
    texts = excerpts.in_unindexed([drawer.text for drawer in drawers], list(rarity))
    for drawer, text in zip(drawers, texts, strict=True):
        shown = excerpts.window(text, excerpts.LENGTH, rarity)
        share = fsum(rarity[term] for term in text.terms) / fsum(rarity.values())
        hit = Hit(
            shown.text, shown.spans, share, "palace", project=drawer.project, time=drawer.time
        )
        if drawer.author:
            host, _, name = drawer.session.partition("/")
            hit = hit._replace(source="team", id=name, host=host, author=drawer.author)
        yield hit, drawer.similarity


def _closed_wings(scopes: Iterable[Scope], own: Scope) -> set[str]:
    """Of isolated and excluded projects, also those that only the settings know of."""
    names = list(own.settings.exclude)
    for pattern, section in (own.settings.projects or {}).items():
        if section and (section.get("isolated") or section.get("exclude")):
            names += [pattern, section.get("wing") or pattern]
    names = [folder_name(name.rstrip("*")).removesuffix(".git") for name in names]
    closed = set(map(wing_name, names))
    closed -= set() if own.settings.excluded else {wing_name(own.wing)}
    for each in scopes:
        if _is_kept_from(each, own):
            closed |= {wing_name(each.wing), each.project.wing}
    return closed


def _is_closed(drawer: Drawer, closed: set[str], own: Scope) -> bool:
    if wing_name(drawer.wing) in closed:
        return True
    try:
        if os.path.isabs(drawer.source) and _is_kept_from(
            scope_of(os.path.dirname(drawer.source)), own
        ):
            return True
        by_name = settings.load(names=[drawer.wing])
    except UserError:
        return True
    return drawer.wing != own.wing and (by_name.isolated or by_name.excluded)


def _is_kept_from(other: Scope, own: Scope) -> bool:
    return other.settings.excluded or (
        other.settings.isolated and other.project.id != own.project.id
    )


def _copies_a_chat(drawer: Drawer) -> bool:
    """MemPalace's own hooks file raw transcripts, with all that was since erased or kept out."""
    return keeps_chat_out(drawer.text) or is_a_chat_of_ours(drawer.source)


def is_a_chat_of_ours(source: str) -> bool:
    name = folder_name(source).partition(".")[0]
    keys = [session_key(host, name) for host in HOSTS]
    return bool(store.stamps(keys)) or any(map(is_erased, keys))
