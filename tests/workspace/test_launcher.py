"""The installed command lines, run as a host's shell runs them."""

import json
import shlex
import shutil
import sys

import pytest

from pipeline.workspace import launcher
from tests.clients.clients import CopilotCli
from tests.hook.background import wait_until_idle
from tests.support.chats import Chat
from tests.support.user import PROGRAMS
from tests.workspace.driving import HOOKS, hook_of, hosts, in_editor, install, posix_only

pytestmark = posix_only
PROBE = {"PALACE_KEEPER_PROBE": "1"}
QUIET = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
ODD = json.dumps({"prompt": "it's `echo one`, $(echo two) and #> (three"})
FILES = (HOOKS, ".claude/settings.json")


@pytest.fixture
def program(user, monkeypatch):
    """An installation of its own, which a test may break."""
    path = script(user.home / "it's my $env" / "bin" / "palace-keeper", REAL)
    monkeypatch.setattr(sys, "argv", [str(path)])
    return path


@pytest.fixture
def shop(user, program):
    install(shop := user.repository("my shop"), *hosts("copilot", "claude"))
    return shop


REAL = f'exec {shlex.quote(str(PROGRAMS / "palace-keeper"))} "$@"'


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def stop(home, shop, file=HOOKS, shell="/bin/sh", **options):
    return in_editor([shell, "-c", hook_of(shop / file, "Stop")["command"]], home, shop, **options)


def notice(done):
    assert done.returncode == 0
    return json.loads(done.stdout)["systemMessage"]


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize("shell", ["sh", "bash", "dash", "zsh"])
def test_a_hook_runs_with_no_path_and_is_silent_for_a_teammate(user, shop, tmp_path, file, shell):
    shell = shutil.which(shell) or pytest.skip(f"{shell} is missing")
    assert notice(stop(user.home, shop, file, shell, PATH="", **PROBE)) == "palace-keeper: ok"
    done = stop(tmp_path / "teammate", shop, file, shell)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize(("file", "key"), [(HOOKS, "powershell"), (FILES[1], "command")])
def test_powershell_runs_the_same_entries(user, shop, tmp_path, file, key):
    powershell = shutil.which("pwsh") or pytest.skip("pwsh is missing")
    words = [powershell, "-NoProfile", "-Command", hook_of(shop / file, "Stop")[key]]
    done = in_editor(words, user.home, shop, **QUIET)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    shutil.copy(launcher.path(), launcher.folder() / "launcher.cmd")  # there is no cmd.exe here
    assert notice(in_editor(words, user.home, shop, **QUIET, **PROBE)) == "palace-keeper: ok"


@pytest.mark.parametrize("shell", ["sh", "bash", "dash", "zsh"])
def test_a_payload_that_cursor_appends_to_the_command_arrives_as_text(user, shell):
    shell = shutil.which(shell) or pytest.skip(f"{shell} is missing")
    script(launcher.path(), 'echo "$@"; cat')
    line = f"{launcher.either_hook('Stop')} <<'CURSOR_HOOK_EOF'\n{ODD}\nCURSOR_HOOK_EOF"
    done = in_editor([shell, "-c", line], user.home, user.home)
    assert (done.returncode, done.stdout, done.stderr) == (0, f"hook Stop\n{ODD}\n", "")


@pytest.mark.parametrize(
    "wrapping",
    [
        "Get-Content -LiteralPath payload.json -Raw | & { $input | COMMAND }",  # Cursor
        f"@'\n{ODD}\n'@ | & COMMAND",  # its command line
        "COMMAND; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }",  # Gemini
    ],
)
def test_a_payload_arrives_however_a_host_wraps_the_command_for_powershell(user, wrapping):
    powershell = shutil.which("pwsh") or pytest.skip("pwsh is missing")
    home = user.home / "Ada O'Brien"
    script(home / ".palace-keeper/launcher.cmd", 'echo "$@"; cat')
    user.write("payload.json", ODD)
    command = launcher.either_hook("Stop").replace("$HOME", str(home))  # as Gemini does
    words = [powershell, "-NoProfile", "-Command", wrapping.replace("COMMAND", command)]
    sent = json.loads(ODD) if wrapping.startswith("COMMAND") else None
    done = in_editor(words, home, user.home, sent, **QUIET)
    assert (done.returncode, done.stdout.strip(), done.stderr) == (0, f"hook Stop\n{ODD}", "")


def test_a_chat_lands_in_the_installers_data_folder(user, shop):
    chat = Chat(user, shop).say("The queue is Đ привет 数据库 🎉.")
    payload = {"session_id": chat.id, "transcript_path": str(chat.path), "cwd": str(shop)}
    other = {"XDG_DATA_HOME": str(user.home / "other"), "PYTHONIOENCODING": "cp1252"}
    assert stop(user.home, shop, payload=payload, **other).returncode == 0
    wait_until_idle(user)
    assert user.json("show", chat.id)["exchanges"][0]["prompt"].endswith("Đ привет 数据库 🎉.")
    assert not (user.home / "other").exists()


@pytest.mark.parametrize("body", [None, "exit 2", "exec /gone/python", "kill -9 $$"])
def test_a_broken_install_says_so_and_blocks_nothing(user, shop, program, body):
    script(program, body) if body else program.unlink()
    assert "chats are not being saved" in notice(stop(user.home, shop))


@pytest.mark.client
def test_the_copilot_cli_shows_that_the_install_is_broken(user, shop, program):
    program.unlink()
    turn = CopilotCli(user).run(shop, "-p", "Hello.", answer="Hello.")
    assert "chats are not being saved" in turn.printed
    assert turn.requests


@pytest.mark.parametrize("file", FILES)
def test_a_damaged_launcher_never_exits_with_2(user, shop, file):
    script(launcher.path(), "if then (")
    assert stop(user.home, shop, file).returncode == 1


@pytest.mark.parametrize("place", [".local/bin", "new env/bin"])
def test_a_reinstall_in_another_place_is_found(user, shop, program, place):
    program.unlink()
    script(user.home / place / "palace-keeper", REAL)
    done = stop(user.home, shop, PATH=str(user.home / "new env/bin"), **PROBE)
    assert notice(done) == "palace-keeper: ok"


def test_nothing_that_the_repository_supplies_is_run(user, shop, program):
    witness = user.home / "ran"
    user.write(shop / "pipeline/__init__.py", f"open({str(witness)!r}, 'w')")
    assert notice(stop(user.home, shop, PYTHONPATH=".", **PROBE)) == "palace-keeper: ok"

    program.unlink()
    inside = shop / "src"
    for folder in (inside, shop / "tools"):
        script(folder / "palace-keeper", f": > {shlex.quote(str(witness))}")
    (user.home / "link").symlink_to(shop / "tools")
    search_path = f":.:../tools:{shop / 'tools'}:{user.home / 'link'}"
    done = in_editor(
        ["/bin/sh", "-c", launcher.sh_hook("Stop")], user.home, inside, PATH=search_path
    )
    assert "not being saved" in notice(done)
    assert not witness.exists()


def test_the_commands_never_change_since_hosts_trust_them_by_their_text():
    path = '"$HOME/.palace-keeper/launcher"'
    assert launcher.either_hook("Stop") == (
        r"set pkPiped; set pk \''; $pkScript = Join-Path $global:HOME .palace-keeper/launcher.cmd; "
        "if (Test-Path -LiteralPath $pkScript) { if ($pkPiped) { $pkPiped | & $pkScript hook Stop "
        "} else { & $pkScript hook Stop } }; set pk <#'; "
        rf"pk() {{ [ ! -f {path} ] || {path} hook Stop || exit 1; }}; pk '#>'\'"
    )
