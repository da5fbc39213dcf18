import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from pipeline.archive import store
from pipeline.base.errors import UserError
from pipeline.commands.migrate_claude_mem import default_path
from pipeline.ingest.claude_mem import grouping
from pipeline.ingest.claude_mem.migration import migrate
from pipeline.model.marking import mark
from tests.support.chats import Chat
from tests.support.claude_mem import ClaudeMem
from tests.support.made_up import github_token
from tests.support.palace import palace_text

SESSION = "0b9f6c1e-0000-4000-8000-000000000001"


@pytest.fixture
def memory(user):
    """In use: all of it is in the write-ahead log."""
    with closing(ClaudeMem(user.home / ".claude-mem" / "claude-mem.db")) as database:
        database.session(SESSION, "shop")
        database.prompt(SESSION, "Keep this  please.")
        database.observation(SESSION, "shop", title="Chose zebra-jobs", facts='["It is durable"]')
        yield database


def run(user, *options):
    return user.json("migrate-claude-mem", "--convert-only", *options)["tables"]


def filed(tables):
    assert all(count["read"] == count["filed"] + count["skipped"] for count in tables.values())
    return {table: count["filed"] for table, count in tables.items() if count["filed"]}


def test_a_database_in_use_is_read_but_not_written_and_a_rerun_adds_only_what_is_new(user, memory):
    before = memory.path.read_bytes(), memory.path.with_suffix(".db-wal").read_bytes()
    assert filed(run(user, "--dry-run")) == {"user_prompts": 1, "observations": 1}
    assert not user.data.exists()
    assert filed(run(user)) == {"user_prompts": 1, "observations": 1}
    assert (memory.path.read_bytes(), memory.path.with_suffix(".db-wal").read_bytes()) == before
    memory.observation(SESSION, "shop", title="Rotated", narrative=f"It was {github_token()}")
    memory.observation(SESSION, "shop")
    assert filed(run(user)) == {"observations": 1}
    assert filed(run(user)) == {}
    assert user.files_holding(github_token()) == []


@pytest.mark.parametrize("is_transcript_first", [True, False])
def test_a_prompt_from_both_is_one_and_the_projects_meet(user, memory, is_transcript_first):
    shop = user.repository()
    long = "Why? " * 1000
    memory.prompt(SESSION, long[:3999] + "…")
    Chat(user, shop, SESSION).say("Keep this <private>x</private> please.").say(long, "Because.")
    commands = [("reseed", "--convert-only"), ("migrate-claude-mem", "--convert-only")]
    for command in commands if is_transcript_first else commands[::-1]:
        user.run(*command)
    said = [(each.prompt, each.answer) for each in store.find(SESSION).exchanges if each.prompt]
    assert said == [("Keep this [PRIVATE] please.", "Done."), (long, "Because.")]
    assert "zebra-jobs" in user.json("recall", "durable", "--keywords", cwd=shop)[0]["text"]


def test_a_name_that_two_projects_share_goes_to_neither(user, memory):
    namesakes = [user.repository(path) for path in ("a/shop", "b/shop")]
    for folder in namesakes:
        Chat(user, folder).say("hello")
    user.run("reseed", "--convert-only")
    run(user)
    assert [user.json("recall", "durable", "--keywords", cwd=each) for each in namesakes] == [
        [],
        [],
    ]
    assert user.json("recall", "durable", "--keywords", "--all-projects")


def test_an_excluded_project_stays_out(user, memory):
    user.configure(exclude=[user.repository("clients/shop").parent])
    assert filed(run(user)) == {}


def test_rows_reach_the_brief_and_the_palace_but_sensitive_ones_do_not(user, memory, cheap_palace):
    memory.observation(SESSION, "shop/worktree", title="Okapi salaries", type="sensitive")
    user.run("migrate-claude-mem")
    for text in (user.run("brief", cwd=user.repository()).stdout, palace_text()):
        assert "zebra-jobs" in text
        assert "Okapi" not in text
    assert "Okapi" in user.run("show", SESSION).stdout


def test_the_oldest_and_the_server_tables_are_read_and_an_unknown_one_is_named(user, memory):
    memory.connection.executescript("""
        CREATE TABLE memories (id, session_id, text, keywords, project, created_at_epoch);
        CREATE TABLE overviews (id, session_id, content, project, created_at);
        CREATE TABLE projects (id, name);
        CREATE TABLE memory_items (id, project_id, title, legacy_observation_id, created_at_epoch);
        CREATE TABLE "new ""things"" (x)" (x);
        INSERT INTO memories VALUES (1, 's', 'an old memory', 'a, b', 'blog', 1700000000000);
        INSERT INTO overviews VALUES (1, 's', 'an overview', 'blog', '2023-11-15T00:00:00Z');
        INSERT INTO projects VALUES ('p', 'blog');
        INSERT INTO memory_items VALUES ('a', 'p', 'an item', NULL, 1), ('b', 'p', 'copy', 1, 1);
        INSERT INTO "new ""things"" (x)" VALUES (1);
    """)
    result = user.run("migrate-claude-mem", "--convert-only", "--json")
    assert filed(json.loads(result.stdout)["tables"]).items() >= {
        ("memories", 1), ("overviews", 1), ("memory_items", 1)
    }  # fmt: skip
    assert 'new "things" (x) is unknown' in result.stderr
    assert [row["started"][:10] for row in user.json("sessions") if row["exchanges"] == 2].count(
        "2023-11-14"
    ) == 1


def test_a_very_long_session_goes_on_in_another(memory, monkeypatch):
    monkeypatch.setattr(grouping, "MOST_ROWS", 2)
    memory.observation(SESSION, "shop", title="Third")
    assert len(migrate(memory.path, dry_run=False).sessions) == 2


@pytest.mark.parametrize("content", [b"", b"just some notes\n" * 100, None])
def test_another_file_is_refused_by_name(user, content):
    path = user.write("other.db", content or b"")
    if content is None:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("CREATE TABLE observations (star)")
    assert f"{path} " in user.run("migrate-claude-mem", path, status=1).stderr
    assert not store.stamps()


@pytest.mark.parametrize("version", ["7.4.5", "13.25.3"])
def test_every_text_of_a_real_database_arrives(user, shared, version):
    path = shutil.copyfile(
        shared / "samples" / "claude-mem" / f"{version}.db", user.home / "copy.db"
    )
    run(user, path)
    stored = "\n".join(text for session in store.sessions() for text in session.texts())
    columns = {
        "user_prompts": "prompt_text",
        "observations": "title, subtitle, narrative, facts, concepts, files_read, files_modified",
        "session_summaries": "request, investigated, learned, completed, next_steps, notes",
    }
    with closing(sqlite3.connect(path)) as connection:
        rows = [r for t, c in columns.items() for r in connection.execute(f"SELECT {c} FROM {t}")]
    assert sum(len(session.exchanges) for session in store.sessions()) == len(rows)
    for value in (value for row in rows for value in row if value):
        assert all(text in stored for text in (json.loads(value) if value[0] == "[" else [value]))


def test_its_settings_name_the_database_and_damaged_ones_are_not_passed_over(user):
    settings = user.write(".claude-mem/settings.json", '// mine\n{"CLAUDE_MEM_DATA_DIR": "~/m",}')
    assert default_path() == user.home / "m" / "claude-mem.db"
    settings.write_text('{"CLAUDE_MEM_DATA_DIR": "~/m"')
    with pytest.raises(UserError, match=r"settings\.json: line 1"):
        default_path()


def test_memories_that_were_injected_into_a_prompt_are_not_imported(user, memory):
    memory.prompt(SESSION, f"{mark('Recalled okapi')}\n\nAnd now?")
    migrate(memory.path, dry_run=False)
    prompts = [each.prompt for session in store.sessions() for each in session.exchanges]
    assert "And now?" in prompts and "okapi" not in "".join(prompts)
