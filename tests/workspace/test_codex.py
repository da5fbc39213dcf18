"""What only Codex needs: to be told to wait for a server, and its hooks kept where they are."""

import json
import shutil

import pytest

from pipeline.hosts import codex
from tests.workspace.driving import hosts, install, read, uninstall

CONFIG, HOOKS = ".codex/config.toml", ".codex/hooks.json"
WAIT = "mcp_optional_startup_grace_ms"
OWN_HOOK = {"hooks": [{"type": "command", "command": "notify-me"}]}


@pytest.mark.parametrize(
    "text", ["", "[features]\r\napps = false", '#:schema x\nmodel = "m"\n', "\ufeff# mine\n"]
)
def test_codex_is_told_to_wait_until_the_uninstall(user, text):
    path = user.write(CONFIG, text)
    assert WAIT in install(None, *hosts("codex"))
    assert read(path)[WAIT] == 10_000
    assert path.read_bytes().startswith(b"#:schema") == text.startswith("#:schema")
    uninstall(None)
    assert path.read_bytes() == text.encode()


def test_the_users_own_wait_stays_and_ours_goes_even_without_the_ledger(user):
    own = user.write(CONFIG, f"{WAIT} = 10000\n")
    install(None, *hosts("codex"))
    install(shop := user.repository(), *hosts("codex"))
    shutil.rmtree(user.data)
    uninstall(None)
    uninstall(shop)
    assert own.read_text() == f"{WAIT} = 10000\n"
    assert not (shop / CONFIG).exists()


@pytest.mark.parametrize("is_after_ours", [False, True])
def test_the_user_is_told_to_review_a_hook_that_the_uninstall_moves(user, is_after_ours):
    user.write(HOOKS, json.dumps({"hooks": {"Stop": [OWN_HOOK]}}))
    install(None, *hosts("codex"))
    if is_after_ours:
        hooks = read(user.home / HOOKS)
        hooks["hooks"]["Stop"].append(OWN_HOOK)
        user.write(HOOKS, json.dumps(hooks))
    printed = uninstall(None)
    assert (f"for Stop have moved up, and {codex.LABEL}" in printed) == is_after_ours
