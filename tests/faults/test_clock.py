"""A clock that jumps, ahead or back. Hosts date their records and files by the same one."""

import os
import re
import time
from datetime import datetime, timedelta, timezone

import pytest

from pipeline import health, times
from pipeline.archive import ledger, store
from tests.faults.outcome import holding, outcome
from tests.faults.scenarios import WORD, run
from tests.support.chats import Chat

pytestmark = pytest.mark.usefixtures("idle_palace")
YEAR = timedelta(days=365)


class Clock(datetime):
    error = timedelta()

    @classmethod
    def now(cls, zone=timezone.utc):
        return datetime.now(zone) + cls.error


@pytest.fixture
def set_clock(monkeypatch):
    true_time = time.time
    monkeypatch.setattr(Clock, "error", timedelta())
    monkeypatch.setattr(times, "time_ns", lambda: int(time.time() * 1e9))
    monkeypatch.setattr(time, "time", lambda: true_time() + Clock.error.total_seconds())
    return lambda error: monkeypatch.setattr(Clock, "error", error)


@pytest.fixture
def chat(user, set_clock):
    return Chat(user, user.repository())


def say_now(chat, prompt):
    """It takes a minute and a half."""
    chat.time = Clock.now()
    chat.say(prompt)
    Clock.error += timedelta(seconds=90)
    os.utime(chat.path, (time.time(), time.time()))


def prompts():
    return [each.prompt for session in store.sessions() for each in session.exchanges]


@pytest.mark.parametrize("jump", [YEAR, -YEAR, 90 * YEAR, -50 * YEAR], ids=str)
def test_a_chat_across_a_jump_is_whole_in_order_and_recalled(user, chat, set_clock, jump, capsys):
    said = [f"We decided on plan number{number}, for its speed." for number in range(6)]
    for prompt, error in zip(said, [timedelta(), jump] * 3, strict=True):
        set_clock(error + timedelta(hours=said.index(prompt)))
        say_now(chat, prompt)
        assert run("reseed") == 0
    assert prompts() == said
    step_by_step = outcome()
    set_clock(timedelta())
    assert run("reseed", "--rebuild") == run("status") == run("sessions") == 0
    assert outcome() == step_by_step
    os.chdir(chat.folder)
    for command in (["brief"], ["recall", "--keywords", "number3"]):
        capsys.readouterr()
        assert run(*command) == 0
        assert "plan number" in capsys.readouterr().out


def test_what_is_dated_ahead_of_the_clock_stays_erased(user, chat, set_clock):
    say_now(chat, "Hello.")
    set_clock(YEAR)
    say_now(chat, f"The host is {WORD}.")
    assert run("reseed") == 0
    set_clock(timedelta(hours=2))
    since = (Clock.now() - timedelta(hours=1)).isoformat()
    assert run("erase", "--since", since, "--yes") == 0
    say_now(chat, "Goodbye.")
    assert run("reseed") == 0
    assert prompts() == ["Hello.", "Goodbye."]
    assert holding(WORD, user.data) == []


@pytest.mark.parametrize(
    ("page", "commands"),
    [("erased", [("erase", "--everything", "--yes")]), ("paused", [["pause"], ["resume"]])],
)
def test_chats_that_a_clock_once_ahead_keeps_out_are_told_of_and_can_be_had(
    user, chat, set_clock, page, commands
):
    for command in commands:
        set_clock(YEAR if command is commands[-1] else timedelta())
        assert run(*command) == 0
    set_clock(timedelta(hours=1))
    corrected = times.now()
    say_now(chat, "A new day.")
    assert run("reseed") == 0
    path, told = ledger.path_of(page), health.last_error().error
    assert str(path) in told
    path.write_text(path.read_text().replace(re.search(r"behind (\S+),", told)[1], corrected))
    assert run("reseed", "--rebuild") == 0
    assert prompts() == ["A new day."]
    assert health.last_error() is None


def test_a_jump_ahead_during_a_pause_lets_nothing_in(chat, set_clock):
    assert run("pause") == 0
    say_now(chat, "Paused.")
    set_clock(YEAR)
    say_now(chat, "Still paused.")
    assert run("resume") == 0
    set_clock(timedelta(hours=1))
    assert run("reseed") == 0
    assert prompts() == []


def test_a_jump_back_during_a_pause_is_told_of(set_clock, capsys):
    assert run("pause") == 0
    set_clock(-YEAR)
    assert run("resume") == 0
    assert "clock went back" in capsys.readouterr().err
