"""It shows what would go, and asks. What is erased does not come back, although the host keeps its
own transcript. MemPalace returns none of it either, but leaves deleted text in its files until
`--purge`, which embeds the whole palace again.

examples:
  palace-keeper erase --session 3f2a
  palace-keeper erase --project ~/work/client       also if the folder is gone
  palace-keeper erase --since 2026-03-01 --until 2026-03-02
  palace-keeper erase --text -                      read from stdin, to keep it out of your history
  palace-keeper erase --activity                    also with --project, --since and --until
  palace-keeper erase --purge
"""

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from pipeline import erase, settings, tasks
from pipeline.base import dates, terminal
from pipeline.base.errors import UserError
from pipeline.base.terminal import counted
from pipeline.commands.reports import print_problems
from pipeline.erase import Plan
from pipeline.erase.logs import rows_that_stay
from pipeline.ingest.job import Job
from pipeline.memory import Memory
from pipeline.privacy.scope import project_named
from pipeline.privacy.targets import Target
from pipeline.views.palace.view import may_have_drawers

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
    add("--whole-words", action="store_true", help="with --text: not inside other words")
    add("--activity", action="store_true", help="only commands, errors, edits and commit hashes")
    add("--everything", action="store_true", help="every session and private learning")
    add("--purge", action="store_true", help="also clear MemPalace's own files of it (slow)")
    add("--yes", action="store_true", help="do not ask")
    add("--dry-run", action="store_true", help="show what would go, and write nothing")
    add("--json", action="store_true", help="print what goes as JSON")


def run(arguments: Namespace) -> int:
    choices = _choices(arguments)
    if choices > 1 or not (choices or arguments.purge):
        terminal.warn(
            "palace-keeper erase: say what to erase, with one of --session, --text, --everything, "
            "or any of --project, --since, --until and --activity."
        )
        return 2
    if arguments.whole_words and not arguments.text:
        terminal.warn("palace-keeper erase: --whole-words goes with --text.")
        return 2
    target = _target(arguments) if choices else None
    has_failed = _erase(target, arguments) if target else False
    if arguments.purge and not (arguments.dry_run or has_failed):
        from pipeline.views.palace.purge import purge

        terminal.warn("Purging the palace. This embeds every drawer again, and can take long.")
        purge(settings.load())
        terminal.warn("MemPalace's files hold no deleted text now.")
    if arguments.json and not target:
        terminal.print_json(_fields(Plan(Target())))
    return int(has_failed)


def _erase(target: Target, arguments: Namespace) -> bool:
    plan = erase.plan(target)
    if arguments.json:
        terminal.print_json(_fields(plan))
    else:
        print(terminal.inert(_preview(plan)), flush=True)
    for warning in plan.warnings:
        terminal.warn(warning)
    for _, log, rows in rows_that_stay(target, plan.losses):
        ids = " ".join(row.id for row in rows)
        terminal.warn(
            f"{target.without_text(str(log))} keeps {counted(len(rows), 'row')}. To take them out, "
            f"run `palace-keeper learnings remove {ids}` in that repository."
        )
    if arguments.dry_run:
        for note in erase.names_that_keep(target.without_text):
            terminal.warn(note)
        return False
    if not (arguments.yes or terminal.confirm("Erase for good?")):
        raise UserError("Nothing was erased. To go ahead without being asked, add --yes.")
    keys = erase.carry_out(plan)
    report = tasks.clean_up(Job(mine=may_have_drawers()), keys)
    print_problems(report)
    _tell_what_remains(plan, is_purging=arguments.purge)
    return report.has_failed


def _tell_what_remains(plan: Plan, *, is_purging: bool) -> None:
    notes, needs_purge = erase.what_stays(plan.target, plan.losses)
    terminal.warn("Erased. " + "\n".join(notes))
    if needs_purge and not is_purging:
        terminal.warn(LEFT_IN_THE_PALACE)


def _choices(arguments: Namespace) -> int:
    is_span = arguments.project or arguments.since or arguments.until or arguments.activity
    return sum(map(bool, (arguments.session, arguments.text, arguments.everything, is_span)))


def _target(arguments: Namespace) -> Target:
    if arguments.session:
        return Target.of_session(Memory(None, "person").session(arguments.session))
    if arguments.text:
        text = sys.stdin.read() if arguments.text == "-" else arguments.text
        return Target.of_text(text, whole_words=arguments.whole_words)
    project = project_named(arguments.project) if arguments.project else ""
    target = Target.of_time(arguments.since or "", arguments.until or "", project)
    return Target(activity=target.span) if arguments.activity else target


def _preview(plan: Plan) -> str:
    verb = (
        "the text in " if plan.target.text else "the activity of " if plan.target.activity else ""
    )
    lines = [
        f"  {loss.key}: {'all ' if loss.is_whole else verb}{counted(loss.exchanges, 'exchange')}"
        f" ({loss.heading})"
        for loss in plan.losses[:SHOWN]
    ]
    lines += [f"  {counted(number, noun)}" for number, noun in plan.besides(SHOWN)]
    if words := plan.longer_words:
        some = ", ".join(f"{word} ({count})" for word, count in words[:SHOWN])
        more = f" and {len(words) - SHOWN} more" if len(words) > SHOWN else ""
        lines.append(f"It also stands inside {some}{more}. --whole-words spares those.")
    return "\n".join(["To erase:", *lines]) if lines else "Nothing stored matches."


def _fields(plan: Plan) -> dict[str, object]:
    return {
        "sessions": [
            {"session": loss.key, "exchanges": loss.exchanges, "whole": loss.is_whole}
            for loss in plan.losses
        ],
        "learnings": len(plan.learnings),
        "damaged_files": len(plan.damaged_files),
        "unimported": len(plan.unimported),
        "inside_words": dict(plan.longer_words),
        "unreadable": [skipped._asdict() for skipped in plan.hosts_have.unreadable],
    }


def _start(text: str) -> str:
    return _period(text)[0]


def _end(text: str) -> str:
    return _period(text)[1]


def _period(text: str) -> tuple[str, str]:
    try:
        return dates.period(re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text))
    except (ValueError, OverflowError):
        raise ArgumentTypeError(f"write {text!r} as 2026-03-01 or 2026-03-01T14:30") from None
