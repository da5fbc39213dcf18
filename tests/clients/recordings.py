"""What a real client stored, kept so that tests can put it back without running the client."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from pipeline.hosts import HOSTS

FOLDER = Path(__file__).parent / "recordings"
CHAT_TABLES = re.compile(r"session|session_v2|session_message|session_part|message|part|kilo_board")
VENDORS_TEXT = ("system_prompt", "sections", "toolsAdded")  # their words, which we do not keep


def record(name, client):
    """Save the files in the host's places. Of a database, only the tables of chats."""
    home, files = client.user.home, {}
    for place in HOSTS[client.host].places():
        for path in sorted(place.folder.glob(client.recorded or place.pattern)):
            is_database = path.suffix == ".db"
            content = _tables(path) if is_database else _lines(path)
            files[path.relative_to(home).as_posix()] = content
    text = json.dumps({"host": client.host, "files": files}, ensure_ascii=False)
    for own, general in _spellings(home):
        text = text.replace(own, general)
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"{name}.json").write_text(text + "\n", encoding="utf-8")


def replay(name, user):
    """Put the files into this user's home, and return their host."""
    text = (FOLDER / f"{name}.json").read_text(encoding="utf-8")
    for own, general in _spellings(user.home):
        text = text.replace(general, own)
    recording = json.loads(text)
    for place, content in recording["files"].items():
        if isinstance(content, list):
            user.write(place, "".join(f"{line}\n" for line in content))
        else:
            _restore(user.write(place, ""), content)
    return HOSTS[recording["host"]]


def _spellings(home):
    """As a path, as one without its root, and as hosts name a folder after it."""
    path = home.as_posix().lstrip("/")
    return (
        (path, "{home}"),
        (re.sub("[^A-Za-z0-9]", "-", path), "{slug}"),
        (path.replace("/", "-"), "{dashed}"),
    )


def _lines(path):
    def trimmed(fields):
        return {key: value for key, value in fields.items() if key not in VENDORS_TEXT}

    text = path.read_text("utf-8")
    records = text.splitlines() if path.suffix == ".jsonl" else [text]
    return [json.dumps(json.loads(each, object_hook=trimmed)) for each in records]


def _tables(path):
    with closing(sqlite3.connect(path)) as database:
        names = [name for (name,) in database.execute("SELECT name FROM sqlite_master")]
        cursors = {
            name: database.execute(f"SELECT * FROM {name}")
            for name in filter(CHAT_TABLES.fullmatch, names)
        }
        return {
            name: [[column[0] for column in rows.description], *rows]
            for name, rows in cursors.items()
        }


def _restore(path, tables):
    with closing(sqlite3.connect(path)) as database, database:
        for name, (columns, *rows) in tables.items():
            database.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
            database.executemany(
                f"INSERT INTO {name} VALUES ({','.join('?' * len(columns))})", rows
            )
