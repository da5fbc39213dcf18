"""The database is only read, and claude-mem may be running. A second run adds only what is new.

examples:
  palace-keeper migrate-claude-mem --dry-run
  palace-keeper migrate-claude-mem ~/backup/claude-mem.db
"""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pipeline import tasks
from pipeline.base import terminal
from pipeline.base.folders import user_path
from pipeline.base.terminal import counted
from pipeline.commands.reports import print_problems
from pipeline.hosts.reading.fields import text_at
from pipeline.ingest.claude_mem.migration import Migration, migrate
from pipeline.ingest.job import Job, Report
from pipeline.workspace import config_files

FOLDER_KEY = "CLAUDE_MEM_DATA_DIR"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("database", nargs="?", metavar="DB", help="by default, where claude-mem keeps it")
    add("--dry-run", action="store_true", help="count the rows, and write nothing")
    add("--convert-only", action="store_true", help="leave the mining to a later reseed")
    add("--json", action="store_true", help="print the counts as JSON")


def run(arguments: Namespace) -> int:
    path = user_path(arguments.database, named_in="DB") if arguments.database else default_path()
    migration = migrate(
        path / "claude-mem.db" if path.is_dir() else path, dry_run=arguments.dry_run
    )
    for table, rows in migration.unknown_tables.items():
        terminal.warn(
            f"The table {table} is unknown, and its {counted(rows, 'row')} stayed behind. "
            "Keep the database."
        )
    if arguments.json:
        terminal.print_json(_fields(migration))
    else:
        _print_table(migration, is_dry=arguments.dry_run)
    job = Job(mine=not arguments.convert_only)
    report = Report() if arguments.dry_run else tasks.carry_through(job, migration.sessions)
    print_problems(report)
    return int(report.has_failed)


def default_path() -> Path:
    usual = Path.home() / ".claude-mem"
    if not (chosen := os.environ.get(FOLDER_KEY)):
        settings = config_files.read(usual / "settings.json").get(())
        chosen = text_at(settings, FOLDER_KEY) or text_at(settings, "env", FOLDER_KEY)
    return Path(chosen or usual).expanduser().absolute() / "claude-mem.db"


def _fields(migration: Migration) -> dict[str, object]:
    tables = {
        table: {
            "read": count.read,
            "filed": count.filed,
            "skipped": count.reasons.total(),
            "reasons": count.reasons,
        }
        for table, count in migration.tables.items()
    }
    return {
        "tables": tables,
        "unknown_tables": migration.unknown_tables,
        "sessions": len(migration.sessions),
    }


def _print_table(migration: Migration, *, is_dry: bool) -> None:
    print(f"{'table':18}{'read':>8}{'filed':>8}{'skipped':>9}")
    for table, count in migration.tables.items():
        reasons = ", ".join(f"{number} {reason}" for reason, number in count.reasons.items())
        print(
            f"{table:18}{count.read:8}{count.filed:8}{count.reasons.total():9}  {reasons}".rstrip()
        )
    print(
        "This was a dry run: nothing was written." if is_dry else "All of that is archived.",
        flush=True,
    )
