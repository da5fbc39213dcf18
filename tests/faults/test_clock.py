"""A clock that jumps, ahead or back. Hosts date their records and files by the same one."""

import os
import re
import shutil
import time
from datetime import datetime, timedelta, timezone

import pytest

from pipeline import health
from pipeline.archive import ledger, store
from pipeline.base import times
from pipeline.erase import spans
from pipeline.privacy import pauses
from tests.faults.outcome import holding, outcome
from tests.faults.scenarios import WORD, run
from tests.support.chats import Chat

pytestmark = pytest.mark.usefixtures("idle_palace")
HOUR, YEAR = timedelta(hours=1), timedelta(days=365)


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
    "steps",
    [
        ["say", YEAR, "say", "erase --everything --yes"],
        ["say", YEAR, "say", "erase --project shop --yes"],
        ["pause", "say", YEAR, "say", "resume"],
        [YEAR, "pause", "say", "resume"],
        [YEAR, "pause", "say", HOUR, "say", "resume"],
        [YEAR, "pause", "say", HOUR, "say", "reseed", "resume"],
        ["pause", YEAR, "say", HOUR, "say", "resume"],
    ],
    ids=lambda steps: " ".join(str(getattr(step, "days", step)) for step in steps),
)
def test_a_clock_that_was_ahead_lets_nothing_in_and_keeps_nothing_new_out(
    user, chat, set_clock, steps
):
    for step in steps:
        if step == "say":
            say_now(chat, f"The host is {WORD}.")
        elif isinstance(step, str):
            assert run(*step.split()) == 0
        else:
            set_clock(step)
    set_clock(2 * HOUR)
    say_now(Chat(user, chat.folder), "A new day.")
    assert run("reseed") == 0
    assert prompts() == ["A new day."]
    assert health.last_error() is None

    set_clock(2 * YEAR)
    shutil.rmtree(store.path_of("claude-code/any").parent)
    assert run("reseed", "--rebuild") == 0
    assert prompts() == ["A new day."]
    assert holding(WORD, user.data) == []


def test_a_clock_that_is_behind_for_a_while_brings_nothing_back(user, chat, set_clock, monkeypatch):
    monkeypatch.setattr(spans, "LISTED", 2)
    for _ in range(4):
        say_now(chat, f"The host is {WORD}.")
    set_clock(2 * HOUR)
    assert run("erase", "--everything", "--yes") == 0
    for error in (-YEAR, HOUR, 3 * HOUR):
        set_clock(error)
        assert run("reseed", "--rebuild") == 0
        assert prompts() == []


def test_a_span_with_too_many_chats_to_list_is_told_of_and_can_be_mended(
    user, chat, set_clock, monkeypatch
):
    monkeypatch.setattr(spans, "LISTED", 1)
    set_clock(YEAR)
    say_now(chat, "One.")
    say_now(chat, "Two.")
    assert run("erase", "--everything", "--yes") == 0
    set_clock(HOUR)
    corrected = times.now()
    say_now(Chat(user, chat.folder), "A new day.")
    assert run("reseed") == 0
    path, told = ledger.path_of("erased"), health.last_error().error
    assert str(path) in told
    path.write_text(path.read_text().replace(re.search(r"behind (\S+),", told)[1], corrected))
    assert run("reseed", "--rebuild") == 0
    assert "A new day." in prompts()
    assert health.last_error() is None


def test_a_hook_sees_that_the_clock_went_back_during_a_long_pause(chat, set_clock):
    set_clock(YEAR)
    assert run("pause") == 0
    set_clock(HOUR)
    say_now(chat, "Paused.")
    assert pauses.is_paused()  # as its Stop hook asks
    set_clock(timedelta(days=7))
    assert run("resume") == run("reseed") == 0
    assert prompts() == []


def test_a_jump_back_during_a_pause_is_told_of(set_clock, capsys):
    assert run("pause") == 0
    set_clock(-YEAR)
    assert run("resume") == 0
    assert "clock went back" in capsys.readouterr().err
