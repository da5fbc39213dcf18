"""A project that is moved or deleted while we still have work to do for it."""

import os
import shutil

import pytest

from pipeline.archive import store
from pipeline.hook import queue
from pipeline.learnings import stored
from tests.faults import scenarios
from tests.faults.outcome import outcome
from tests.faults.scenarios import run
from tests.faults.trial import Trial
from tests.support.chats import Chat

pytestmark = pytest.mark.usefixtures("idle_palace")


def move(folder):
    return folder.rename(folder.with_name("store"))


@pytest.mark.parametrize("take_away", [move, shutil.rmtree])
def test_queued_chats_keep_their_project_and_its_folder_is_not_made_again(user, take_away):
    trial = Trial(user, scenarios.capture)
    trial.reset()
    take_away(user.home / "shop")
    assert run("capture") == run("reseed") == run("status") == 0
    found = outcome()
    assert (found["index"], found["segments"]) == (
        trial.expected["index"],
        trial.expected["segments"],
    )
    assert any("half to even" in record.learning.decision for record in stored.read())
    assert queue.size() == 0
    assert not (user.home / "shop").exists()


def test_a_moved_project_recalls_its_chats_from_both_places(user, capsys):
    first, _, _ = scenarios.imported_history(user)
    moved = move(first.folder)
    Chat(user, moved).say("Is the wombat quick now?")
    assert run("reseed") == 0
    assert {session.wing for session in store.sessions()} == {"shop"}
    os.chdir(moved)
    capsys.readouterr()
    assert run("recall", "wombat", "--keywords") == 0
    recalled = capsys.readouterr().out
    assert "wombat slow" in recalled
    assert "wombat quick" in recalled


@pytest.mark.parametrize("command", ["reseed", "sessions", "capture"])
def test_a_command_runs_in_a_folder_that_was_deleted(user, command):
    first, _, _ = scenarios.imported_history(user)
    os.chdir(first.folder)
    shutil.rmtree(first.folder)
    assert run(command) == 0


def test_a_command_that_needs_the_deleted_folder_says_so(user, capsys):
    os.chdir(folder := user.repository())
    shutil.rmtree(folder)
    assert run("brief") == 1
    assert "current folder no longer exists" in capsys.readouterr().err
