"""The Claude Code plugin."""

import json
from pathlib import Path
from typing import get_args

import pytest

from pipeline import __version__
from pipeline.base import schema
from pipeline.hosts.host import Event
from tests.clients.clients import ClaudeCode
from tests.support.user import PROGRAMS
from tests.workspace.driving import hook_of, in_editor, posix_only, read

ROOT = Path(__file__).parents[2]
PLUGIN = ROOT / "configs" / "plugin"


def run_hook(user, event, **variables):
    words = ["/bin/sh", "-c", hook_of(PLUGIN / "hooks/hooks.json", event)["command"]]
    done = in_editor(words, user.home, user.home, CLAUDE_PLUGIN_ROOT=str(PLUGIN), **variables)
    assert done.returncode == 0
    return done.stdout


def test_its_files_are_valid_and_it_has_our_version_since_only_a_new_one_is_fetched():
    schema.check(read(PLUGIN / "hooks/hooks.json"), "hook-file-nested", source="the plugin")
    schema.check(read(PLUGIN / ".mcp.json"), "mcp", source="the plugin")
    assert read(PLUGIN / ".claude-plugin/plugin.json")["version"] == __version__


@posix_only
@pytest.mark.parametrize("event", get_args(Event))
def test_its_hooks_find_the_program_on_the_path(user, event):
    printed = run_hook(user, event, PATH=str(PROGRAMS), PALACE_KEEPER_PROBE="1")
    assert json.loads(printed)["systemMessage"] == "palace-keeper: ok"


@posix_only
def test_without_the_program_it_says_how_to_get_it_once_a_chat(user):
    assert "pipx install" in json.loads(run_hook(user, "SessionStart", PATH=""))["systemMessage"]
    assert run_hook(user, "Stop", PATH="") == ""


@pytest.mark.client
@pytest.mark.parametrize("folder", [PLUGIN, ROOT], ids=["plugin", "marketplace"])
def test_claude_code_validates_it(user, folder):
    turn = ClaudeCode(user).run(user.home, "plugin", "validate", folder, "--strict")
    assert "Validation passed" in turn.printed
