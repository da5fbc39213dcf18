"""What goes from one computer to another, and what stays."""

import json
import os
import shutil
from datetime import datetime, timezone

import pytest

from pipeline.archive import ledger
from pipeline.views.team import choices
from tests.faults.outcome import holding
from tests.mirror.computers import REMOTE, snapshot, sync


def found(computer, word, *options, cwd=None):
    return [hit["text"] for hit in computer.ask("recall", word, "--keywords", *options, cwd=cwd)]


def test_two_computers_have_one_memory_and_a_new_one_restores_it(laptop, desktop, computer):
    chat = laptop.chat().say("Why is the wombat slow?", "An index is missing.").run("make", "ok")
    desktop.chat().say("Remember this: we bill monthly.")
    old = laptop.remember("Database", "Use MySQL")
    laptop.do("remember", "--all-projects", "Answer in British English")
    sync(laptop, desktop)
    desktop.do("remember", "--topic", "Database", "Use PostgreSQL", "--replaces", old)
    desktop.do("brief", "--pin", chat.id)
    sync(desktop, laptop)
    new = computer("new", join=False)
    assert "Received 2 sessions, and sent 0." in new.do("mirror", new.shared).stdout
    for each in (desktop, new):
        assert each.sessions() == laptop.sessions()
        assert "index is missing" in found(each, "wombat")[0]
        history = [c.ask("learnings", "--replaced") for c in (each, laptop)]
        assert history[0] == history[1]
        assert len(history[0]) == 4
        assert len(each.learnings()) == 3
        with each.in_use():
            assert ledger.read("brief") == {f"claude-code/{chat.id}": "pinned"}
    laptop.do("brief", "--reset", chat.id)
    sync(laptop, new)
    with new.in_use():
        assert ledger.read("brief") == {}


def test_a_reply_writes_its_own_file_and_a_record_and_an_idle_run_nothing(laptop, desktop, folder):
    chat = laptop.chat().say("one")
    laptop.chat().say("another")
    sync(laptop, desktop, laptop)
    before = snapshot(folder)
    sync(laptop, desktop)
    assert snapshot(folder) == before
    chat.say("two")
    sync(laptop, desktop, laptop)
    written = {path for path, time in snapshot(folder).items() if before.get(path) != time}
    own = laptop.subfolder
    assert written == {own / "computer.json", own / f"sessions/claude-code/{chat.id}.json"}
    assert desktop.prompts() == ["another", "one", "two"]


def test_a_chat_that_goes_on_on_both_computers_is_one_session(laptop, desktop):
    chat = laptop.chat().say("one")
    resumed = desktop.chat(session_id=chat.id)
    resumed.path.write_bytes(chat.path.read_bytes())
    chat.say("two")
    resumed.records, resumed.time = 50, chat.time
    resumed.say("three")
    sync(laptop, desktop, laptop)
    for each in (laptop, desktop):
        assert [e.prompt for e in each.sessions()[chat.id].exchanges] == ["one", "two", "three"]


@pytest.mark.parametrize("cloned", ["before", "before, with a chat", "after", "after, with a chat"])
def test_without_a_remote_projects_match_by_their_first_commit(laptop, desktop, cloned):
    notes, namesake = laptop.repository("notes"), desktop.repository("notes")
    for message in ("First", "Second"):
        laptop.git(notes, "commit", "--allow-empty", "-m", message)
    desktop.git(namesake, "commit", "--allow-empty", "-m", "Another first")
    desktop.chat(namesake).say("Where is the quokka?")
    laptop.chat(notes).say("Where is the wombat?")
    sync(*[laptop, desktop] * cloned.startswith("after"))
    desktop.git(desktop.home, "clone", notes, "jottings")
    if "chat" in cloned:
        desktop.chat(desktop.home / "jottings").say("Where is the okapi?")
    sync(desktop, laptop, desktop)
    assert found(desktop, "wombat", cwd=desktop.home / "jottings")
    assert bool(found(laptop, "okapi", cwd=notes)) == ("chat" in cloned)
    assert not found(desktop, "wombat", cwd=namesake)
    assert not found(laptop, "quokka", cwd=notes)
    assert found(laptop, "quokka", "--all-projects")


def test_projects_with_neither_stay_apart_even_in_one_place(laptop, desktop, tmp_path):
    place = laptop.repository(tmp_path / "workspace")
    laptop.chat(place).say("Where is the wombat?")
    laptop.sync()
    shutil.rmtree(place)
    desktop.chat(desktop.repository(place)).say("Where is the okapi?")
    desktop.sync()
    assert len({session.project for session in desktop.sessions().values()}) == 2


def test_a_project_that_gains_a_remote_stays_one(laptop, desktop):
    notes = laptop.repository("notes")
    laptop.git(notes, "commit", "--allow-empty", "-m", "First")
    laptop.chat(notes).say("Where is the wombat?")
    sync(laptop, desktop)
    laptop.git(notes, "remote", "add", "origin", "git@example.com:acme/notes.git")
    clone = desktop.clone("notes", "https://example.com/acme/notes")
    desktop.chat(clone).say("Where is the okapi?")
    sync(desktop, laptop, desktop)
    assert found(desktop, "wombat", cwd=clone)
    assert found(laptop, "okapi", cwd=notes)


def test_isolation_travels_and_ends_where_it_was_set(laptop, desktop):
    payroll = laptop.clone("payroll", "git@example.com:acme/payroll.git")
    laptop.configure(projects={str(payroll): {"isolated": True}})
    laptop.chat(payroll).say("What does the wombat earn?")
    sync(laptop, desktop, laptop, desktop)
    assert not found(desktop, "wombat", "--all-projects")
    clone = desktop.clone("wages", "git@example.com:acme/payroll.git")
    assert found(desktop, "wombat", cwd=clone)
    assert "computer" in desktop.ask("config", cwd=clone)["isolated"]["source"]
    laptop.configure()
    sync(laptop, desktop)
    assert found(desktop, "wombat", "--all-projects")


def test_a_chat_that_is_kept_from_the_team_is_so_everywhere(laptop, desktop):
    key = f"claude-code/{laptop.chat().say('one').id}"
    with laptop.in_use():
        choices.set_private(key, True)
    sync(laptop, desktop)
    with desktop.in_use():
        assert choices.private_sessions() == [key]


@pytest.mark.parametrize(
    "how", ["remote", "folder", "folder above", "its own file", "mirror: false"]
)
def test_a_closed_project_neither_leaves_nor_comes_in(laptop, desktop, folder, how):
    closing = {
        "remote": {"exclude": [REMOTE]},
        "folder": {"exclude": [desktop.shop]},
        "folder above": {"exclude": ["~/desktop-code"]},
        "mirror: false": {"projects": {str(desktop.shop): {"mirror": False}}},
    }
    desktop.configure(**closing.get(how, {}))
    if how == "its own file":
        desktop.write(desktop.shop / ".palace-keeper.yaml", "exclude: true")
    if how not in ("folder", "folder above"):  # there, no chat has told us of the clone
        own = desktop.chat().say("Remember this: the okapi is ours.")
    laptop.chat().say("Where is the wombat?")
    laptop.do("remember", "The wombat is asleep")
    laptop.chat(laptop.clone("blog", "git@example.com:acme/blog.git")).say("Open to all")
    sync(laptop, desktop, laptop)
    assert "Open to all" in desktop.prompts()
    assert holding("wombat", desktop.data) == holding("okapi", folder) == []
    assert holding("shop", desktop.subfolder) == []
    if how == "mirror: false":
        assert holding(own.id, folder) == []
        assert found(desktop, "okapi")
    elif how == "folder":
        shutil.rmtree(desktop.shop)
        desktop.do("reseed", "--convert-only", cwd=desktop.home)
        assert holding("wombat", desktop.data) == []
        desktop.shop.mkdir()
    desktop.configure()
    (desktop.shop / ".palace-keeper.yaml").unlink(missing_ok=True)
    desktop.sync()
    assert "Where is the wombat?" in desktop.prompts()


def test_a_project_that_is_closed_later_is_taken_out_of_the_folder(laptop, folder):
    laptop.chat().say("Remember this: the wombat is ours.")
    laptop.sync()
    assert holding("wombat", folder)
    laptop.configure(projects={"shop": {"mirror": False}})
    laptop.sync()
    assert holding("wombat", folder) == []
    assert laptop.prompts()
    assert laptop.learnings()


def test_what_comes_in_passes_this_computers_rules_which_stay_its_own(laptop, desktop):
    desktop.write(desktop.data / "rules.yaml", "rules: [{kind: Name, text: okapi-ledger}]")
    desktop.configure(activity=False)
    laptop.chat().say("Move okapi-ledger to the new cluster.").run("make wombat")
    laptop.do("remember", "Nobody touches okapi-ledger")
    sync(laptop, desktop, laptop)
    assert desktop.prompts() == ["Move [REDACTED] to the new cluster."]
    assert holding("okapi", desktop.data) == [desktop.data / "rules.yaml"]
    assert holding("wombat", desktop.data) == []
    assert laptop.prompts() == ["Move okapi-ledger to the new cluster."]


def test_a_secret_that_a_chats_own_computer_removes_later_goes_everywhere(laptop, desktop, folder):
    laptop.chat().say("Move okapi-ledger.", "It is moved. " * 200).edit("okapi-ledger.py")
    sync(laptop, desktop)
    laptop.write(laptop.data / "rules.yaml", "rules: [{kind: Name, text: okapi-ledger}]")
    laptop.sync()
    desktop.sync()
    assert holding("okapi", desktop.data) == holding("okapi", folder) == []


def test_a_pause_bars_only_this_computers_chats(laptop, desktop, folder):
    desktop.do("pause")
    for each in (laptop, desktop):
        each.chat(start=datetime.now(timezone.utc)).say(f"On the {each.home.name}")
    sync(laptop, desktop)
    desktop.do("resume")
    sync(desktop, laptop)
    assert laptop.prompts() == desktop.prompts() == ["On the laptop"]


def test_local_records_stay(laptop, folder):
    notes = laptop.repository("notes")
    laptop.do("remember", "Keep it short", cwd=notes)
    laptop.do("erase", "--project", notes, "--until", "2020-01-01", "--yes")
    assert holding("Keep it short", folder)
    assert holding(os.fspath(laptop.home), folder) == []


def test_a_later_releases_fields_travel_on(laptop, desktop, computer):
    laptop.do("remember", "Keep it short")
    with laptop.in_use(), ledger.editing("learnings") as entries:
        entries["learnings"][0]["weight"] = 3
    sync(laptop, desktop)
    desktop.do("remember", "We bill monthly")
    desktop.sync()
    sent = json.loads((desktop.subfolder / "ledger.json").read_bytes())["learnings"]
    assert [each.get("weight") for each in sent] == [3, None]
