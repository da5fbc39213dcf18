"""The installed plugins, run by node against the real hooks."""

import json
import shutil
from pathlib import Path

import pytest

from pipeline.hosts import HOSTS
from pipeline.model.marking import NOTICE
from pipeline.workspace import launcher
from tests.hook.calls import wait_for_capture
from tests.hosts.formats import ID
from tests.hosts.writers import Prompt, Reply, writers
from tests.hosts.writers.opencode import CHAT, write
from tests.workspace.driving import install, posix_only, read, uninstall

pytestmark = [posix_only, pytest.mark.skipif(not shutil.which("node"), reason="node is missing")]


def play(user, shop, host, generation, *workspaces, **variables):
    plugins = [HOSTS[host].setup(workspace).hook_file for workspace in workspaces]
    player = Path(__file__).with_name("opencode.mjs")
    done = user.run(player, generation, CHAT, *plugins, program="node", cwd=shop, env=variables)
    assert done.stderr == ""
    return json.loads(done.stdout)


@pytest.mark.parametrize(("host", "generation"), [("kilo", 1), ("opencode", 2)])
def test_two_copies_capture_a_chat_and_brief_each_of_its_requests_once(
    user, shop, history, no_miner, host, generation
):
    for workspace in (None, shop):
        install(workspace, "--host", host)
    write([Prompt("Why?", 0), Reply("Because.")], str(shop), host=host, generation=generation)
    for _ in ("new", "resumed"):
        sent = play(user, shop, host, generation, None, shop)
        assert [text.count(NOTICE) for text in sent] == [1, 1, 0] and "zebra-jobs" in sent[0]
    wait_for_capture(user)
    assert [each["id"] for each in user.json("sessions", "--host", host)] == [CHAT]
    assert user.json("status")["last_error"] is None


@pytest.mark.parametrize("host", ["cline", "pi"])
def test_a_plugin_captures_its_chat_and_briefs_each_prompt_once(
    user, shop, history, no_miner, host
):
    install(None, "--host", host)
    transcript = writers()[host][1].write([Prompt("Why?", 0), Reply("Because.")], str(shop))
    player, plugin = Path(__file__).with_name("pi_and_cline.mjs"), HOSTS[host].setup(None).hook_file
    done = user.run(player, host, plugin, ID, transcript, program="node", cwd=shop)
    assert [text.count(NOTICE) for text in json.loads(done.stdout)] == [1, 1]
    wait_for_capture(user)
    assert [each["id"] for each in user.json("sessions", "--host", host)] == [ID]
    assert user.json("status")["last_error"] is None


@pytest.mark.parametrize("script", [None, "exit 2", "echo null", "echo '{'", "exec sleep 60"])
def test_a_launcher_that_is_missing_broken_or_stuck_does_not_stop_the_host(user, shop, script):
    install(None, "--host", "opencode")
    plugin = HOSTS["opencode"].setup(None).hook_file
    plugin.write_text(plugin.read_text().replace("1000 * SECONDS", "20 * SECONDS"))
    if script:
        launcher.path().write_text(f"#!/bin/sh\n{script}\n")
    else:
        launcher.path().unlink()
    sent = play(user, shop, "opencode", 1, None, PROMPT="long " * 20_000)
    assert sent == ["Be helpful."] * 3


def test_a_plugin_of_the_users_own_is_left_alone(user):
    own = user.write(HOSTS["opencode"].setup(None).hook_file, "// calls ~/.palace-keeper/launcher")
    assert "a plugin of your own" in install(None, "--host", "opencode", status=1)
    uninstall(None)
    assert own.read_text() == "// calls ~/.palace-keeper/launcher"


@pytest.mark.parametrize(
    "text",
    [
        '{\n  // mine\n  "mcp": {"docs": {"type": "local", "command": ["docs"]}},\n}\n',
        '{"$schema": "https://opencode.ai/config.json"}',
        "{}",
    ],
)
def test_the_users_own_settings_stay_beside_our_server(user, text):
    path = user.write(".config/opencode/opencode.json", text)
    assert str(path) + ":" not in install(None, "--host", "opencode")
    assert read(path)["mcp"]["palace-keeper"]["command"] == [str(launcher.path()), "mcp"]
    uninstall(None)
    assert path.read_text() == text
