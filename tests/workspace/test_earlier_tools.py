"""Taking over from the hand-made Copilot set-up and from Canon Keeper, and handing back."""

import json
import sys

import pytest

from tests.support.chats import Chat
from tests.workspace.driving import (
    HOOKS,
    SERVERS,
    hosts,
    in_editor,
    install,
    posix_only,
    read,
    snapshot,
    uninstall,
)

TOKEN = "ghp_" + "p7Rt4Wy1V" * 4
FETCHED = {
    "command": "uv",
    "args": ["run", "--with", "mempalace", "python", "-m", "mempalace.mcp_server"],
}
CANON_KEEPER = {"type": "stdio", "command": "/opt/py/python", "args": ["-m", "canon_keeper_mcp"]}
LOG = """# Shop

## 6. Session Learnings Log

| Date | Topic | Decision | Rationale |
|---|---|---|---|
| 2026-01-05 | Indentation | Use tabs | Habit |
"""


@pytest.fixture
def shop(user):
    return user.repository("my shop")


def with_servers(user, shop, servers):
    user.write(shop / SERVERS, json.dumps({"servers": servers, "inputs": []}, indent=4))


def hand_made(script):
    return [
        {
            "type": "command",
            "command": f"./.bin/{script}",
            "timeout": 120,
            "env": {"MEMPAL_DIR": "."},
        }
    ]


def test_the_hand_made_set_up_is_upgraded_and_comes_back_whole(user, shop, monkeypatch):
    events = {
        "Stop": hand_made("mempal_save_hook.sh"),
        "PreCompact": hand_made("mempal_precompact_hook.sh"),
    }
    user.write(shop / HOOKS, json.dumps({"hooks": events}, indent=2))
    with_servers(
        user, shop, {"mempalace": FETCHED | {"env": {"KEY": TOKEN}}, "git": {"command": "g"}}
    )
    user.write(shop / ".bin/mempal_save_hook.sh", "echo mine\n").chmod(0o750)
    (user.home / ".claude").mkdir()
    monkeypatch.setenv("PATH", "")
    before = snapshot(user)

    printed = install(shop, "--scripts")
    assert "hand-made Stop hook" in printed
    assert "`tokenizers`" in printed
    assert "unscrubbed" not in printed
    assert ".bin/" not in (shop / HOOKS).read_text()
    assert [len(entries) for entries in read(shop / HOOKS)["hooks"].values()] == [1] * 5
    palace = read(shop / SERVERS)["servers"]["mempalace"]
    assert (palace["args"][-1].split()[-2], palace["env"]) == ("mempalace-server", {"KEY": TOKEN})
    assert (shop / ".bin/mempal_save_hook.sh.before-palace-keeper").read_text() == "echo mine\n"
    assert not user.files_holding(TOKEN)

    upgraded = snapshot(user)
    install(shop, "--scripts")
    assert snapshot(user) == upgraded
    uninstall(shop)
    assert snapshot(user) == before


def test_canon_keeper_is_retired_with_every_row_kept(user, shop):
    with_servers(user, shop, {"canon-keeper": CANON_KEEPER, "git": {"command": "g"}})
    log = user.write(shop / ".github/copilot-instructions.md", LOG)
    before = snapshot(user)
    assert "replaces the `canon-keeper` server" in install(shop, *hosts("vscode"))
    assert list(read(shop / SERVERS)["servers"]) == ["palace-keeper", "git", "mempalace"]
    assert LOG in log.read_text()
    assert "Memory Persistence Protocol" in log.read_text()
    uninstall(shop)
    assert snapshot(user) == before


def test_an_entry_that_the_user_has_since_deleted_does_not_come_back(user, shop):
    with_servers(user, shop, {"canon-keeper": CANON_KEEPER})
    install(shop, *hosts("vscode"))
    with_servers(user, shop, {})
    install(shop, *hosts("vscode"))
    uninstall(shop)
    assert read(shop / SERVERS) == {"servers": {}, "inputs": []}


@pytest.mark.parametrize(
    ("entry", "told"),
    [
        ({"command": "mempalace-mcp", "args": ["--read-only"]}, "stays as it is"),
        ({"type": "http", "url": "http://127.0.0.1:8765/mcp"}, "stays as it is"),
        (
            {"command": "uv", "args": ["run", "--with", "tokenizers<1", *FETCHED["args"][1:]]},
            "miner",
        ),
        ({"command": "uv", "args": [*FETCHED["args"], f"--token={TOKEN}"]}, "Delete it"),
    ],
    ids=["working", "hub", "writing", "broken but holding a secret"],
)
def test_the_users_own_palace_server_stays_and_they_are_told(user, shop, entry, told):
    with_servers(user, shop, {"mempalace": entry})
    before = snapshot(user)
    assert told in install(shop, *hosts("vscode"))
    assert read(shop / SERVERS)["servers"]["mempalace"] == entry
    assert not user.files_holding(TOKEN)
    uninstall(shop)
    assert snapshot(user) == before


@pytest.mark.parametrize(
    ("place", "content"),
    [
        (".claude/settings.json", {"enabledPlugins": {"mempalace@mempalace": True}}),
        ("my shop/.claude/settings.local.json", {"command": "mempalace hook run --hook stop"}),
        (f"my shop/{HOOKS}", {"command": "./.bin/mempal_save_hook.sh"}),
        ("my shop/.github/hooks/other.json", {"bash": "~/mempalace/hooks/mempal_save_hook.sh"}),
    ],
)
def test_mempalaces_own_hooks_get_a_warning(user, shop, place, content):
    assert "unscrubbed" not in install(shop, *hosts("claude"))
    hooked = {"hooks": {"Stop": [{"hooks": [content]}]}}
    path = user.write(place, json.dumps(content if "enabledPlugins" in content else hooked))
    (line,) = [
        line for line in install(shop, *hosts("claude")).splitlines() if "unscrubbed" in line
    ]
    assert str(path) in line


@posix_only
def test_the_four_scripts_run_with_their_old_flags(user, shop):
    install(shop, "--scripts", *hosts("vscode"))
    chat = Chat(user, shop).say("The queue is zebra-jobs.")

    def run(name, *flags, **variables):
        python = [sys.executable] * name.endswith(".py")
        done = in_editor([*python, shop / ".bin" / name, *flags], user.home, shop, **variables)
        assert done.returncode == 0, done.stderr
        return done.stdout

    for name in ("mempal_save_hook.sh", "mempal_precompact_hook.sh"):
        assert "palace-keeper: ok" in run(name, PALACE_KEEPER_PROBE="1")
    run("mempal_mine_vscode_transcripts.py", "--dry-run", "--extract", "general")
    assert not user.files_holding("zebra-jobs")
    run("mempal_reseed_vscode_transcripts.sh", "--convert-only", chat.path.parent)
    assert user.files_holding("zebra-jobs")
