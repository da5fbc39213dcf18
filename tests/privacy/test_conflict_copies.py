"""A data folder in a file-sync tool, which keeps both versions of a file after a conflict."""

import shutil

import pytest

from pipeline.archive import ledger, store
from tests.support.chats import Chat

NAMES = [
    "{} (conflicted copy 2026-03-01).json",
    "{}.sync-conflict-20260301-101500-ABCDEFG.json",
    "{}-laptop.json",
    "{} 2.json",
    "{}.json.conflict1",
]


@pytest.fixture
def chat(user):
    chat = Chat(user, user.repository()).say("Plan the launch.").say("We are buying Okapi.")
    reseed(user)
    return chat


def reseed(user):
    user.run("reseed", "--convert-only")


def copy_of(path, name=NAMES[0]):
    return shutil.copy(path, path.with_name(name.format(path.stem)))


def file_of(chat):
    return store.path_of(f"claude-code/{chat.id}")


def prompts(chat):
    return [exchange.prompt for exchange in store.find(chat.id).exchanges]


@pytest.mark.parametrize("name", NAMES)
def test_a_copy_is_not_listed_and_is_erased_with_its_session(user, chat, name):
    copy_of(file_of(chat), name)
    assert len(user.json("sessions")) == 1
    user.run("erase", "--session", chat.id, "--yes")
    assert user.files_holding("Okapi") == []


def test_what_only_the_copy_has_is_kept_but_for_an_erased_text(user, chat):
    before = file_of(chat).read_bytes()
    chat.say("Okapi signs in May.")
    reseed(user)
    chat.path.unlink()
    copy_of(file_of(chat))
    file_of(chat).write_bytes(before)
    user.run("erase", "--text", "okapi", "--yes")
    assert user.files_holding("Okapi") == []
    assert prompts(chat)[1:] == ["We are buying [ERASED].", "[ERASED] signs in May."]


@pytest.mark.parametrize("is_old_one_in_place", [True, False])
def test_a_version_from_before_an_erase_brings_nothing_back(user, chat, is_old_one_in_place):
    old = file_of(chat).read_bytes()
    user.run("erase", "--text", "okapi", "--yes")
    copy = copy_of(file_of(chat))
    (file_of(chat) if is_old_one_in_place else copy).write_bytes(old)
    reseed(user)
    assert user.files_holding("Okapi") == []
    assert prompts(chat) == ["Plan the launch.", "We are buying [ERASED]."]


def test_an_erasure_counts_in_a_copy_of_the_ledger(user, chat):
    user.run("erase", "--session", chat.id, "--yes")
    copy_of(page := ledger.path_of("erased"))
    page.write_text('{"format": 1, "entries": {}}')
    user.run("reseed", "--convert-only", "--rebuild")
    assert user.files_holding("Okapi") == []


def test_an_erase_reaches_a_copy_of_the_learnings(user, chat):
    user.run("remember", "The Okapi deal closes in June", cwd=chat.folder)
    copy_of(ledger.path_of("learnings"))
    user.run("erase", "--text", "okapi", "--yes")
    assert user.files_holding("Okapi") == []
