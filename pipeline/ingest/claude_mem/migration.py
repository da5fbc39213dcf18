"""Archiving every chat of the database, and accounting for every row."""

import os
from collections import Counter
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from pipeline import settings
from pipeline.archive import ledger, projects
from pipeline.ingest.claude_mem import grouping, rows
from pipeline.ingest.claude_mem.database import Database, opened
from pipeline.ingest.claude_mem.grouping import Chat, Entry
from pipeline.ingest.convert import Converter
from pipeline.model.project import folder_name, wing_name
from pipeline.model.session import Session

NOT_MEMORIES = (
    *("schema_versions", "sqlite_*", "*_fts*", "sync_*", "pending_messages", "tool_uses"),
    *("telegram_wrapups", "sessions", "diagnostics", "transcript_events", "projects"),
)


@dataclass
class Count:
    read: int = 0
    filed: int = 0
    reasons: Counter[str] = field(default_factory=Counter)  # for each row that was skipped


@dataclass
class Migration:
    tables: dict[str, Count]
    unknown_tables: dict[str, int]  # with rows, which were not imported
    sessions: set[str] = field(default_factory=set)  # keys


def migrate(path: Path, *, dry_run: bool) -> Migration:
    converter, place_of = Converter(dry_run=dry_run), cache(_place_of)
    with opened(path) as database:
        others = (
            table
            for table in database.tables
            if not any(fnmatchcase(table, known) for known in (*grouping.TABLES, *NOT_MEMORIES))
        )
        migration = Migration(
            {
                table: Count(database.count(table))
                for table in grouping.TABLES
                if table in database.tables
            },
            {table: size for table in others if (size := database.count(table))},
        )
        for chat, entries in grouping.chats(database):
            _archive(chat, place_of(chat.project), entries, database, converter, migration)
    for count in migration.tables.values():
        count.reasons += Counter(
            {"repeats other rows": count.read - count.filed - count.reasons.total()}
        )
    return migration


def _archive(
    chat: Chat,
    place: tuple[str, str] | None,
    entries: list[Entry],
    database: Database,
    converter: Converter,
    migration: Migration,
) -> None:
    exchanges, offered = [], Counter[str]()
    for _, table, rowid in entries:
        if exchange := rows.exchange_of(table, database.row(table, rowid)):
            exchanges.append(exchange)
            offered[table] += 1
        else:
            migration.tables[table].reasons["empty"] += 1
    new_ids: tuple[str, ...] = ()
    reason = "excluded or erased"
    if exchanges and place:
        moments = [exchange.time for exchange in exchanges if exchange.time] or [""]
        session = Session(
            chat.host, chat.id, tuple(exchanges), chat.title, moments[0], moments[-1], *place
        )
        converted = converter.archive(session)
        if converted.outcome in ("changed", "unchanged"):
            new_ids, reason = converted.new_ids, "already archived or erased"
            migration.sessions.add(converted.key)
    for table, number in offered.items():
        is_prompt = table in ("user_prompts", "sdk_sessions")
        filed = sum(
            each.startswith(rows.id_prefix(table)) or (is_prompt and not each) for each in new_ids
        )
        migration.tables[table].filed += filed
        migration.tables[table].reasons += Counter({reason: number - filed})


def _place_of(name: str) -> tuple[str, str] | None:
    """The folder and remote that stand for claude-mem's name of a project; None if it is excluded.

    A name that we do not know yet stays a bare name, which the first repository so called takes.
    """
    if not name:
        return "", ""
    namesakes = {
        project_id: (project.root, project.remote)
        for project_id, checkouts in projects.known().items()
        for project in checkouts
        if wing_name(folder_name(project.root or project.remote)) == wing_name(name)
    }
    if _may_be_excluded(name):
        return None
    if len(namesakes) == 1:
        return namesakes.popitem()[1]
    return (f"claude-mem/{name}" if namesakes else name), ""


def _may_be_excluded(name: str) -> bool:
    """An excluded project is not among those that we know, so only its name can give it away."""
    chosen = settings.load()
    sections = (key for key, own in (chosen.projects or {}).items() if own and own.get("exclude"))
    return any(
        folder_name(place).lower().removesuffix(".git") == name.lower()
        or (os.path.isabs(folder := os.path.expanduser(place)) and Path(folder, name).is_dir())
        for place in (*chosen.exclude, *sections, *ledger.read("excluded"))
    )
