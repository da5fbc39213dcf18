import io
import os
import shutil
import subprocess

import pytest
import shtab

from pipeline import __version__
from pipeline.base import terminal
from tests.support.chats import Chat
from tests.support.user import PROGRAMS


def test_version(user):
    assert user.run("--version").stdout == f"palace-keeper {__version__}\n"


def test_a_mistyped_command_gets_a_suggestion(user):
    assert "Did you mean `reseed`?" in user.run("resede", status=2).stderr


def test_an_expected_error_is_one_line(user):
    result = user.run("show", "nothing", "--json", status=1)
    assert (result.stdout, len(result.stderr.splitlines())) == ("", 1)


def test_a_closed_pipe_is_no_error(user):
    chat = Chat(user, user.repository()).say("Tell me all.", "word " * 100_000)
    user.run("reseed", "--convert-only")
    command = [shutil.which("palace-keeper", path=PROGRAMS), "show", chat.id]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_a_terminal_gets_colour_unless_no_color_and_never_a_chats_control_codes(monkeypatch):
    assert terminal.styled("a", "red") == "a"
    ours, theirs = os.openpty()
    with open(ours, "rb"), open(theirs, "w") as screen, monkeypatch.context() as patch:
        patch.setattr("sys.stdout", screen)
        assert terminal.styled("a", "red") == "\x1b[31ma\x1b[0m"
        assert terminal.inert("a\x1b]0;title\x07\tb\n") == "a\ufffd]0;title\ufffd\tb\n"
        patch.setenv("NO_COLOR", "1")
        assert terminal.styled("a", "red") == "a"


def test_a_question_follows_what_it_is_about_also_where_that_is_piped(monkeypatch):
    pipe = io.BytesIO()
    monkeypatch.setattr("sys.stdout", io.TextIOWrapper(pipe))
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    monkeypatch.setattr(terminal, "can_ask", lambda: True)
    print("To erase: one session", end="")
    assert terminal.confirm("Erase for good?")
    assert pipe.getvalue() == b"To erase: one session"


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_bash_completes_commands_and_options(user):
    script = user.write("completion.bash", user.run("completion", "bash").stdout)
    ask = f"""source '{script}'; COMP_WORDS=(palace-keeper reseed --conv); COMP_CWORD=2
        _shtab_palace_keeper; echo "${{COMPREPLY[@]}}" """
    assert user.run("-c", ask, program="bash").stdout == "--convert-only\n"


@pytest.mark.parametrize("shell", shtab.SUPPORTED_SHELLS)
def test_every_shell_on_offer_gets_a_script(user, shell):
    assert "convert-only" in user.run("completion", shell).stdout


def test_status_fits_one_screen_and_counts_what_is_stored(user):
    assert "install-workspace --user" in user.run("status").stdout
    Chat(user, user.repository()).say("password=" + "hunter" + "22").say("Thanks")
    user.run("reseed", "--convert-only")
    status = user.json("status")
    wanted = {"sessions": 1, "exchanges": 2, "queued": 0, "unfiled": 1, "last_error": None}
    assert status == status | wanted
    lines = user.run("status").stdout.splitlines()
    assert len(lines) < 20
    assert any("1 session, 2 exchanges, 1 redaction" in line for line in lines)
