"""A hook exits with 0 and prints what its host accepts, whatever happens."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from pipeline import health, hosts
from pipeline.base import schema
from pipeline.base.locks import lock
from pipeline.hook import queue
from pipeline.hook.answering import LONGEST_WAIT
from pipeline.hook.payload import call_of, event_of
from tests.hook.calls import context_of, fire, payload_for, send

pytestmark = pytest.mark.usefixtures("no_worker")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


def hook_process(event, **streams):
    return subprocess.Popen(["palace-keeper", "hook", event], stdout=subprocess.PIPE, **streams)


@pytest.mark.parametrize("text", ["", "\n", "{", "[]", "null", "not json", "[" * 100_000], ids=len)
def test_broken_input_is_reported_to_status_until_a_hook_goes_well(user, chat, text):
    assert send(user, text, "Stop") == {}
    assert "payload" in health.last_error().error
    assert "payload" in health.log_file().read_text()
    fire(user, "Stop", chat)
    assert health.last_error() is None


def test_an_unknown_event_does_nothing_and_an_unknown_flag_is_passed_over(user, chat):
    assert send(user, payload_for("PreToolUse", chat), "--frobnicate") == {}
    assert "an event other than" in health.last_error().error
    assert queue.size() == 0
    send(user, payload_for("Stop", chat), "--frobnicate", "-x")
    assert queue.size() == 1


@pytest.mark.parametrize(
    ("arguments", "payload", "event"),
    [
        (["session-start"], {}, "SessionStart"),
        (["--hook=pre_compact"], {}, "PreCompact"),
        (["agentStop"], {}, "Stop"),
        (["userPromptSubmitted"], {"hook_event_name": 7}, "UserPromptSubmit"),
        ([], {"hookEventName": "sessionEnd"}, "SessionEnd"),
        ([], {"hook_event_name": "AfterAgent"}, "Stop"),
        (["SessionStart"], {"hook_event_name": "Stop"}, "Stop"),
    ],
)
def test_events_are_known_in_every_spelling(arguments, payload, event):
    assert event_of(arguments, payload) == event


@pytest.mark.parametrize("value", [None, 7, [[]], {}, "", "a\0b", "\ud800", "x" * 9000], ids=type)
def test_a_field_that_makes_no_sense_counts_as_missing(user, value):
    names = ("session_id", "transcript_path", "cwd", "workspace_roots")
    call = call_of("Stop", dict.fromkeys(names, value))
    assert (call.session_id, call.transcript, call.folder) == ("", "", str(user.home))


def test_an_id_never_becomes_a_path_nor_stays_in_a_file(user, chat):
    secret = "ghp_" + "a1b2c3" * 6
    for session_id in (f"../../../{secret}", secret):
        for event in ("SessionStart", "UserPromptSubmit", "Stop"):
            fire(user, event, chat, session_id=session_id, prompt=f"<no-memory> {secret}")
    assert user.files_holding(secret, under=user.home) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_payload_is_read_as_powershell_sends_it(chat, encoding):
    with hook_process("Stop", stdin=subprocess.PIPE) as hook:
        hook.communicate(f"{json.dumps(payload_for('Stop', chat))}\r\n".encode(encoding))
    assert queue.size() == 1


def test_a_huge_payload_is_read(user, chat):
    fire(user, "Stop", chat, last_assistant_message="{}" * 10_000_000)
    (note,) = queue.waiting("capture")
    assert note.stat().st_size < 1000


@pytest.mark.parametrize("is_whole", [True, False])
def test_a_host_that_never_closes_stdin_is_answered(chat, is_whole):
    with hook_process("Stop", stdin=subprocess.PIPE) as hook:
        hook.stdin.write(json.dumps(payload_for("Stop", chat)).encode()[: None if is_whole else 9])
        hook.stdin.flush()
        assert (hook.wait(60), hook.stdout.read()) == (0, b"{}\n")
    assert queue.size() == is_whole


@posix_only
def test_a_terminal_or_closed_streams_are_survived(user, chat):
    keyboard, terminal = os.openpty()
    with hook_process("Stop", stdin=terminal) as hook:
        assert (hook.wait(60), hook.stdout.read()) == (0, b"{}\n")
    os.close(keyboard), os.close(terminal)
    user.run("-c", "palace-keeper hook Stop <&- >&- 2>&-", program="sh")
    with hook_process("Stop", stdin=subprocess.PIPE) as hook:
        hook.stdout.close()
        hook.stdin.write(json.dumps(payload_for("Stop", chat)).encode())
    assert hook.returncode == 0


def test_a_folder_that_cannot_be_written_is_named_and_the_brief_is_still_given(user, history, chat):
    for name in ("queue", "sessions", "health"):
        shutil.rmtree(user.data / "run" / name, ignore_errors=True)
        user.write(user.data / "run" / name, "a file in the way")
    assert fire(user, "Stop", chat, stop_hook_active=True) == {}
    reply = fire(user, "SessionStart", chat)
    assert "zebra-jobs" in context_of(reply)
    assert str(user.data / "run") in reply["systemMessage"]
    assert "Check permissions" in reply["systemMessage"]


@posix_only
def test_a_full_disk_is_survived(user, chat):
    command = "trap '' XFSZ; ulimit -f 0; exec palace-keeper hook"
    payload = json.dumps(payload_for("SessionStart", chat))
    done = user.run("-c", command, program="sh", stdin=payload)
    assert "free disk space" in json.loads(done.stdout)["systemMessage"]
    assert not list(user.data.rglob("*partial"))


def test_a_held_lock_costs_no_brief(user, history, chat):
    with lock("hook-state"):
        assert "zebra-jobs" in context_of(fire(user, "SessionStart", chat))


def test_broken_settings_are_named_at_the_start_until_they_are_mended(user, chat):
    settings = user.write(user.data / "config.yaml", "mine_evry: 3")
    notice = fire(user, "SessionStart", chat)["systemMessage"]
    assert str(settings) in notice and "mine_every" in notice
    user.configure(mine_every=3)
    assert "config.yaml" not in fire(user, "SessionStart", chat).get("systemMessage", "")


def test_a_hook_inside_our_own_background_work_does_nothing(user, chat):
    assert fire(user, "SessionStart", chat, env={"PALACE_KEEPER_BACKGROUND": "1"}) == {}
    assert queue.size() == 0


def test_hooks_load_nothing_heavy_once_the_settings_are_known(user, history, chat):
    user.configure(prompt_recall=True)
    fire(user, "Stop", chat)
    heavy = {"yaml", "jsonschema", "doit", "chromadb", "mempalace", "argparse", "dataclasses"}
    heavy |= {"subprocess"} if sys.platform != "win32" else set()
    for event in ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"):
        payload = json.dumps(payload_for(event, chat, prompt="Who owns the zebra-jobs queue?"))
        done = user.run("hook", stdin=payload, env={"PYTHONPROFILEIMPORTTIME": "1"})
        loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert "pipeline.hook" in loaded
        assert not loaded & heavy


@pytest.mark.parametrize("host", hosts.HOSTS.values(), ids=hosts.HOSTS)
def test_no_host_gives_up_on_a_compaction_before_we_do(host):
    assert host.setup(None).timeouts.get("PreCompact", 120) > LONGEST_WAIT


def test_real_payloads_fit_the_schema_and_name_their_host(shared):
    samples = shared / "samples"
    files = {name: next((samples / name).glob("*payloads*")) for name in ("codex", "gemini")}
    files["claude-code"] = next((samples / "claude-code").glob("*payloads*"))
    files["vscode"] = samples / "copilot" / "hook-payloads-vscode.txt"
    for name, path in files.items():
        lines = [line for line in path.read_bytes().split(b"\n") if line.startswith(b"{")]
        assert lines
        for payload in map(json.loads, lines):
            schema.check(payload, "hook-payload", source=path)
            call = call_of("Stop", payload)
            assert (call.host.NAME, bool(call.session_id)) == (name, True)


@posix_only
def test_a_queue_that_cannot_be_read_does_not_pass_for_an_empty_one(user):
    tray = queue.add("capture", queue.Note()).parent
    shutil.rmtree(tray)
    tray.symlink_to(tray)  # unlike a lack of permission, a loop stops root too
    assert str(tray) in user.run("status", status=1).stderr
