"""What `install-workspace` writes, and that `uninstall-workspace` is its exact inverse."""

import codecs
import json
import os
import shutil

import pytest

from pipeline.base import schema
from pipeline.base.files import PARTIAL_SUFFIX
from pipeline.hosts import HOSTS
from pipeline.workspace import hook_entries, installs, launcher, plan
from tests.hook.background import wait_until_idle
from tests.support.chats import Chat
from tests.workspace.driving import (
    HOOKS,
    SERVERS,
    command,
    hook_of,
    hosts,
    in_editor,
    install,
    posix_only,
    read,
    snapshot,
    uninstall,
)

TOKEN = "ghp_" + "k3Lm9Qx2Z" * 4
OWN_SERVERS = f"""// Servers of the shop
{{
\t"servers": {{
\t\t"tickets": {{
\t\t\t"url": "https://tickets.example//mcp", /* not a comment inside */
\t\t\t"headers": {{"Authorization": "Bearer {TOKEN}"}},
\t\t}}, // ours
\t}},
\t"inputs": []
}}"""
OWN_HOOKS = '{"a":1,"hooks":{"Stop":[{"matcher":"","hooks":[{"type":"command","command":"m"}]}]}}'


@pytest.fixture
def shop(user):
    return user.repository("my shop")


@pytest.mark.parametrize("is_for_user", [False, True])
@pytest.mark.parametrize("name", [name for name in HOSTS if not HOSTS[name].setup(None).plugin])
def test_each_host_gets_valid_files_once_and_loses_them_again(user, shop, name, is_for_user):
    before, workspace = snapshot(user), None if is_for_user else shop
    install(workspace, "--host", name)

    setup = HOSTS[name].setup(workspace)
    schema.check(read(setup.hook_file), hook_entries.schema_of(setup.hook_shape), source=name)
    for event, timeout in setup.timeouts.items():
        entry = hook_of(setup.hook_file, HOSTS[name].EVENTS[event])
        assert f" hook {event} " in entry["command"]
        assert entry["timeout"] == timeout
    for path in setup.server_files:
        schema.check(read(path), "mcp", source=name)
        expected = ["palace-keeper"] if is_for_user else ["palace-keeper", "mempalace"]
        assert list(read(path)[setup.server_key]) == expected
    assert installs.installed_hosts() == {name: ["user" if is_for_user else str(shop)]}

    installed = snapshot(user)
    assert "Already set up" in install(workspace, "--host", name)
    assert snapshot(user) == installed
    assert str(user.data) in uninstall(workspace)
    assert snapshot(user) == before
    assert installs.installed_hosts() == {}


def test_the_copilot_hook_file_is_the_portable_one(shop):
    install(shop, *hosts("copilot"))
    written = json.loads((shop / HOOKS).read_bytes())
    assert written["version"] == 1
    for event in ("Stop", "PreCompact"):
        (entry,) = written["hooks"][event]
        assert (list(entry), entry["timeout"]) == (
            ["type", "command", "powershell", "timeout"],
            120,
        )


def test_committed_files_are_the_same_on_another_machine(user, shop, tmp_path, monkeypatch):
    install(shop, "--scripts", *hosts(*HOSTS))
    ours = snapshot(user)
    for name in ("HOME", "USERPROFILE", "PALACE_KEEPER_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "teammate"))
    (tmp_path / "teammate").mkdir()
    install(shop, "--scripts", *hosts(*HOSTS))
    assert snapshot(user) == ours
    assert not user.files_holding(launcher.noted()["program"], under=shop)


def test_a_user_install_leaves_the_repository_alone(user, shop, monkeypatch):
    monkeypatch.chdir(shop)
    install(None, *hosts(*HOSTS))
    assert user.git(shop, "status", "--porcelain", "--ignored") == ""


@posix_only
def test_a_new_file_of_servers_in_the_home_is_private_since_hosts_keep_logins_there(user):
    install(None, *hosts("claude"))
    assert (user.home / ".claude.json").stat().st_mode & 0o777 == 0o600


def test_the_hosts_that_are_found_are_set_up_at_the_repositorys_root(user, shop, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (user.home / ".claude").mkdir()
    monkeypatch.chdir(user.write(shop / "src" / "a.py", "").parent)
    command("install-workspace", "--no-import")
    assert installs.installed_hosts() == {"claude-code": [str(shop)]}


def test_with_no_host_found_copilot_and_claude_are_set_up(shop, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "No assistant was found" in install(shop)
    assert set(installs.installed_hosts()) == {"vscode", "copilot-cli", "claude-code"}


def test_a_workspace_is_set_up_for_the_hosts_that_the_user_has_set_up(shop, monkeypatch):
    monkeypatch.setenv("PATH", "")
    install(None)
    install(shop)
    assert installs.installed_hosts()["copilot-cli"] == ["user", str(shop)]


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("shop", "café").encode("cp1252"),
    ],
    ids=["plain", "crlf", "bom", "utf-16", "cp1252"],
)
def test_everything_of_the_users_stays(user, shop, saved):
    user.write(shop / SERVERS, saved(OWN_SERVERS)).chmod(0o640)
    user.write(shop / ".claude/settings.json", saved(OWN_HOOKS))
    user.write(shop / ".mcp.json", saved('{"mcpServers": {\n}}'))
    user.write(shop / HOOKS, saved('{"version": 1}'))
    before, own = snapshot(user), read(shop / SERVERS)["servers"]["tickets"]

    install(shop, *hosts("copilot", "claude"))
    assert read(shop / SERVERS)["servers"]["tickets"] == own
    assert list(read(shop / SERVERS)["servers"]) == ["tickets", "palace-keeper", "mempalace"]
    assert len(read(shop / ".claude/settings.json")["hooks"]["Stop"]) == 2
    assert not user.files_holding(TOKEN)
    uninstall(shop)
    assert snapshot(user) == before


def test_real_config_files_come_back_byte_for_byte(user, shared):
    samples = shared / "samples" / "copilot"
    places = {"mcp-*": SERVERS, "hooks-*": HOOKS, "settings-*": ".claude/settings.json"}
    cases = [
        (sample, place) for pattern, place in places.items() for sample in samples.glob(pattern)
    ]
    assert cases
    for sample, place in cases:
        path = user.write(user.repository(sample.stem) / place, sample.read_bytes())
        printed = install(user.home / sample.stem, *hosts("copilot", "claude"))
        assert "in your own entries" not in printed
        assert launcher.is_named_in(path.read_text("utf-8"))
        uninstall(user.home / sample.stem)
        assert path.read_bytes() == sample.read_bytes()


def test_what_the_user_adds_after_the_install_outlives_the_uninstall(user, shop):
    install(shop, *hosts("claude"))
    settings, own = read(shop / ".claude/settings.json"), {"type": "command", "command": "make"}
    settings["hooks"]["Stop"][0]["hooks"].append(own)
    user.write(shop / ".claude/settings.json", json.dumps(settings | {"model": "big"}))
    uninstall(shop)
    assert read(shop / ".claude/settings.json") == {
        "hooks": {"Stop": [{"hooks": [own]}]},
        "model": "big",
    }


def test_a_second_spelling_of_an_event_is_not_added_since_it_would_hide_the_users(user, shop):
    user.write(shop / HOOKS, '{"hooks": {"agentStop": [{"type": "command", "bash": "make"}]}}')
    install(shop, *hosts("copilot"))
    events = read(shop / HOOKS)["hooks"]
    assert "Stop" not in events
    assert len(events["agentStop"]) == 2


def test_a_dry_run_shows_the_diff_without_secrets_and_writes_nothing(user, shop):
    user.write(shop / SERVERS, OWN_SERVERS)
    before = snapshot(user)
    printed = install(shop, "--dry-run", *hosts("vscode"))
    assert '+\t\t"palace-keeper": {' in printed
    assert "Authorization" in printed
    assert TOKEN not in printed
    assert snapshot(user) == before
    assert not user.data.exists()

    install(shop, *hosts("vscode"))
    installed = snapshot(user)
    assert '-\t\t"palace-keeper": {' in uninstall(shop, "--dry-run")
    assert snapshot(user) == installed


@pytest.mark.parametrize("broken", ['{"servers": {\n"a" 1}}', '{"servers": []}', "[]", "\0\xff"])
def test_a_file_that_does_not_parse_is_named_and_left_while_the_rest_is_done(user, shop, broken):
    path = user.write(shop / SERVERS, broken)
    assert f"{path}: " in install(shop, *hosts("vscode"), status=1)
    assert path.read_bytes() == broken.encode()
    assert (shop / HOOKS).exists()


def test_a_file_that_broke_later_is_uninstalled_once_it_is_mended(user, shop):
    before = snapshot(user)
    install(shop, *hosts("vscode"))
    whole = (shop / SERVERS).read_bytes()
    user.write(shop / SERVERS, whole + b"}")
    assert str(shop / SERVERS) in uninstall(shop, status=1)
    user.write(shop / SERVERS, whole)
    uninstall(shop)
    assert snapshot(user) == before


def test_a_fault_in_the_users_own_entry_is_only_a_warning(user, shop):
    user.write(shop / SERVERS, '{"servers": {"mine": {"args": []}}}')
    assert "`servers.mine` is incomplete" in install(shop, *hosts("vscode"))
    assert "palace-keeper" in read(shop / SERVERS)["servers"]


def test_files_that_the_copilot_cli_would_pass_over_are_pointed_out(user, shop):
    user.write(shop / HOOKS, "// mine\n{}")
    user.write(shop / ".github/mcp.json", '{"mcpServers": {}}')
    printed = install(shop, *hosts("copilot-cli"))
    assert "Save it as plain JSON" in printed
    assert f"hides {shop / '.github/mcp.json'}" in printed


def test_a_file_stays_while_another_host_needs_it(user, shop):
    install(shop, *hosts("vscode"))
    for_vscode = snapshot(user)
    install(shop, *hosts("copilot-cli"))
    for_both = snapshot(user)
    install(shop, *hosts("claude"))
    uninstall(shop, *hosts("claude"))
    assert snapshot(user) == for_both
    uninstall(shop, *hosts("copilot-cli"))
    assert snapshot(user) == for_vscode


def test_all_undoes_every_install_even_where_a_variable_or_a_folder_is_gone(
    user, shop, monkeypatch
):
    (shop / ".vscode").mkdir()
    (shop / ".cursor").mkdir()
    (user.home / "work").mkdir()
    before, gone = snapshot(user), user.repository("work/gone")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(user.home / "elsewhere"))
    for workspace in (None, shop, gone):
        install(workspace, *hosts("copilot", "claude"))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    gone.rename(user.home.parent / "moved")
    command("uninstall-workspace", "--all")
    assert snapshot(user) == before
    assert installs.installed_hosts() == {}


def test_the_launcher_stays_until_the_last_install_goes(shop):
    install(shop, *hosts("claude"))
    install(None, *hosts("claude"))
    assert "Still set up" in uninstall(shop)
    assert launcher.path().exists()


def test_a_clone_can_be_uninstalled_without_the_ledger(user, shop):
    user.write(shop / SERVERS, OWN_SERVERS)
    before = snapshot(user)
    install(shop, "--scripts", *hosts(*HOSTS))
    shutil.rmtree(user.data)
    uninstall(shop)
    assert snapshot(user) == before


@pytest.mark.parametrize("interrupted", [install, uninstall])
def test_a_repeat_finishes_a_run_that_was_cut_short_at_any_file(
    user, shop, monkeypatch, interrupted
):
    user.write(shop / SERVERS, '{"servers": { }}')
    user.write(shop / ".bin/mempal_save_hook.sh", "echo mine\n").chmod(0o750)
    before, options, write = snapshot(user), ["--scripts", *hosts("copilot")], plan._write
    install(shop, *options)
    installed = snapshot(user)
    uninstall(shop)

    def run_until(limit):
        written = []

        def dying(change, **rest):
            if len(written) == limit:
                if change.path.parent.exists():
                    user.write(change.path.with_name(f".0{PARTIAL_SUFFIX}"), "half")
                raise SystemExit
            written.append(write(change, **rest))

        with monkeypatch.context() as patch, pytest.raises(SystemExit):
            patch.setattr(plan, "_write", dying)
            interrupted(shop, *options * (interrupted is install))

    for limit in range(11):
        if interrupted is install:
            run_until(limit)
        install(shop, *options)
        assert snapshot(user) == installed
        if interrupted is uninstall:
            run_until(limit)
        uninstall(shop)
        assert snapshot(user) == before


@posix_only
def test_a_linked_file_stays_a_link_and_a_link_to_nothing_creates_nothing(user, shop):
    kept = user.write("dotfiles/mcp.json", "{}\n")
    (shop / ".vscode").mkdir()
    (shop / SERVERS).symlink_to(kept)
    (shop / ".mcp.json").symlink_to(user.home / "nothing.json")
    before = snapshot(user)
    assert f"the change is made in {kept}" in install(shop, *hosts("copilot"), status=1)
    assert (shop / SERVERS).is_symlink()
    assert "palace-keeper" in read(kept)["servers"]
    assert not (user.home / "nothing.json").exists()
    uninstall(shop)
    assert snapshot(user) == before


def test_the_palace_server_is_left_out_where_projects_are_kept_apart_unless_asked(user, shop):
    def palace_server():
        return " ".join(read(shop / SERVERS)["servers"].get("mempalace", {}).get("args", ()))

    install(shop, *hosts("vscode"))
    assert palace_server().endswith("mempalace-server --read-only")
    user.configure(projects={str(shop): {"isolated": True}})
    assert "is taken out" in install(shop, *hosts("vscode"))
    assert not palace_server()
    install(shop, "--mempalace-server", "writable", *hosts("vscode"))
    install(shop, *hosts("vscode"))
    assert palace_server().endswith("mempalace-server --writable")


def test_the_home_folder_and_a_missing_one_are_not_workspaces(user):
    assert "add --user" in install(user.home, status=1)
    assert "is not a folder" in install(user.home / "typo", status=1)
    assert os.listdir(user.home) in ([], ["keeper"])


@posix_only
def test_the_very_next_chat_is_briefed_from_history_and_the_palace_follows(
    user, shop, cheap_palace
):
    Chat(user, shop).say("We decided to call the queue zebra-jobs.", "The queue is zebra-jobs now.")
    Chat(user, user.repository("client")).say("Another project, where we were not installed.")
    assert "1 past session" in user.run("install-workspace", *hosts("claude"), cwd=shop).stdout
    start = hook_of(shop / ".claude/settings.json", "SessionStart")["command"]
    answer = in_editor(["/bin/sh", "-c", start], user.home, shop, **cheap_palace.variables)
    wait_until_idle(user)
    assert "zebra-jobs" in json.loads(answer.stdout)["hookSpecificOutput"]["additionalContext"]
    assert any("zebra-jobs" in text for text in cheap_palace.texts)
    assert user.files_holding("Another project") == []
    assert user.json("reseed", "--convert-only")["converted"] == 1
