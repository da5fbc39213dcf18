"""A brief that was kept is given only while it is the one that would be composed."""

from datetime import timedelta
from pathlib import Path

import pytest

from pipeline import tasks
from pipeline.base import times
from pipeline.brief import cache, pins
from pipeline.brief.composing import compose
from pipeline.ingest.job import Job
from pipeline.privacy.scope import scope_of
from tests.hook.calls import context_of, fire, wait_for_capture
from tests.support.chats import START, Chat

HOST = "claude-code"


def catch_up():
    tasks.run(Job(mine=False, background=True))


def composed(folder, host):
    scope = scope_of(folder)
    return compose(scope, branch=scope.branch(), host=host).given


def test_the_worker_has_the_next_brief_ready(user, shop, chat, no_miner):
    fire(user, "Stop", chat.say("We decided to call the invoice queue zebra-jobs, for billing."))
    wait_for_capture(user)
    kept = cache.load(scope_of(shop), "vscode")
    assert "zebra-jobs" in kept.context
    assert kept.context == composed(shop, "vscode").context
    assert "zebra-jobs" not in context_of(fire(user, "SessionStart", chat))
    assert context_of(fire(user, "SessionStart", Chat(user, shop))) == kept.context
    wait_for_capture(user)


def another_chat(user, history):
    Chat(user, history.folder).say("We decided to keep thumbnails in okapi-store, for its price.")
    catch_up()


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
    "change", [another_chat, a_smaller_budget, hidden, a_learning, an_identity]
)
def test_a_change_to_what_it_was_made_from_ends_it(user, shop, history, change):
    cache.prepare(scope_of(shop), HOST)
    before = cache.load(scope_of(shop), HOST)
    change(user, history)
    assert composed(shop, HOST).context != before.context
    assert cache.load(scope_of(shop), HOST) is None


def test_it_is_ready_for_a_new_branch_and_the_latest_old_ones(user, shop, history):
    for day, branch in enumerate(("oldest", "taxes", "refunds", "search"), start=1):
        chat = Chat(user, shop, branch=branch, start=START + timedelta(day))
        chat.say(f"Add a page on {branch} to the admin site, with a filter by date.")
    catch_up()
    cache.prepare(scope_of(shop), HOST)
    given = {}
    for branch in ("main", "refunds", "brand-new", "oldest", "develop"):
        user.git(shop, "symbolic-ref", "HEAD", f"refs/heads/{branch}")
        if kept := cache.load(scope_of(shop), HOST):
            assert kept.context == composed(shop, HOST).context
            given[branch] = kept.context
    assert list(given) == ["main", "refunds", "brand-new"]
    assert len(set(given.values())) == 3


def test_it_holds_over_a_holiday(user, shop, monkeypatch):
    Chat(user, shop).say(
        "Add partial refunds to the payments API, with amounts in cents.",
        "Refunds now take an amount. Should a refund also return the items to stock?",
    )
    catch_up()
    cache.prepare(scope_of(shop), HOST)
    monkeypatch.setattr(times, "now", lambda: "2099-01-01T00:00:00.000Z")
    assert "Left open" in cache.load(scope_of(shop), HOST).context
    assert cache.load(scope_of(shop), HOST).context == composed(shop, HOST).context


def test_it_is_ready_for_a_branch_made_from_this_one(user, shop, history):
    user.git(shop, "commit", "--allow-empty", "-m", "Start")
    cache.prepare(scope_of(shop), HOST)
    user.git(shop, "switch", "-c", "brand-new")
    assert "came from main" in cache.load(scope_of(shop), HOST).context
    assert cache.load(scope_of(shop), HOST).context == composed(shop, HOST).context


def test_a_token_in_a_branchs_name_is_in_no_file_and_costs_it_no_history(user, shop, no_miner):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    user.git(shop, "symbolic-ref", "HEAD", f"refs/heads/fix/{token}")
    chat = Chat(user, shop, branch=f"fix/{token}")
    fire(user, "Stop", chat.say("Add partial refunds to the payments API, with amounts in cents."))
    wait_for_capture(user)
    assert "On this branch (fix/[REDACTED])" in cache.load(scope_of(shop), "vscode").context
    assert "partial refunds" in context_of(fire(user, "SessionStart", Chat(user, shop)))
    wait_for_capture(user)
    assert user.files_holding(token) == []


def test_every_file_that_composing_opens_is_watched(user, shop, history, monkeypatch):
    for change in (a_learning, an_identity, hidden):
        change(user, history)
    scope, watched, opened = scope_of(shop), set(), set()
    monkeypatch.setattr(cache, "stamp", lambda path: watched.add(path) or "")
    cache.prepare(scope, HOST)
    really_open = Path.open

    def noting(path, *arguments, **options):
        opened.add(path)
        return really_open(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", noting)
    compose(scope, branch="main")
    opened = {path for path in opened if path.exists()}
    assert len(opened) > 2
    assert opened <= watched


def test_nothing_erased_or_scrubbed_stays_in_it(user, shop, history):
    cache.prepare(scope_of(shop), HOST)
    assert user.files_holding("Recalled from earlier chats")
    user.run("erase", "--session", history.id, "--yes")
    assert user.files_holding("zebra") == []
    a_learning(user, history)
    cache.prepare(scope_of(shop), HOST)
    assert "Use tabs" in cache.load(scope_of(shop), HOST).context
    user.write(user.data / "rules.yaml", "rules: [{kind: Habit, text: Use tabs}]")
    user.run("scrub", "--convert-only")
    assert user.files_holding("Use tabs") == [user.data / "rules.yaml"]
