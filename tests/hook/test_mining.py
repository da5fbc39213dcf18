"""From a hook to MemPalace: the background miner, and the wait before a compaction."""

import sys

from pipeline import health, settings
from pipeline.archive import store
from pipeline.hook import queue
from pipeline.views.palace.record import unfiled
from tests.hook.background import wait_for, wait_until_idle
from tests.hook.calls import context_of, fire, payload_for, send, wait_for_capture
from tests.support.chats import Chat


def is_embedded(palace, word):
    return any(word in text for text in palace.texts)


def test_the_end_of_a_session_mines_the_rest(user, chat, cheap_palace):
    fire(user, "SessionEnd", chat.say("The queue is called zebra-jobs."))
    wait_until_idle(user)
    assert is_embedded(cheap_palace, "zebra-jobs")
    assert (unfiled(settings.load()), health.last_error()) == ([], None)


def test_a_compaction_waits_for_its_own_session_and_for_no_other_work(
    user, history, chat, cheap_palace, no_worker
):
    assert context_of(fire(user, "SessionStart", chat))
    chat.say("The cache is called okapi-store.")
    assert fire(user, "PreCompact", chat, trigger="auto") == {}
    assert is_embedded(cheap_palace, "okapi-store")
    assert unfiled(settings.load()) == [f"claude-code/{history.id}"]
    # No start follows in some hosts, so the next prompt brings the brief back, once.
    prompts = [context_of(fire(user, "UserPromptSubmit", chat, prompt="Go on.")) for _ in range(2)]
    assert ["zebra-jobs" in context for context in prompts] == [True, False]


def test_a_host_that_always_announces_a_compaction_is_not_kept_waiting(user, chat):
    path = str(user.home / ".gemini" / "tmp" / "shop" / "chats" / "session-1.jsonl")
    fields = {"timestamp": "2026-03-02T09:00:00Z", "transcript_path": path, "trigger": "auto"}
    assert send(user, payload_for("PreCompress", chat, **fields)) == {}
    assert health.last_error() is None
    assert not (user.data / "run" / "queue").exists()


def test_a_hanging_mempalace_holds_up_no_capture(user, shop, chat, cheap_palace):
    started, released = user.home / "started", user.home / "released"
    hang = (
        f"import os, time\nopen({str(started)!r}, 'w').close()\n"
        f"while not os.path.exists({str(released)!r}): time.sleep(0.1)\nraise SystemExit(1)"
    )
    user.configure(mempalace_command=[sys.executable, str(user.write("hang.py", hang))])
    try:
        fire(user, "SessionEnd", chat.say("First."))
        wait_for(started.exists)
        second = Chat(user, shop).say("Second.")
        fire(user, "Stop", second)
        wait_for_capture(user)
        assert store.load(f"claude-code/{second.id}") and queue.size() == 0
    finally:
        released.touch()
    wait_until_idle(user)
    assert health.last_error().step == "mine"


def test_a_compaction_gives_up_on_a_hanging_mempalace(user, chat, cheap_palace):
    hang = user.write("hang.py", "import time; time.sleep(300)")
    user.configure(mempalace_command=[sys.executable, str(hang)], mine_timeout=1)
    assert fire(user, "PreCompact", chat.say("Saved all the same.")) == {}
    wait_until_idle(user)
    assert store.load(f"claude-code/{chat.id}")
    assert health.outcomes()["mine"].error
