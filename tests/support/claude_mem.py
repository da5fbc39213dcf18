"""A made-up claude-mem database, with the columns that hold memories."""

import sqlite3
import time

SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE sdk_sessions (id INTEGER PRIMARY KEY, content_session_id, memory_session_id, project,
    platform_source, user_prompt, started_at_epoch);
CREATE TABLE user_prompts (id INTEGER PRIMARY KEY, content_session_id, prompt_text,
    created_at_epoch);
CREATE TABLE observations (id INTEGER PRIMARY KEY, memory_session_id, project, type, title,
    narrative, facts, created_at_epoch);
"""


class ClaudeMem:
    def __init__(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path, self.clock = path, int(time.time() - 86400) * 1000
        self.connection = sqlite3.connect(path, isolation_level=None)
        self.connection.executescript(SCHEMA)
        self.close = self.connection.close

    def session(self, session_id, project):
        ids = {"content_session_id": session_id, "memory_session_id": f"memory-{session_id}"}
        self._insert("sdk_sessions", "started", **ids, project=project, platform_source="claude")

    def prompt(self, session_id, text):
        self._insert("user_prompts", "created", content_session_id=session_id, prompt_text=text)

    def observation(self, session_id, project, **columns):
        columns = {"memory_session_id": f"memory-{session_id}", "type": "decision", **columns}
        self._insert("observations", "created", project=project, **columns)

    def _insert(self, table, event, **columns):
        self.clock += 100
        columns[f"{event}_at_epoch"] = self.clock
        places = ", ".join("?" * len(columns))
        query = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({places})"
        self.connection.execute(query, list(columns.values()))
