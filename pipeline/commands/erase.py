"""It shows what would go, and asks. What is erased does not come back, although the host keeps its
own transcript. MemPalace returns none of it either, but leaves deleted text in its files until
`--purge`, which embeds the whole palace again.

examples:
  palace-keeper erase --session 3f2a
  palace-keeper erase --project ~/work/client       also if the folder is gone
  palace-keeper erase --since 2026-03-01 --until 2026-03-02
  palace-keeper erase --text -                      read from stdin, to keep it out of your history
  palace-keeper erase --purge
"""

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from datetime import datetime, timedelta

from pipeline import settings, tasks, terminal, times
from pipeline.archive import store
from pipeline.commands.reports import print_problems
from pipeline.errors import UserError
from pipeline.palace import record
from pipeline.palace.program import own_palace
from pipeline.scope import project_named
from pipeline.steps import erase
from pipeline.steps.erase import Plan, Target
from pipeline.steps.job import Job
from pipeline.terminal import counted

SHOWN = 20
LEFT_IN_THE_PALACE = (
    "MemPalace leaves deleted text in its own files. `palace-keeper erase --purge` removes it, "
    "by embedding the whole palace again."
)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--session", metavar="ID", help="a session, and its copies in forks")
    add("--project", help="a project: its folder, wing or remote")
    add("--since", metavar="TIME", type=_start, help="what was said from this local date or time")
    add("--until", metavar="TIME", type=_end, help="up to the end of this date, or to this time")
    add("--text", help="a literal text in any letter case, wherever it stands; - is stdin")
    add("--everything", action="store_true", help="every session and private learning")
    add("--purge", action="store_true", help="also clear MemPalace's own files of it (slow)")
    add("--yes", action="store_true", help="do not ask")
    add("--dry-run", action="store_true", help="show what would go, and write nothing")
    add("--json", action="store_true", help="print what goes as JSON")


def run(arguments: Namespace) -> int:
    target = _target(arguments)
    has_failed = _erase(target, arguments) if target else False
    if arguments.purge and not (arguments.dry_run or has_failed):
        from pipeline.palace.purge import purge

        terminal.warn("Purging the palace. This embeds every drawer again, and can take long.")
        purge(settings.load())
        terminal.warn("MemPalace's files hold no deleted text now.")
    if arguments.json and not target:
        terminal.print_json(_fields(Plan(Target())))
    return int(has_failed)


def _erase(target: Target, arguments: Namespace) -> bool:
    if target.text and not arguments.dry_run:
        # The ledger knows a text only by where it stands, so the archive must hold all of those.
        tasks.run(Job(mine=False))
    plan = erase.plan(target)
    if arguments.json:
        terminal.print_json(_fields(plan))
    else:
        print(terminal.inert(_preview(plan)))
    if arguments.dry_run:
        return False
    if not (arguments.yes or terminal.confirm("Erase for good?")):
        raise UserError("Nothing was erased. To go ahead without being asked, add --yes.")
    report = tasks.clean_up(Job(), erase.carry_out(plan))
    print_problems(report)
    _tell_what_remains(plan, is_purging=arguments.purge)
    return report.has_failed


def _tell_what_remains(plan: Plan, *, is_purging: bool) -> None:
    palace = own_palace(settings.load())
    terminal.warn("Erased. The hosts' own transcripts, and logs in repositories, are as they were.")
    if record.load(palace).left_to_others.keys() & {loss.key for loss in plan.losses}:
        terminal.warn("Drawers that others filed for these chats remain: delete them in MemPalace.")
    if record.has_drawers(palace) and not is_purging:
        terminal.warn(LEFT_IN_THE_PALACE)


def _target(arguments: Namespace) -> Target | None:
    is_span = bool(arguments.project or arguments.since or arguments.until)
    chosen = sum(map(bool, (arguments.session, arguments.text, arguments.everything, is_span)))
    if chosen == 0 and arguments.purge:
        return None
    if chosen != 1:
        raise UserError(
            "Say what to erase, with one of --session, --text, --everything, or --project and "
            "--since and --until (which go together)."
        )
    if arguments.session:
        return Target.of_session(store.find(arguments.session))
    if arguments.text:
        text = sys.stdin.read() if arguments.text == "-" else arguments.text
        if len(text.strip()) < erase.SHORTEST_TEXT:
            raise UserError("A text of under three characters would erase far too much. Give more.")
        return Target(text=text)
    project = project_named(arguments.project) if arguments.project else ""
    return Target.of_time(arguments.since or "", arguments.until or "", project)


def _preview(plan: Plan) -> str:
    if plan.is_empty:
        return "Nothing stored matches."
    verb = "the text in " if plan.target.text else ""
    lines = [
        f"  {loss.key}: {'all ' if loss.is_whole else verb}{counted(loss.exchanges, 'exchange')}"
        f" ({plan.target.without_text(loss.heading)})"
        for loss in plan.losses[:SHOWN]
    ]
    others = {
        "more session": len(plan.losses) - SHOWN,
        "private or replaced learning": plan.learnings,
        "damaged file": len(plan.set_aside_files),
    }
    lines += [f"  {counted(number, noun)}" for noun, number in others.items() if number > 0]
    return "\n".join(["To erase:", *lines])


def _fields(plan: Plan) -> dict[str, object]:
    return {
        "sessions": [
            {"session": loss.key, "exchanges": loss.exchanges, "whole": loss.is_whole}
            for loss in plan.losses
        ],
        "learnings": plan.learnings,
        "damaged_files": len(plan.set_aside_files),
    }


def _start(text: str) -> str:
    return times.normalise(_local(text).isoformat())


def _end(text: str) -> str:
    is_date = re.fullmatch(r"[\d-]+", text)
    return times.normalise((_local(text) + timedelta(days=1 if is_date else 0)).isoformat())


def _local(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text.replace("Z", "+00:00")).astimezone()
    except (ValueError, OverflowError, OSError):
        raise ArgumentTypeError(f"write {text!r} as 2026-03-01 or 2026-03-01T14:30") from None
