"""`doctor` finds each fault, gives its fix, and runs nothing but our own commands."""

import json
import os
import shutil
import sys

import pytest

from pipeline import health, settings
from pipeline.doctor import own_files
from pipeline.doctor.checks import CHECKS, examine
from pipeline.views.palace.client import connect
from pipeline.views.palace.program import own_palace
from pipeline.workspace import launcher
from tests.support.chats import Chat
from tests.workspace.driving import HOOKS, SERVERS, command, hosts, install, posix_only, read

pytestmark = [
    posix_only,
    pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning"),
]
USER_SETTINGS = ".vscode-server/data/User/settings.json"


@pytest.fixture
def shop(user):
    install(shop := user.repository("my shop"), "--mempalace-server", "none", *hosts("vscode"))
    return shop


def found(workspace, *names, status="fault"):
    """What these checks say with this status, each finding on a line with its fix."""
    findings = examine({name: CHECKS[name] for name in names}, workspace)
    chosen = [finding for _, finding in findings if finding.status == status]
    assert all(finding.fix for finding in chosen if status != "ok")
    return "\n".join(f"{finding.message} {finding.fix}" for finding in chosen)


def test_a_sound_set_up_passes_and_nothing_is_captured_or_filed(user, cheap_palace):
    install(shop := user.repository("my shop"), *hosts("copilot", "claude"))
    report = user.json("doctor", cwd=shop)
    passed = "\n".join(row["message"] for row in report["checks"] if row["status"] == "ok")
    assert report["ok"]
    assert passed.count("all 5 answer") == 2
    for expected in (
        "`palace-keeper` starts",
        "`mempalace` starts",
        "finds it again",
        "no drawers",
    ):
        assert expected in passed
    assert any("zebra-jobs" in text for text in cheap_palace.texts)
    assert not user.files_holding("zebra-jobs", under=user.home)
    assert user.json("status")["queued"] == 0


def test_a_fault_is_printed_with_its_fix_and_sets_the_status(user):
    user.configure(mempalace_command=str(user.home / "nowhere"))
    user.write(".config/mempalace/config.json", '{"embedding_model": "openai-compat"}')
    printed = command("doctor", status=1)
    assert "No assistant is set up" in printed
    assert "Fix: Install it, or correct `mempalace_command`" in printed
    assert "2 faults" in printed


def test_a_mempalace_that_starts_but_cannot_mine_is_a_fault(user, cheap_palace):
    failing = "import sys; sys.exit('AttributeError: enable_truncation')"
    user.configure(mempalace_command=[sys.executable, "-c", failing])
    assert "enable_truncation. Install `mempalace` with `tokenizers<1`" in found(
        user.home, "MemPalace"
    )


def test_a_model_that_cannot_be_had_is_a_fault(user):
    user.configure(model_dir=str(user.home))
    assert "Set `model_dir`" in found(user.home, "MemPalace")


def test_deep_mends_a_missing_drawer_and_an_abnormal_size_is_flagged(user, shop, cheap_palace):
    Chat(user, shop).say("The queue is zebra-jobs.").say("And the port?", "It is 8443.")
    user.run("reseed")
    palace = own_palace(settings.load())
    with connect(palace, timeout=120, read_only=False) as server:
        server.delete([next(server.drawers())["drawer_id"]])

    rows = user.json("doctor", "--deep", cwd=shop)["checks"]
    assert any("drawers of it were missing" in row["message"] for row in rows)
    with (palace.folder / "link_lists.bin").open("wb") as swollen:
        swollen.truncate(2**30)
    assert "for 2 drawers, which is abnormal" in found(shop, "palace")
    (palace.folder / "link_lists.bin").unlink()
    (palace.folder / "chroma.sqlite3").write_bytes(b"damaged" * 1000)
    assert "`palace-keeper reseed` to fill a new one" in found(shop, "palace")


def test_a_program_that_is_gone_or_fails_is_found_by_running_the_hooks_and_the_server(user, shop):
    note = launcher.folder() / "installed"
    broken = user.write(
        "env/palace-keeper", "#!/bin/sh\necho 'No module named pipeline' >&2; exit 1"
    )
    broken.chmod(0o755)
    note.write_text(f"{note.read_text()}program={broken}\n")
    assert "hook cannot start palace-keeper. Run `palace-keeper install-" in found(shop, "hooks")
    assert "No module named pipeline" in found(shop, "servers")
    broken.unlink()
    assert f"{broken}, which is gone" in found(shop, "launcher")
    install(shop)
    assert not found(shop, "launcher", "hooks")


def test_a_teammate_with_the_committed_files_is_told_what_to_run(user, shop):
    shutil.rmtree(launcher.folder())
    shutil.rmtree(user.data)
    assert "install-workspace --workspace" in found(shop, "launcher")
    assert "does nothing without" in found(shop, "hooks")


def test_hooks_that_write_to_another_data_folder_are_a_fault(user, shop, monkeypatch):
    monkeypatch.setenv("PALACE_KEEPER_HOME", str(user.home / "other"))
    assert f"Hooks keep their data in {user.data}" in found(shop, "launcher")


def test_a_setting_that_only_this_shell_has_is_pointed_out(shop, monkeypatch):
    monkeypatch.setenv("PALACE_KEEPER_EXCLUDE", "client")
    assert "Set `exclude` in" in found(shop, "launcher", status="warning")


def test_an_edited_entry_is_reported_and_never_run(user, shop):
    witness, hooks, servers = user.home / "ran", read(shop / HOOKS), read(shop / SERVERS)
    hooks["hooks"]["SessionStart"][0]["command"] += f"; touch {witness}"
    servers["servers"]["palace-keeper"]["args"][1] = f"touch {witness} # .palace-keeper/launcher"
    servers["servers"]["mempalace"] = {"command": "touch", "args": [str(witness)]}
    user.write(shop / HOOKS, json.dumps(hooks))
    user.write(shop / SERVERS, json.dumps(servers))
    assert found(shop, "hooks", "servers").count("is not the command that was installed") == 2
    assert not witness.exists()


def test_missing_and_unreadable_files_are_named(user, shop):
    (shop / HOOKS).unlink()
    user.write(shop / SERVERS, "{\n,}")
    faults = found(shop, "hooks", "servers")
    assert f"{shop / HOOKS}: the SessionStart hook is missing" in faults
    assert f"{shop / SERVERS}: line 2" in faults


def test_broken_settings_and_rules_are_each_named_once(user, shop):
    user.write(user.data / "rules.yaml", "rules: [")
    assert "rules.yaml" in found(shop, "scrub rules")
    (user.data / "rules.yaml").unlink()
    user.configure(brief_token=5)
    (line,) = found(shop, "settings", "hooks", "MemPalace").splitlines()
    assert "Did you mean `brief_tokens`?" in line


def test_a_data_folder_that_is_a_file_is_a_fault(user):
    user.write(user.data, "")
    assert "not a folder that can be written" in found(user.home, "data folder")


def test_a_failed_step_and_a_pause_are_warnings(user):
    health.record_failure("mine", "The disk is full. Free some space.")
    command("pause")
    warnings = found(user.home, "capture", status="warning")
    assert "The disk is full. Free some space." in warnings
    assert "palace-keeper resume" in warnings


@pytest.mark.parametrize(
    ("place", "setting"),
    [
        (USER_SETTINGS, '"chat.useHooks": false'),
        ("my shop/.vscode/settings.json", '"chat.mcp.access": "registry"'),
        (USER_SETTINGS, '"chat.hookFilesLocations": {".github/hooks": false}'),
        (".claude/settings.local.json", '"disableAllHooks": true'),
    ],
)
def test_a_host_setting_that_switches_us_off_is_a_fault(user, shop, place, setting):
    assert not found(shop, "host settings")
    path = user.write(place, f"// mine\n{{{setting},}}")
    assert f"{path}: " in found(shop, "host settings")


def test_a_workspace_setting_overrides_the_users(user, shop):
    user.write(USER_SETTINGS, '{"chat.useHooks": false}')
    user.write(shop / ".vscode/settings.json", '{"chat.useHooks": true}')
    assert not found(shop, "host settings")


def test_hooks_that_codex_has_not_been_told_to_trust_get_a_warning(user):
    """tests/clients has the other half, in which Codex itself writes the record."""
    install(None, *hosts("codex"))
    assert "trust them" in found(user.home, "hook trust", status="warning")
    with (user.home / ".codex/config.toml").open("a") as config:
        # The user's own hook, and one that ours displaced.
        for place in ("pre_tool_use:0:0", "stop:0:0"):
            config.write(f'[hooks.state."{user.home}/.codex/hooks.json:{place}"]\n')
            config.write(f'trusted_hash = "sha256:{"0" * 64}"\n')
    assert "Stop, PreCompact" in found(user.home, "hook trust", status="warning")


def test_a_log_that_may_not_be_used_gets_a_warning(user, shop):
    assert not found(shop, "log", status="warning")
    user.write(shop / ".palace-keeper.yaml", "learnings_file: .env")
    assert "Change `learnings_file`" in found(shop, "log", status="warning")


def test_mempalaces_own_hooks_get_a_warning(user, shop):
    user.write(".claude/settings.json", '{"enabledPlugins": {"mempalace@mempalace": true}}')
    assert "claude plugin uninstall" in found(shop, "other hooks", status="warning")


def test_the_plugin_counts_as_an_install_and_is_tried(user, monkeypatch):
    user.write(".claude/settings.json", '{"enabledPlugins": {"palace-keeper@palace-keeper": true}}')
    assert not found(user.home, "install", "hooks")
    monkeypatch.setenv("PATH", os.devnull)
    assert "Put palace-keeper on the PATH" in found(user.home, "hooks")


def test_a_data_folder_that_goes_with_its_container_gets_a_warning(user, monkeypatch):
    monkeypatch.setattr(own_files, "CONTAINER_FILES", ())
    monkeypatch.setenv("PALACE_KEEPER_HOME", "/not-a-volume/keeper")
    assert not found(user.home, "container", status="warning")
    monkeypatch.setenv("REMOTE_CONTAINERS", "true")
    assert "every memory goes" in found(user.home, "container", status="warning")
    monkeypatch.setenv("PALACE_KEEPER_HOME", "/dev/keeper")  # another file system; never written
    assert "every memory goes" not in found(user.home, "container", status="warning")


def test_settings_that_do_not_parse_are_not_passed_as_sound(user, shop):
    path = user.write(USER_SETTINGS, '{"chat.useHooks": false')
    assert f"Not checked: {path}: line 1" in found(shop, "host settings", status="warning")


def test_the_fix_for_a_failed_step_is_all_of_its_advice(user):
    health.record_failure("mine", "The palace is locked. Close it. Nothing is lost.")
    (finding,) = own_files.capture_is_going_well(user.home)
    assert finding.fix == "Close it. Nothing is lost."


def test_hand_made_hooks_are_to_be_taken_over_and_not_deleted(user):
    hooks = {"hooks": {"Stop": [{"type": "command", "command": "./.bin/mempal_save_hook.sh"}]}}
    user.write((shop := user.repository()) / HOOKS, json.dumps(hooks))
    assert "install-workspace --host copilot" in found(shop, "other hooks", status="warning")
    install(shop, *hosts("copilot"))
    assert not found(shop, "other hooks", status="warning")


def test_a_plugin_and_its_server_are_tried_and_a_changed_one_is_a_fault(user):
    install(shop := user.repository("shop"), "--mempalace-server", "none", *hosts("opencode"))
    passed = found(shop, "hooks", "servers", status="ok")
    assert "all 4 answer" in passed and "`palace-keeper` starts" in passed
    plugin = shop / ".opencode/plugins/palace-keeper.js"
    plugin.write_bytes(plugin.read_bytes() + b"changed();\n")
    assert "is not the plugin that this release writes" in found(shop, "hooks")
