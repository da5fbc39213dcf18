"""A brief that was kept is given only while it is the one that would be composed."""

import pytest

from pipeline import tasks
from pipeline.hook import ready
from pipeline.recall import pins
from pipeline.scope import scope_of
from pipeline.steps.job import Job
from tests.hook.calls import context_of, fire, wait_for_capture
from tests.support.chats import Chat

HOST = "claude-code"


def catch_up():
    tasks.run(Job(mine=False, background=True))


def test_the_worker_has_the_next_brief_ready(user, shop, chat, no_miner):
    fire(user, "Stop", chat.say("We decided to call the invoice queue zebra-jobs, for billing."))
    wait_for_capture(user)
    kept = ready.kept(scope_of(shop), "vscode")
    assert "zebra-jobs" in kept.context
    assert kept.context == ready.composed(scope_of(shop), "vscode", "").context
    assert "zebra-jobs" not in context_of(fire(user, "SessionStart", chat))
    assert context_of(fire(user, "SessionStart", Chat(user, shop))) == kept.context
    wait_for_capture(user)


def another_chat(user, history):
    Chat(user, history.folder).say("We decided to keep thumbnails in okapi-store, for its price.")
    catch_up()


def another_branch(user, history):
    user.git(history.folder, "switch", "-c", "other")


def a_smaller_budget(user, history):
    user.configure(brief_tokens=0)


def hidden(user, history):
    pins.set_state(f"{HOST}/{history.id}", "hidden")


def a_learning(user, history):
    user.run("remember", "--topic", "Style", "--decision", "Use tabs", cwd=history.folder)


def an_identity(user, history):
    user.write(".mempalace/identity.txt", "I look after billing.")
    catch_up()


@pytest.mark.parametrize(
    "change", [another_chat, another_branch, a_smaller_budget, hidden, a_learning, an_identity]
)
def test_a_change_to_what_it_was_made_from_ends_it(user, shop, history, change):
    ready.prepare(scope_of(shop), HOST)
    before = ready.kept(scope_of(shop), HOST)
    change(user, history)
    assert ready.composed(scope_of(shop), HOST, "").context != before.context
    assert ready.kept(scope_of(shop), HOST) is None


def test_nothing_erased_or_scrubbed_stays_in_it(user, shop, history):
    ready.prepare(scope_of(shop), HOST)
    assert user.files_holding("Recalled from earlier chats")
    user.run("erase", "--session", history.id, "--yes")
    assert user.files_holding("zebra") == []
    a_learning(user, history)
    ready.prepare(scope_of(shop), HOST)
    assert "Use tabs" in ready.kept(scope_of(shop), HOST).context
    user.write(user.data / "rules.yaml", "rules: [{kind: Habit, text: Use tabs}]")
    user.run("scrub", "--convert-only")
    assert user.files_holding("Use tabs") == [user.data / "rules.yaml"]
