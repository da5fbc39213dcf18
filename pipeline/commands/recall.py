"""examples:
  palace-keeper recall why did we drop the redis cache
  palace-keeper recall getUserById --since 2w --branch 'feature/*'
  palace-keeper recall --file src/auth.py
  palace-keeper recall --keywords -- --force-with-lease

Any text is a query, and none of it is syntax. Words in "quotes" count most when they are together.
A time is 2026, 2026-03, 2026-03-02, yesterday, monday, march, 'last week', or an age (3d, 2w, 6m).
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from pipeline.base import dates, terminal
from pipeline.base.terminal import inert, styled
from pipeline.commands import narrowing
from pipeline.memory import Memory
from pipeline.privacy.scope import Scope, scope_of
from pipeline.search.hits import Filters, Hit, path_in


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("query", nargs="*", metavar="QUERY", help="what to look for; optional with a filter")
    add("--limit", type=count, default=10, metavar="N", help="how many hits (default: 10)")
    add("--all-projects", action="store_true", help="also every project that is not isolated")
    add("--keywords", action="store_true", help="skip the search by meaning: faster")
    add("--host", type=_host, default="", metavar="NAME", help="only chats with this assistant")
    narrowing.add_arguments(parser)
    add("--file", default="", metavar="PATH", help="only where this file or folder was edited")
    add("--json", action="store_true", help="print the hits as JSON")


def run(arguments: Namespace) -> int:
    scope = scope_of(Path.cwd())
    file = path_in(scope.project.root, arguments.file)
    filters = Filters(arguments.host, arguments.since, arguments.until, arguments.branch, file)
    if not (arguments.query or any(filters)):
        terminal.warn("palace-keeper recall: say what to look for, or give a filter. See --help.")
        return 2
    query = " ".join(arguments.query)
    hits, notice = Memory(scope, "person").search(
        query,
        limit=arguments.limit if query.strip() or any(filters) else 0,
        all_projects=arguments.all_projects,
        keywords=arguments.keywords,
        filters=filters,
    )
    if notice:
        terminal.warn(notice)
    if arguments.json:
        terminal.print_json([_fields(hit) for hit in hits])
    elif hits:
        print("\n\n".join(_shown(hit, scope) for hit in hits))
    elif arguments.all_projects:
        terminal.warn("Nothing found. `palace-keeper sessions` lists what is remembered.")
    else:
        terminal.warn(f"Nothing found in {scope.wing}. --all-projects also searches the others.")
    return 0


def _fields(hit: Hit) -> dict[str, object]:
    is_learning = hit.source == "learning"
    return {
        "session": "" if is_learning else hit.id,
        "project": hit.project,
        "time": hit.time,
        "text": hit.text,
        "score": round(hit.score, 4),
        "source": hit.source,
        "host": hit.host,
        "branch": hit.branch,
        "title": hit.title,
        "exchange": hit.position,
        "highlights": hit.spans,
        "commits_since": hit.commits_since,
        "overruled_by": hit.overruled_by,
        **({"learning": hit.id, "replaced_by": hit.replaced_by} if is_learning else {}),
        **({"author": hit.author} if hit.author else {}),
    }


def _shown(hit: Hit, scope: Scope) -> str:
    origins = {"learning": f"learning {hit.id}", "palace": "MemPalace drawer", "team": "team"}
    origin = origins.get(hit.source)
    project = "" if hit.project in scope.project.ids else hit.project
    place = "" if hit.position is None else f"exchange {hit.position}"
    details = (place, project, hit.branch, hit.host, hit.author, "" if origin else hit.title)
    heading = (
        styled(inert(dates.day_of(hit.time)), "bold"),
        styled(inert(origin or hit.id), "cyan"),
        styled(inert(" · ".join(filter(None, details))), "dim"),
    )
    pieces, position = [], 0
    for start, end in hit.spans:
        pieces += [inert(hit.text[position:start]), styled(inert(hit.text[start:end]), "yellow")]
        position = end
    lines = ("".join(pieces) + inert(hit.text[position:])).split("\n")
    lines += (styled(inert(f"! {' '.join(caution.split())}"), "red") for caution in hit.cautions)
    return "\n".join(
        ["  ".join(heading).rstrip(), *(f"  {line}" for line in lines if line.strip())]
    )


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return min(int(text), 1_000_000)


def _host(text: str) -> str:
    return text.strip().lower()
