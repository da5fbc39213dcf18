"""Each answer names its evidence. A commit is found by the hash that git printed in the chat, or,
after an amend, a rebase or a squash, by its subject, files and time.

examples:
  palace-keeper why 3f2a9c1                 or a full hash, HEAD~2, a tag
  palace-keeper why src/auth.py             the chats that edited it, the latest first
  palace-keeper why src/auth.py:120         through git blame
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pipeline.base import dates, terminal
from pipeline.base.terminal import inert, styled
from pipeline.commands.recall import count
from pipeline.memory import Memory
from pipeline.privacy.scope import scope_of
from pipeline.search.hits import Reason


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("target", metavar="COMMIT|FILE|FILE:LINE", help="what to trace to its conversation")
    add("--limit", type=count, default=10, metavar="N", help="how many answers (default: 10)")
    add("--all-projects", action="store_true", help="also every project that is not isolated")
    add("--json", action="store_true", help="print the answers as JSON, the best first")


def run(arguments: Namespace) -> int:
    reasons, notice = Memory(scope_of(Path.cwd()), "person").why(
        arguments.target, folder=str(Path.cwd()), all_projects=arguments.all_projects
    )
    reasons = reasons[: arguments.limit]
    if notice:
        terminal.warn(notice)
    if arguments.json:
        terminal.print_json(list(map(_fields, reasons)))
    elif reasons:
        print("\n\n".join(map(_shown, reasons)))
    return 0


def _fields(reason: Reason) -> dict[str, object]:
    return {
        "session": reason.id,
        "exchange": reason.position,
        "time": reason.time,
        "text": reason.text,
        "evidence": reason.evidence,
        "certain": reason.is_certain,
        "commit": reason.commit,
        "host": reason.host,
        "project": reason.project,
        "branch": reason.branch,
        "title": reason.title,
    }


def _shown(reason: Reason) -> str:
    details = (f"exchange {reason.position}", reason.branch, reason.host, reason.title)
    heading = (
        styled(inert(dates.day_of(reason.time)), "bold"),
        styled(inert(reason.id), "cyan"),
        styled(inert(" · ".join(filter(None, details))), "dim"),
    )
    lines = [styled(inert(reason.finding), "yellow"), *inert(reason.text).splitlines()]
    return "\n".join(["  ".join(heading), *(f"  {line}" for line in lines)])
