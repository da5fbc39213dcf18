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


def test_a_file_in_a_calls_arguments_is_no_prose_and_its_edit_is_noted(user):
    contents = [f"  contents: {NOISE}", "", NOISE, "", "user:", f"  path: {NOISE}", ""]
    lines = [
        *("user:", "<user_query>", "Go", "</user_query>", "", "assistant:", "Writing."),
        *("[Tool call] Write", "  path: a.yaml", *contents, "[Tool result] Write", NOISE, ""),
        *(NOISE, "", "assistant:", "Done."),
    ]
    (session,) = read_transcript(user.write(f"{ID}.txt", "\n".join(lines)))
    (exchange,) = session.exchanges
    assert (*exchange[:3], exchange.files) == ("Go", ("Writing.",), "Done.", ("a.yaml",))


@pytest.mark.parametrize(
    ("repositories", "name", "found"),
    [
        (["src/客户/billing"], "src-billing", "src/客户/billing"),
        (["src/商店"], "src", ""),  # or `src` itself
        (["src/客户/portal", "src/portal"], "src-portal", ""),
        (["src/shop-api", "src/shop/api"], "src-shop-api", ""),
        (["src/shop"], "src-shop", "src/shop"),
    ],
)
def test_a_chat_has_a_folder_only_if_just_one_fits_its_name(user, repositories, name, found):
    for repository in repositories:
        for inner in (".git", "文档"):
            (user.home / repository / inner).mkdir(parents=True)
    slug = re.sub(r"[/\\.:]+", "-", f"{user.home}/{name}").strip("-")
    session = read_one([ASK], f"{slug}/agent-transcripts/{ID}.jsonl")
    assert session.folder == (found and str(user.home / found))


def test_what_cursor_writes_in_the_persons_name_is_no_prompt():
    def query(words):
        time = "<timestamp>Monday, Mar 2, 2026, 4:00 AM (UTC-5)</timestamp>"
        return record("user", text(f"{time}<user_query>{words}</user_query>"))

    button = "Implement the plan as specified, it is attached for your reference. Do NOT edit the"
    records = [
        query(f"Cache the rates\n\n{button} plan file itself."),
        query("Briefly inform the user about the task result and perform any follow-up actions."),
        record("assistant", text("Done.")),
    ]
    (exchange,) = read_one(records).exchanges
    assert (*exchange[:3], exchange.notes) == ("", (), "Done.", (("plan", "Cache the rates"),))


def test_a_call_that_the_database_shows_to_have_failed_is_not_noted(path):
    def call(name, arguments, **outcome):
        return {"type": 2, "toolFormerData": {"name": name, "rawArgs": arguments, **outcome}}

    bubbles = [
        {"type": 1, "text": "Go"},
        call("write", {"path": "made"}, status="completed"),
        call("write", {"path": "failed"}, status="error"),
        call("write", {"path": "refused"}, userDecision="rejected"),
        call("run_terminal_cmd", {"command": "git commit -m No"}, result='{"exitCode": 1}'),
    ]
    create(path, {"composerData:one": {"conversation": bubbles}}).close()
    (exchange,) = next(read_transcript(path)).exchanges
    assert (exchange.files, exchange.notes) == (("made",), ())
