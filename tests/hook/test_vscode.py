"""Payloads of earlier versions of VS Code, through the installed commands as it runs them."""

import json
import os
import shutil
import subprocess

import pytest

from pipeline import health
from tests.hook.calls import context_of, wait_for_capture

pytestmark = [
    pytest.mark.skipif(os.name != "posix", reason="VS Code uses PowerShell there"),
    pytest.mark.usefixtures("no_miner"),
]

STORAGE = ".vscode-server/data/User/workspaceStorage/0a1b/GitHub.copilot-chat/transcripts"


def call(user, workspace, event, payload):
    """With a menu's PATH and none of our variables, and waiting until both pipes close."""
    hooks = json.loads((workspace / ".github" / "hooks" / "mempalace.json").read_text())["hooks"]
    (entry,) = hooks[event]
    done = subprocess.run(
        ["/bin/sh", "-c", entry["command"]],
        cwd=workspace,
        env={"HOME": str(user.home), "PATH": "/usr/bin:/bin"},
        input=json.dumps(payload).encode(),
        capture_output=True,
        timeout=entry["timeout"],
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout)


def record(kind, **data):
    line = {"type": kind, "data": data, "timestamp": "2026-03-02T09:00:00.000Z", "parentId": None}
    return json.dumps(line) + "\n"


@pytest.fixture
def workspace(user):
    folder = user.repository("my shop")
    user.run("install-workspace", "--host", "vscode", "--no-import", cwd=folder)
    return folder


@pytest.mark.parametrize(
    "names", [("hook_event_name", "session_id"), ("hookEventName", "sessionId")]
)
def test_each_reply_is_captured_and_the_next_chat_is_briefed(user, workspace, names):
    def payload(event, session):
        place = {"cwd": str(workspace), "transcript_path": f"{user.home}/{STORAGE}/{session}.jsonl"}
        return {names[0]: event, names[1]: session, "timestamp": "2026-03-02T09:00:00Z", **place}

    text = record("session.start", sessionId="first", producer="copilot-agent", vscodeVersion="1")
    for prompt in ("We decided to call the queue zebra-jobs, for billing.", "Why?", "Thanks."):
        text += record("user.message", content=prompt) + record("assistant.message", content="So.")
        user.write(f"{STORAGE}/first.jsonl", text)
        assert call(user, workspace, "Stop", payload("Stop", "first")) == {}
        wait_for_capture(user)
    (session,) = user.json("sessions")
    assert (session["host"], session["wing"], session["exchanges"]) == ("vscode", "my_shop", 3)
    reply = call(user, workspace, "SessionStart", payload("SessionStart", "second"))
    assert "zebra-jobs" in context_of(reply)


def test_its_real_payloads_and_a_real_transcript(user, workspace, shared):
    samples, transcript = shared / "samples" / "copilot", user.write(f"{STORAGE}/real.jsonl", "")
    shutil.copy(samples / "transcript-1.109-one-prompt.jsonl", transcript)
    lines = (samples / "hook-payloads-vscode.txt").read_bytes().split(b"\n")
    payloads = [json.loads(line) for line in lines if line.startswith(b"{")]
    prompts = [each for each in payloads if each["hook_event_name"] == "UserPromptSubmit"]
    assert prompts
    for payload in prompts:
        assert call(user, workspace, "UserPromptSubmit", payload) == {}
    place = {"cwd": str(workspace), "transcript_path": str(transcript)}
    assert call(user, workspace, "Stop", prompts[0] | place | {"hook_event_name": "Stop"}) == {}
    wait_for_capture(user)
    assert [session["wing"] for session in user.json("sessions")] == ["my_shop"]
    assert health.last_error() is None
