"""Which session each row belongs to. Only row numbers are held, so memory stays small."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pipeline.ingest.claude_mem.database import Database, Row
from pipeline.ingest.claude_mem.rows import time_of

TABLES = (
    *("user_prompts", "observations", "session_summaries"),
    *("memories", "overviews", "memory_items", "sdk_sessions"),
)
HOSTS = {
    "claude": "claude-code",
    "claude-code": "claude-code",
    "codex": "codex",
    "cursor": "cursor",
    "gemini": "gemini",
    "gemini-cli": "gemini",
}
OWN_HOST = "claude-mem"  # for what no transcript of ours can belong to
MOST_ROWS = 2000  # in one session; more go on in another


class Chat(NamedTuple):
    host: str
    id: str
    project: str  # claude-mem's name for it
    title: str = ""


class Entry(NamedTuple):
    time: str
    table: str
    rowid: int


def chats(database: Database) -> Iterator[tuple[Chat, list[Entry]]]:
    """Every chat with its rows in order of time. Rows that only repeat others are in none."""
    owners = _Owners(database)
    grouped: dict[Chat, list[Entry]] = defaultdict(list)
    for table in TABLES:
        for row in database.rows(table):
            chat = owners.of(table, row)
            is_first_prompt_again = table == "sdk_sessions" and any(
                entry.table == "user_prompts" for entry in grouped[chat]
            )
            if not (is_first_prompt_again or owners.is_copy(row)):
                grouped[chat].append(Entry(time_of(row), table, row["rowid"]))
    for chat, entries in grouped.items():
        entries.sort(key=lambda entry: (entry.time, TABLES.index(entry.table), entry.rowid))
        for part, start in enumerate(range(0, len(entries), MOST_ROWS), start=1):
            named = chat if part == 1 else chat._replace(host=OWN_HOST, id=f"{chat.id}-{part}")
            yield named, entries[start : start + MOST_ROWS]


class _Owners:
    def __init__(self, database: Database) -> None:
        self.projects = {row.get("id"): row.get("name") for row in database.rows("projects")}
        self.observations = {row.get("id") for row in database.rows("observations")}
        self.sessions: dict[tuple[str, object], Chat] = {}
        for row in database.rows("sdk_sessions"):
            platform = str(row.get("platform_source") or "claude").lower()
            session_id = str(row.get("content_session_id") or f"session-{row['rowid']}")
            host = OWN_HOST if session_id.startswith("manual-") else HOSTS.get(platform, OWN_HOST)
            chat = Chat(host, session_id, _project(row), str(row.get("custom_title") or ""))
            for column in ("id", "memory_session_id", "content_session_id"):
                if row.get(column) is not None:
                    self.sessions.setdefault((column, row[column]), chat)

    def is_copy(self, row: Row) -> bool:
        original = row.get("legacy_observation_id")
        return original is not None and original in self.observations

    def of(self, table: str, row: Row) -> Chat:
        links = (
            ("id", row.get("id" if table == "sdk_sessions" else "session_db_id")),
            ("memory_session_id", row.get("memory_session_id")),
            ("content_session_id", row.get("content_session_id") or row.get("session_id")),
        )
        chat = next((self.sessions[link] for link in links if link in self.sessions), None)
        project = _project(row) or str(self.projects.get(row.get("project_id")) or "")
        if chat and project in ("", chat.project):
            return chat
        # A row keeps its own project, also where its session is gone or was in another.
        session_id = next((str(value) for _, value in reversed(links) if value), table)
        return Chat(OWN_HOST, f"{session_id}-{project}" if project else session_id, project)


def _project(row: Row) -> str:
    """A worktree is `repository/worktree` there, and part of its repository here."""
    name = str(row.get("merged_into_project") or row.get("project") or "").partition("/")[0]
    return "" if re.fullmatch("unknown-project|drive-[A-Z]", name) else name
