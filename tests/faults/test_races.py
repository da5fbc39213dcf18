"""Two commands at once, with the second let in at the worst moment of the first."""

import os
import threading
from contextlib import contextmanager

import pytest

from pipeline.archive import store
from pipeline.base import files, locks
from tests.faults import scenarios
from tests.faults.outcome import holding
from tests.faults.scenarios import WORD, run
from tests.support.archive import update_views
from tests.support.chats import Chat

pytestmark = pytest.mark.usefixtures("idle_palace")


@contextmanager
def import_about_to_save(monkeypatch):
    """An import that has admitted and scrubbed a chat, and is slow to save it."""
    save, has_come, may_go = store.save, threading.Event(), threading.Event()
    importer = threading.Thread(target=run, args=["reseed"])
    try_to_take = locks._try_to_take

    def save_late(session):
        if threading.current_thread() is importer:
            has_come.set()
            may_go.wait()
        save(session)

    def let_go_when_awaited(descriptor):
        return try_to_take(descriptor) or may_go.set()

    monkeypatch.setattr(store, "save", save_late)
    monkeypatch.setattr(locks, "_try_to_take", let_go_when_awaited)
    importer.start()
    try:
        assert has_come.wait(60)
        yield
    finally:
        may_go.set()
        importer.join()


def test_an_erase_takes_the_chat_that_an_import_is_about_to_save(user, monkeypatch):
    Chat(user, user.repository()).say(f"The host is {WORD}.")
    with import_about_to_save(monkeypatch):
        assert run("erase", "--everything", "--yes") == 0
    assert holding(WORD, user.data) == []


def test_a_new_rule_reaches_the_chat_that_an_import_is_about_to_save(user, monkeypatch):
    Chat(user, user.repository()).say(f"The host is {WORD}.", scenarios.FILLER * 9)
    with import_about_to_save(monkeypatch):
        scenarios.add_rule(user)
        assert run("scrub", "--yes") == 0
    assert run("reseed") == 0
    assert holding(WORD, user.data) == []


@pytest.mark.parametrize("scenario", [scenarios.scrub, scenarios.capture, scenarios.erase_text])
def test_an_index_update_just_before_text_leaves_the_archive_keeps_none_of_it(
    user, monkeypatch, scenario
):
    command = scenario(user)
    for name in ("save", "remove"):
        change = getattr(store, name)
        monkeypatch.setattr(store, name, lambda s, then=change: (update_views(), then(s)))
    assert run(*command.arguments) == 0
    assert holding(command.removes, user.data) == []


def test_a_write_survives_the_clearing_of_leftovers(user, monkeypatch):
    fsync = os.fsync

    def cleared_meanwhile(descriptor):
        monkeypatch.setattr(os, "fsync", fsync)
        assert run("erase", "--everything", "--yes") == 0

    monkeypatch.setattr(os, "fsync", cleared_meanwhile)
    files.write_private(user.data / "archive" / "page", "whole")
    assert (user.data / "archive" / "page").read_text() == "whole"


def test_a_new_rule_reaches_what_a_killed_run_left(user):
    command = scenarios.scrub(user)
    user.write(user.data / "archive" / "sessions" / f".0a{files.PARTIAL_SUFFIX}", WORD)
    assert run(*command.arguments) == 0
    assert holding(WORD, user.data) == []
