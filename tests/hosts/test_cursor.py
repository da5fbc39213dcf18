import json
import re
import sqlite3
from contextlib import closing

import pytest

from pipeline import settings
from pipeline.base.errors import UserError
from pipeline.hosts import editors, read_transcript
from pipeline.ingest.discover import discover
from tests.hosts.formats import ID, NOISE, clock, read_one, said, text, write
from tests.hosts.formats import cursor_record as record

ASK = record("user", text("<user_query>\nGo\n</user_query>"))


def test_hidden_reasoning_does_not_pass_for_a_scrubbed_secret():
    replies = [record("assistant", text(each)) for each in ("[REDACTED]", "Done.\n\n[REDACTED]")]
    assert said(read_one([ASK, *replies])) == [("Go", "Done.")]


def test_the_folder_is_found_on_the_disk_from_its_name(user):
    folder = user.home / "my.work" / "shop-api"
    folder.mkdir(parents=True)
    (folder.parent / "shop").mkdir()
    slug = re.sub(r"[/\\.:]+", "-", str(folder)).strip("-")
    assert read_one([ASK], f"{slug}/agent-transcripts/{ID}.jsonl").folder == str(folder)


def test_the_text_form_is_read(user):
    lines = [
        *("user:", "<user_query>", "Go", "assistant:", "</user_query>", ""),
        *(
            "assistant:",
            f"[Thinking] {NOISE}",
            "",
            "Looking.",
            "[Tool call] Read",
            f"  path: {NOISE}",
        ),
        *("", "[Tool result] Read", "", "assistant:", "Done.", "", "Really."),
    ]
    (session,) = read_transcript(user.write(f"{ID}.txt", "\n".join(lines)))
    (exchange,) = session.exchanges
    assert exchange[:3] == ("Go\nassistant:", ("Looking.",), "Done.\n\nReally.")


def create(path, chats=(), items=()):
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path, isolation_level=None)
    database.execute("PRAGMA journal_mode = WAL")
    for table, rows in (("ItemTable", dict(items)), ("cursorDiskKV", dict(chats))):
        database.execute(f"CREATE TABLE {table} (key TEXT UNIQUE, value BLOB)")
        values = [(key, value and json.dumps(value)) for key, value in rows.items()]
        database.executemany(f"INSERT INTO {table} VALUES (?, ?)", values)
    return database


CHATS = {
    f"composerData:{ID}": {
        "name": "Orders",
        "fullConversationHeadersOnly": [
            {"bubbleId": name} for name in ("z", "gone", "y", "x", "w")
        ],
    },
    f"bubbleId:{ID}:w": {"type": 2, "text": "Done."},
    f"bubbleId:{ID}:x": {"type": 2, "toolFormerData": {"name": "write", "rawArgs": '{"path":"a"}'}},
    f"bubbleId:{ID}:y": {"type": 2, "text": "Looking.", "thinking": {"text": NOISE}},
    f"bubbleId:{ID}:z": {"type": 1, "text": "Go", "createdAt": clock(0)},
    f"bubbleId:{ID}:gone": None,
    "composerData:empty": None,
    "composerData:old": {"conversation": [{"type": 1, "text": "Hi"}], "createdAt": 1772442000000},
    "cursorAuth/accessToken": {"conversation": [{"type": 1, "text": NOISE}]},
}


@pytest.fixture
def path():
    return editors.application_data() / "Cursor/User/globalStorage/state.vscdb"


def test_the_database_gives_its_chats_and_nothing_else_and_is_left_as_it_was(path):
    create(path, CHATS, {"cursorAuth/refreshToken": NOISE}).close()
    storage = path.parent.parent / "workspaceStorage" / "0a1b"
    write(storage / "workspace.json", [{"folder": "file:///srv/shop"}])
    listed = {"composer.composerData": {"allComposers": [{"composerId": ID}]}}
    create(storage / "state.vscdb", items=listed).close()
    before = path.read_bytes()

    assert discover([], settings.load()).transcripts == [path]
    new, old = read_transcript(path)
    assert (new.id, new.title, new.folder) == (ID, "Orders", "/srv/shop")
    assert new.exchanges[0][:4] == ("Go", ("Looking.",), "Done.", clock(0))
    assert new.exchanges[0].files == ("a",)
    assert (said(old), old.started) == ([("Hi", "")], clock(0))
    assert NOISE not in repr((new, old))
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], before)


def test_a_database_that_is_in_use_is_read(path):
    with closing(create(path)) as database:
        database.execute("PRAGMA wal_checkpoint")
        chat = json.dumps(CHATS["composerData:old"])
        database.execute("INSERT INTO cursorDiskKV VALUES ('composerData:new', ?)", [chat])
        database.execute("BEGIN IMMEDIATE")
        assert [session.id for session in read_transcript(path)] == ["new"]


def test_a_damaged_database_is_reported(path):
    create(path, CHATS).close()
    path.write_bytes(path.read_bytes()[:4096] + b"\xff" * 16384)
    with pytest.raises(UserError, match="could not be read"):
        list(read_transcript(path))
