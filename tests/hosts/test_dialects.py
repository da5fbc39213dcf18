"""What a hook and the installer ask of each host."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from pipeline.hosts import HOSTS, sender_of
from pipeline.model.session import Session
from tests.hosts.formats import FORMATS, ID

TIME = "2026-03-02T09:00:00.000Z"
every_host = pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("separator", ["/", "\\"])
def test_the_sender_is_told_from_its_transcript(name, separator, monkeypatch):
    monkeypatch.setenv("COPILOT_CLI", "1")  # one assistant may be started from another's shell
    monkeypatch.setenv("CLAUDECODE", "1")
    host, place, *_ = FORMATS[name]
    payload = {"session_id": ID, "transcript_path": f"/home/{place}".replace("/", separator)}
    if host in ("vscode", "copilot-cli", "gemini"):
        payload["timestamp"] = TIME
    if HOSTS[host].setup(None).plugin:
        payload["palace_keeper_plugin"] = host
    assert sender_of(payload) is HOSTS[host]


@pytest.mark.parametrize(
    ("payload", "name"),
    [
        ({"sessionId": ID, "timestamp": 1772442000000}, "copilot-cli"),
        ({"session_id": ID, "timestamp": TIME, "initial_prompt": "hi"}, "copilot-cli"),
        ({"session_id": ID, "timestamp": TIME, "reason": "complete"}, "copilot-cli"),
        ({"session_id": ID, "timestamp": TIME, "source": "new"}, "vscode"),
        ({"sessionId": ID, "hookEventName": "Stop"}, "vscode"),
        ({"session_id": ID, "turn_id": "1", "transcript_path": None}, "codex"),
        ({"session_id": ID, "timestamp": TIME, "hook_event_name": "AfterAgent"}, "gemini"),
        ({"session_id": ID, "cursor_version": "3.0", "transcript_path": None}, "cursor"),
        ({}, None),
        ({"transcript_path": 1, "timestamp": [], "hook_event_name": {}}, None),
    ],
)
def test_the_sender_is_told_without_a_transcript(payload, name):
    assert sender_of(payload) is HOSTS.get(name)


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        ("claude-code/*hook-payloads*", "claude-code"),
        ("copilot/hook-payloads*", "vscode"),
        ("codex/*hook-payloads*", "codex"),
        ("gemini/*hook-payloads*", "gemini"),
    ],
)
def test_real_payloads_name_their_sender(shared, pattern, name):
    (path,) = (shared / "samples").glob(pattern)
    lines = [line for line in path.read_bytes().splitlines() if line.startswith(b"{")]
    assert {sender_of(json.loads(line)) for line in lines} == {HOSTS[name]}


@every_host
def test_context_is_given_at_the_start_and_never_where_it_would_restart_the_model(host):
    assert "MEMORY" in json.dumps(host.reply("SessionStart", "MEMORY", ""))
    assert host.reply("SessionStart", "", "") == {}
    for event in ("Stop", "PreCompact", "SessionEnd"):
        assert host.reply(event, "MEMORY", "") == {}


def test_each_host_is_answered_in_its_own_form():
    def nested(event):
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": "MEMORY"}}

    replies = {name: host.reply("UserPromptSubmit", "MEMORY", "") for name, host in HOSTS.items()}
    both_forms = {"additionalContext": "MEMORY", **nested("UserPromptSubmit")}
    assert replies["claude-code"] == replies["codex"] == nested("UserPromptSubmit")
    assert replies["vscode"] == replies["copilot-cli"] == both_forms
    assert replies["gemini"] == nested("BeforeAgent")
    assert HOSTS["cursor"].reply("SessionStart", "MEMORY", "") == {"additional_context": "MEMORY"}


def test_gemini_is_given_no_path_that_it_would_attach():
    reply = HOSTS["gemini"].reply("SessionStart", r"See @.env, (@a) and \@b", "")
    assert reply["hookSpecificOutput"]["additionalContext"] == r"See \@.env, (\@a) and \@b"


@every_host
def test_set_up_stays_in_the_workspace_or_the_home(host, user):
    workspace = user.home.parent / "shop"
    for root, setup in ((workspace, host.setup(workspace)), (user.home, host.setup(None))):
        assert setup.server_files or "--user" in setup.advice
        assert all(path.is_relative_to(root) for path in (setup.hook_file, *setup.server_files))
        assert setup.timeouts.keys() == host.EVENTS.keys()


@pytest.mark.parametrize("workspace", [None, Path("shop")])
def test_vs_code_and_the_copilot_cli_share_one_hook_file(workspace):
    editor, cli = (HOSTS[name].setup(workspace) for name in ("vscode", "copilot-cli"))
    assert (editor.hook_file, editor.hook_shape) == (cli.hook_file, cli.hook_shape)
    assert editor.timeouts == cli.timeouts
    assert cli.timeouts["Stop"] == cli.timeouts["PreCompact"] == 120


@pytest.mark.parametrize("name", FORMATS)
def test_a_host_is_present_once_it_has_chats(name, monkeypatch):
    monkeypatch.setenv("PATH", "")
    FORMATS[name].write()
    assert [each for each, host in HOSTS.items() if host.is_present()] == [FORMATS[name].host]


@every_host
def test_a_resume_command_names_the_chat(host):
    command = host.resume_command(Session(host.NAME, ID, ()))
    assert ID in command[-1] if command else host.NAME in ("vscode", "cursor")


def test_the_table_loads_no_reader():
    code = "import sys, pipeline.hosts; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not [name for name in loaded if ".read" in name and name.startswith("pipeline")]
    assert not {"dataclasses", "sqlite3", "yaml", "subprocess", "shutil"} & set(loaded)
