"""From transcripts to the archive. tests/palace goes on from there."""

import json
import multiprocessing
import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pipeline import tasks
from pipeline.archive import store
from pipeline.base import folders, parallel
from pipeline.ingest import readings
from pipeline.ingest.job import Job
from pipeline.tasks import actions
from pipeline.views import index
from tests.support.chats import Chat
from tests.support.made_up import github_token

CHECKOUT = Path(__file__).parent.parent


@pytest.fixture
def chat(user):
    return Chat(user, user.repository()).say("What is the queue called?", "It is zebra-jobs.")


def reseed():
    report = tasks.run(Job(mine=False))
    assert not report.has_failed, report
    return report


def prompts(chat):
    return [exchange.prompt for exchange in store.find(chat.id).exchanges]


def test_a_chat_is_listed_and_shown(user, chat):
    answer = "Like so:\n\n    indented()\n\n> a quote\n---\nĐ привет 数据库 🎉"
    chat.say("Show me\ntwo lines", answer)
    counts = user.json("reseed", "--convert-only")
    assert counts == counts | {
        "found": 1,
        "converted": 1,
        "unchanged": 0,
        "skipped": [],
        "filed": 0,
    }
    assert user.json("sessions") == [
        {
            "id": chat.id,
            "host": "claude-code",
            "project": str(chat.folder),
            "project_name": "shop",
            "wing": "shop",
            "title": "What is the queue called?",
            "started": "2026-03-02T09:00:30.000Z",
            "updated": "2026-03-02T09:02:00.000Z",
            "exchanges": 2,
        }
    ]
    assert user.json("show", chat.id[:6])["exchanges"][1]["answer"] == answer
    assert user.run("show", chat.id, env={"PYTHONIOENCODING": "cp1252"}).stdout == (
        f"> What is the queue called?\nIt is zebra-jobs.\n\n> Show me\ntwo lines\n{answer}\n"
    )


def test_a_second_run_reads_nothing_and_a_touched_file_changes_nothing(chat, monkeypatch):
    reseed()
    archived = store.stamps()
    with monkeypatch.context() as patch:
        patch.setattr(readings, "read_turns", None)
        assert reseed().unchanged == 1
    chat.path.touch()
    assert (reseed().converted, store.stamps()) == (0, archived)


def test_lines_added_while_a_transcript_is_read_arrive_at_the_next_run(chat, monkeypatch):
    read_turns = readings.read_turns

    def read_and_grow(path):
        yield from read_turns(path)
        chat.say("late")

    with monkeypatch.context() as patch:
        patch.setattr(readings, "read_turns", read_and_grow)
        reseed()
    reseed()
    assert prompts(chat) == ["What is the queue called?", "late"]


def test_a_transcript_that_ends_in_half_a_line_or_shrinks_loses_nothing(chat):
    whole = chat.say("second").path.read_bytes()
    chat.path.write_bytes(whole[:-40])
    reseed()
    chat.path.write_bytes(whole)
    reseed()
    chat.path.write_bytes(b"")
    chat.say("third")
    reseed()
    assert prompts(chat) == ["What is the queue called?", "second", "third"]
    assert store.find(chat.id).exchanges[1].answer == "Done."


def test_one_chat_at_two_paths_is_one_session(user, chat):
    user.configure(sources=[user.write("backup/copy.jsonl", chat.path.read_bytes()).parent])
    assert reseed().found == 2
    assert list(store.stamps()) == [f"claude-code/{chat.id}"]


def test_half_an_emoji_is_stored_as_a_replacement_character(chat):
    chat.say("cut \ud83d here")
    reseed()
    assert prompts(chat)[1] == "cut \ufffd here"


def test_an_unreadable_file_is_named_and_the_others_are_converted(user, chat):
    odd = user.write(chat.path.with_name("odd.json"), json.dumps({"rows": list(range(99))}))
    result = user.run(
        "reseed", chat.path.parent, "gone.jsonl", "--json", "--convert-only", status=1
    )
    counts = json.loads(result.stdout)
    assert counts["converted"] == 1
    assert [each["path"] for each in counts["skipped"]] == [str(user.home / "gone.jsonl"), str(odd)]
    assert f"Skipped {odd}: not a transcript" in result.stderr


def test_finding_nothing_says_where_it_looked(user):
    assert str(user.home / ".claude" / "projects") in user.run("reseed").stderr


def test_a_dry_run_tells_each_project_and_writes_nothing(user, chat):
    chat.say(f"use {github_token()}")
    before = sorted(user.home.rglob("*"))
    assert (
        "1 session, 2 new exchanges, 1 secret to remove" in user.run("reseed", "--dry-run").stdout
    )
    assert sorted(user.home.rglob("*")) == before


@pytest.mark.skipif("sys.platform == 'win32'")
def test_all_our_files_are_private(user, chat):
    user.run("reseed", "--convert-only")
    assert [p for p in user.data.rglob("*") if stat.S_IMODE(p.stat().st_mode) & 0o077] == []


def test_a_damaged_session_is_set_aside_and_made_again(user, chat):
    reseed()
    path = store.path_of(f"claude-code/{chat.id}")
    path.write_bytes(damaged := path.read_bytes()[:-30])
    assert "set aside" in user.run("reseed", "--convert-only").stderr
    assert prompts(chat) == ["What is the queue called?"]
    assert [each.read_bytes() for each in folders.damaged().iterdir()] == [damaged]


def test_a_session_of_a_newer_format_is_never_rewritten(user, chat):
    reseed()
    path = store.path_of(f"claude-code/{chat.id}")
    path.write_bytes(newer := path.read_bytes().replace(b'"format": 2', b'"format": 99'))
    chat.say("more")
    assert "newer palace-keeper" in user.run("reseed", "--convert-only", status=1).stderr
    assert path.read_bytes() == newer


@pytest.mark.parametrize("damage", [lambda path: path.write_bytes(os.urandom(9000)), Path.unlink])
def test_doits_state_can_be_lost(user, chat, damage):
    user.run("reseed", "--convert-only")
    damage(user.data / "derived" / "tasks.db")
    chat.say("more")
    assert user.json("reseed", "--convert-only")["converted"] == 1


def test_several_runs_at_once_convert_each_chat_once(user):
    shop = user.repository()
    for number in range(30):
        Chat(user, shop).say(f"chat {number}")
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: user.json("reseed", "--convert-only"), range(3)))
    assert sum(run["converted"] for run in runs) == len(user.json("sessions")) == 30


def test_doit_takes_the_same_options_in_any_order(user, chat):
    source = user.write("a=b/chat.jsonl", chat.path.read_bytes())
    doit = {"program": "doit", "cwd": CHECKOUT}
    assert user.json("reseed", source, "--dry-run", **doit)["converted"] == 1
    assert not store.stamps()
    assert "--convert-only" in user.run("reseed", "--help", **doit).stdout
    assert user.json("reseed", "--convert-only", source, **doit)["converted"] == 1


def test_doit_lists_and_explains_the_steps_and_its_clean_keeps_the_archive(user, chat):
    doit = {"program": "doit", "cwd": CHECKOUT}
    listed = {line.split()[0] for line in user.run("list", **doit).stdout.splitlines()}
    assert listed >= {"discover", "convert", "scrub", "index", "mine", "instructions", "reseed"}
    user.run("convert", **doit)
    assert "status     : run" in user.run("info", "index", status=None, **doit).stdout
    shutil.rmtree(user.home / ".claude")
    user.run("clean", **doit)
    assert prompts(chat) == ["What is the queue called?"]


def test_a_users_own_pipeline_and_doit_files_are_not_used(user, chat):
    for name in ("dodo.py", "pipeline/__init__.py"):
        user.write(chat.folder / name, "raise SystemExit('the wrong code ran')")
    user.write(chat.folder / "pyproject.toml", '[tool.doit]\nloader = "theirs"\n')
    assert user.json("reseed", "--convert-only", cwd=chat.folder)["converted"] == 1


@pytest.mark.parametrize("by_itself", [False, True])
def test_an_excluded_project_is_read_once_and_again_when_it_is_let_in(user, monkeypatch, by_itself):
    chat = Chat(user, user.repository("okapi")).say("hello")
    own_file = chat.folder / ".palace-keeper.yaml"
    rule = user.write(own_file, "exclude: true") if by_itself else user.configure(exclude=["okapi"])
    assert tasks.run(Job(mine=False)).excluded == 1
    with monkeypatch.context() as patched:
        patched.setattr(readings, "read_turns", lambda path: pytest.fail(f"{path} was read"))
        assert tasks.run(Job(mine=False)).excluded == 1
    rule.unlink()
    assert tasks.run(Job(mine=False)).converted == 1


def test_the_name_of_a_project_that_a_job_passed_over_is_not_kept(user):
    Chat(user, user.repository("okapi")).say("hello")
    assert tasks.run(Job(mine=False, projects=frozenset({"general"}))).converted == 0
    assert user.files_holding("okapi") == []
    wanted = frozenset({str(user.home / "okapi")})
    assert tasks.run(Job(mine=False, projects=wanted)).converted == 1


def test_status_says_how_many_chats_wait_and_what_imports_them(user, chat):
    Chat(user, chat.folder).say("Another chat.")
    told = user.run("status").stdout
    assert "2 chats waiting: run `palace-keeper reseed`" in told and "up to date" not in told
    user.run("reseed", "--convert-only", chat.path)
    assert user.json("status")["unimported"] == 1


@pytest.mark.parametrize("method", [parallel.START_METHOD, "spawn"])
def test_workers_change_nothing_of_an_import(user, monkeypatch, method):
    for number in range(4):
        Chat(user, user.home).say(f"Round the total of order {number}", "It is rounded.")
    user.write(".claude/projects/shop/broken.jsonl", '{"unknown": 1}\n')
    alone = tasks.run(Job(mine=False))
    sessions = list(store.sessions())

    monkeypatch.setenv("PALACE_KEEPER_HOME", str(user.home / "with workers"))
    monkeypatch.setattr(actions, "MANY", 1)
    monkeypatch.setattr(parallel, "START_METHOD", method)
    monkeypatch.setattr(parallel, "_cores", lambda: 2)
    own_readings, read_turns = [], readings.read_turns
    monkeypatch.setattr(
        readings, "read_turns", lambda path: own_readings.append(path.name) or read_turns(path)
    )
    report = tasks.run(Job(mine=False, parallel=True))
    assert own_readings == ["broken.jsonl"]
    assert (report.skipped, list(store.sessions()), index.gaps()) == (alone.skipped, sessions, [])
    assert not multiprocessing.active_children()
