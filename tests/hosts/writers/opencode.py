import json
import sqlite3
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from tests.hosts.writers import Command, Edit, HostTurn, Prompt, Reply, Unknown, Writer

CHAT = "ses_0123456789abFirstChat"
START = 1772442000000
FIRST = """
    CREATE TABLE IF NOT EXISTS session
        (id PRIMARY KEY, parent_id, directory, title, time_created, time_updated);
    CREATE TABLE IF NOT EXISTS message
        (id PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE IF NOT EXISTS part (id PRIMARY KEY, message_id, session_id, time_updated, data);
    CREATE INDEX IF NOT EXISTS messages ON message (session_id, time_created, id);
    CREATE INDEX IF NOT EXISTS parts ON part (message_id, id);
"""
SECOND = """
    CREATE TABLE IF NOT EXISTS session_v2
        (id PRIMARY KEY, parent_id, directory, title, time_created, time_updated);
    CREATE TABLE IF NOT EXISTS session_message
        (id PRIMARY KEY, session_id, type, seq, time_created, time_updated, data);
    CREATE TABLE IF NOT EXISTS session_part (message_id, ordinal, time_updated, data);
    CREATE INDEX IF NOT EXISTS rows ON session_message (session_id, time_created, id);
"""


def file_of(host="opencode"):
    return Path.home() / ".local" / "share" / host / f"{host}.db"


@contextmanager
def editing(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = OFF")
        yield database


def insert(database, table, *values):
    row = [json.dumps(each) if isinstance(each, dict) else each for each in values]
    database.execute(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def first_message(event):
    """Its role and its one part. A pair is taken as it is."""

    def call(tool, arguments, output="", **facts):
        state = {"status": "completed", "input": arguments, "output": output, "metadata": facts}
        return "assistant", {"type": "tool", "tool": tool, "callID": "call", "state": state}

    match event:
        case Prompt(words):
            return "user", {"type": "text", "text": words}
        case Reply(words):
            return "assistant", {"type": "text", "text": words}
        case Edit(path):
            return call("edit", {"filePath": path})
        case Command(command, output, code):
            return call("bash", {"command": command}, output, exit=code)
        case HostTurn(words):
            return "user", {"type": "text", "text": words, "synthetic": True}
        case Unknown(words):
            return "assistant", {"type": "weather", "text": words}
    return event


def second_message(event):
    """Its type and its data. A pair is taken as it is."""

    def call(tool, arguments, output="", **facts):
        content = [{"type": "text", "text": output}]
        state = {"status": "completed", "input": arguments, "content": content, "metadata": facts}
        return "assistant", {
            "content": [{"type": "tool", "name": tool, "id": "call", "state": state}]
        }

    match event:
        case Prompt(words):
            return "user", {"text": words}
        case Reply(words):
            return "assistant", {"content": [{"type": "text", "text": words}]}
        case Edit(path):
            return call("edit", {"path": path})
        case Command(command, output, code):
            return call("shell", {"command": command}, output, exit=code)
        case HostTurn(words):
            return "synthetic", {"text": words}
        case Unknown(words):
            return "weather", {"text": words}
    return event


def write(events, folder, *, host="opencode", generation=1, chat=CHAT, parent=None, start=START):
    sessions, messages = (
        ("session", "message") if generation == 1 else ("session_v2", "session_message")
    )
    with editing(file_of(host)) as database:
        database.executescript(FIRST if generation == 1 else SECOND)
        database.execute(f"DELETE FROM {messages} WHERE session_id = ?", [chat])
        insert(
            database,
            sessions,
            chat,
            parent,
            folder,
            "New session - 2026-03-02T09:00:00.000Z",
            start,
            start,
        )
        time = START
        for n, event in enumerate(events):
            time = START + 60_000 * event.minute if isinstance(event, Prompt) else time + 1
            key = f"msg_{time}_{chat}"
            if generation == 1:
                role, part = first_message(event)
                insert(
                    database,
                    messages,
                    key,
                    chat,
                    time,
                    time,
                    role if isinstance(role, dict) else {"role": role},
                )
                insert(database, "part", f"prt_{key}", key, chat, time, part)
            else:
                kind, data = second_message(event)
                insert(database, messages, key, chat, kind, n, time, time, data)
    return file_of(host) / chat


def cut_off(write, events):
    """The host was killed while it wrote the last event to the database's log."""
    database = write(events[:-1]).parent
    log = Path(f"{database}-wal")
    with closing(sqlite3.connect(database)) as keeping_the_log:
        keeping_the_log.execute("SELECT * FROM sqlite_master").fetchall()
        path = write(events)
        before, written = database.read_bytes(), log.read_bytes()
    database.write_bytes(before)
    log.write_bytes(written[:-100])
    return path


WRITERS = {
    "opencode-1": Writer(write, cut_off),
    "opencode-2": Writer(partial(write, generation=2), cut_off),
}
