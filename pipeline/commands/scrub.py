"""`reseed` and the hooks do this by themselves when the rules change, unless the rules would remove
over 2% of the archive. It reports kinds and sessions, never a value. Your own rules go in
rules.yaml, in the data folder that `status` shows.

examples:
  palace-keeper scrub --check notes.txt   try the rules on any text
  palace-keeper scrub --dry-run
  palace-keeper scrub --yes
"""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from pipeline import tasks
from pipeline.base import terminal
from pipeline.base.text import read_users_text
from pipeline.commands.reports import kinds_listed, print_problems, removals
from pipeline.erase import rescrub
from pipeline.ingest.job import Job
from pipeline.scrub import scrub_together


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--check", metavar="FILE", help="print this text scrubbed, and store nothing; - is stdin")
    add("--dry-run", action="store_true", help="say what would be removed, and write nothing")
    add("--yes", action="store_true", help="go ahead even if over 2%% of the archive would go")
    add("--convert-only", action="store_true", help="leave the palace's drawers for the next mine")
    add("--json", action="store_true", help="print the kinds and counts as JSON")


def run(arguments: Namespace) -> int:
    if arguments.check:
        return _check(arguments.check, as_json=arguments.json)
    findings = rescrub.survey()
    if arguments.dry_run:
        _print(findings.sessions, f"Would remove {findings.share:.1%} of the archive:", arguments)
        return 0
    if findings.share > rescrub.ASK_ABOVE and not arguments.yes:
        terminal.warn(removals(findings.sessions))
        if not terminal.confirm(f"Remove {findings.share:.1%} of the archive, for good?"):
            raise rescrub.TooMuch(findings)
    job = Job(force_scrub=True, mine=not arguments.convert_only)
    report = tasks.clean_up(job, findings.sessions)
    removed, report.scrubbed = report.scrubbed, {}
    print_problems(report)
    _print(removed, "Removed these. Rotate any that are real:", arguments)
    if removed:
        terminal.warn(
            "MemPalace leaves deleted text in its files until `palace-keeper erase --purge`."
        )
    return int(report.has_failed)


def _check(name: str, *, as_json: bool) -> int:
    result = scrub_together([sys.stdin.read() if name == "-" else read_users_text(Path(name))])
    if as_json:
        terminal.print_json({"text": result.texts[0], "kinds": result.kinds})
    else:
        print(terminal.inert(result.texts[0]), end="")
        terminal.warn(f"Removed: {kinds_listed(result.kinds) or 'nothing'}.")
    return 0


def _print(sessions: Mapping[str, Counter[str]], heading: str, arguments: Namespace) -> None:
    if arguments.json:
        terminal.print_json([{"session": key, "kinds": kinds} for key, kinds in sessions.items()])
    else:
        print(f"{heading}\n{removals(sessions)}" if sessions else "The archive is clean.")
