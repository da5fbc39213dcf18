import json
import shutil
import uuid

import pytest

from pipeline import tasks
from pipeline.archive import store
from pipeline.ingest.job import Job
from tests.hook.background import taken
from tests.support.chats import Chat
from tests.support.made_up import github_token, random_text
from tests.support.palace import palace_text

BADGE = "badge-" + random_text(3, 12)


@pytest.fixture
def chat(user):
    chat = Chat(user, user.repository()).say(f"Open the door with {BADGE}, please.")
    for number in range(7):
        chat.say(f"Question {number}?", "An ordinary answer about doors. " * 12)
    return chat


def add_rule(user, pattern):
    rule = f"rules:\n  - kind: Door badge\n    pattern: '{pattern}'\n"
    user.write(user.data / "rules.yaml", rule)


def test_a_new_rule_cleans_all_that_is_stored_and_mines_only_the_changed_segment(
    user, chat, cheap_palace
):
    user.run("reseed")
    shutil.rmtree(user.home / ".claude")
    add_rule(user, r"badge-\w{12}")
    result = user.run("reseed")
    assert f"{chat.id}: Door badge (1)" in result.stderr
    assert BADGE not in result.stdout + result.stderr
    assert "Filed 1 segment " in result.stdout
    assert user.files_holding(BADGE[6:]) == user.files_holding(BADGE[6:].lower()) == []
    assert "Open the door with [REDACTED], please." in palace_text()
    assert BADGE not in palace_text()


def test_a_rule_that_would_take_much_of_the_archive_stops_and_asks(user, chat):
    user.run("reseed", "--convert-only")
    before = store.stamps()
    add_rule(user, r"ordinary answer")
    assert "scrub --yes" in user.run("reseed", "--convert-only", status=1).stderr
    user.run("scrub", status=1)
    assert "Door badge (84)" in user.run("scrub", "--dry-run").stdout
    assert store.stamps() == before
    user.run("scrub", "--yes", "--convert-only")
    assert user.files_holding("ordinary answer") == [user.data / "rules.yaml"]
    assert user.json("status")["last_error"] is None


def test_a_pass_tells_of_a_secret_in_a_projects_name(user, chat):
    Chat(user, user.repository(BADGE)).say("Hello.")
    user.run("reseed", "--convert-only")
    add_rule(user, r"badge-\w{12}")
    (note,) = tasks.run(Job(mine=False, force_scrub=True)).notices
    assert note.endswith(f": {user.home / '[REDACTED]'}.")


def test_broken_rules_store_nothing_and_are_named(user, chat):
    add_rule(user, "badge-(")
    assert "rules.yaml" in user.run("reseed", "--convert-only", status=1).stderr
    assert not store.stamps()


def test_check_tries_the_rules_on_any_text(user):
    result = user.run("scrub", "--check", user.write("a.txt", f"use {github_token()} here\n"))
    assert result.stdout == "use [REDACTED] here\n"
    assert "GitHub" in result.stderr


def test_a_new_rule_holds_for_hooks_and_recall_before_the_archive_is_cleaned(user, chat):
    user.run("reseed", "--convert-only")
    start = {"hook_event_name": "SessionStart", "cwd": str(chat.folder)}

    def given():
        with taken("capture"):
            brief = user.run("hook", stdin=json.dumps(start | {"session_id": str(uuid.uuid4())}))
        return brief.stdout, user.run("recall", "open door", "--keywords", cwd=chat.folder).stdout

    assert all(BADGE in text for text in given())
    add_rule(user, r"badge-\w{12}")
    assert all("door with [REDACTED]" in text and BADGE not in text for text in given())
