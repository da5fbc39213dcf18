"""The hook calls and files of the chats in `live.py`, as recorded from the real VS Code."""

import os
from itertools import permutations
from pathlib import Path

import pytest

from pipeline import health
from pipeline.model.session import Exchange, Note, Session
from tests.hook.calls import context_of, send, wait_for_capture
from tests.hook.conftest import no_miner, nothing_left_running
from tests.support.archive import put_in_archive
from tests.support.chats import Chat
from tests.vscode import expected, recording

__all__ = ["no_miner", "nothing_left_running"]

pytestmark = [
    pytest.mark.skipif(os.name != "posix", reason="the recorded paths are Linux's"),
    pytest.mark.usefixtures("no_miner"),
]


def play(user, name):
    """Each hook's payload with its reply."""
    calls = []
    for payload in recording.replay(user, name):
        calls.append((payload, send(user, payload)))
        if payload["hook_event_name"] == "Stop":
            wait_for_capture(user)
    return calls


def test_a_chat_is_briefed_at_its_start_after_a_retry_and_after_a_compaction(user):
    user.repository("shop")
    calls = play(user, "memory")
    briefed = [
        payload.get("prompt", "start") for payload, reply in calls if "zebra" in context_of(reply)
    ]
    assert briefed == ["start", "start", "Go on."]
    assert not any("systemMessage" in reply for _, reply in calls)
    expected.assert_memory(user)

    # A second hook file is called with the same payloads.
    assert send(user, calls[-2][0]) == {}
    start = calls[0][0] | {"session_id": "another"}
    assert [bool(context_of(send(user, start))) for _ in range(2)] == [True, False]

    health.record_failure("mine", "The disk is full.")
    assert "The disk is full." in send(user, start)["systemMessage"]


def test_only_the_persons_chat_and_what_happened_are_remembered(user):
    user.repository("shop")
    play(user, "work")
    expected.assert_work(user)
    user.run("reseed", "--convert-only")
    expected.assert_work(user)


def test_a_chat_goes_to_the_root_it_worked_in_though_it_was_archived_before(user):
    for name in ("shop", "docs"):
        user.repository(name)
    user.write("all.code-workspace", '{"folders": [{"path": "shop"}, {"path": "docs"}]}')
    for payload in recording.replay(user, "roots"):
        send(user, payload)
        wait_for_capture(user)
    expected.assert_roots(user)
    assert user.json("recall", "--keywords", "guide", cwd=user.home / "shop") == []


def test_nothing_is_recalled_for_a_subagents_prompt(user):
    user.configure(prompt_recall=True, brief_tokens=0)
    task = "Find what we called the invoice queue, whose prefix billing owns."
    Chat(user, user.repository("shop")).say(expected.FACT, "The queue is now called zebra-jobs.")
    user.run("reseed", "--convert-only")
    payloads = recording.replay(user, "work")
    payload = next(each for each in payloads if each.get("prompt") == "Subagent's task")
    transcript = Path(payload["transcript_path"])
    transcript.write_text(transcript.read_text().replace(payload["prompt"], task))
    assert send(user, payload | {"prompt": task}) == {}
    assert "zebra" in context_of(send(user, payload | {"prompt": f"Please, {task}"}))


@pytest.mark.parametrize("stores", list(permutations(("chatSessions", "transcripts"))))
def test_what_an_earlier_release_took_from_both_stores_is_corrected(user, stores):
    user.repository("shop")
    *_, last = recording.replay(user, "work")
    answer = "The subagent is done."
    commits = tuple(Note("commit", each) for each in ("Raise the total", "Nothing staged"))
    earlier = (
        Exchange("Ask a subagent.", closing=answer),
        Exchange("Subagent's task", closing=f"Subagent's report\n\n{answer}"),
        Exchange("Edit and commit.", files=("orders.py", "tax.py"), notes=commits),
    )
    put_in_archive(Session("vscode", last["session_id"], earlier, folder=last["cwd"]))
    for store in stores:
        user.run("reseed", "--convert-only", *user.home.rglob(f"{store}/{last['session_id']}*"))
    expected.assert_work(user)
