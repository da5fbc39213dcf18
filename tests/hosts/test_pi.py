"""What only pi does."""

import pytest

from pipeline import settings
from pipeline.hosts import HOSTS
from pipeline.ingest.discover import discover
from tests.hosts.formats import FORMATS, PI_HEADER, pi_call, pi_message, pi_result, read_one, write


def test_a_prompt_is_kept_as_it_was_typed_unless_no_model_was_to_see_it():
    skill = '<skill name="review" location="/s/SKILL.md">\nReview it.\n</skill>'
    session = read_one(
        [
            PI_HEADER,
            pi_message("user", '<file name="/a.xml">\n<file>\n</file>\nkey\n</file>\nExplain it.'),
            pi_message("user", f"{skill}\n\nthe tax"),
            pi_message("user", skill),
            pi_message("bashExecution", "", command="git status", output="clean"),
            pi_message("bashExecution", "", command="cat keys", excludeFromContext=True),
            {"type": "session_info", "name": "Tax"},
        ]
    )
    typed = ["Explain it.", "/skill:review the tax", "/skill:review", "!git status"]
    assert (session.title, [each.prompt for each in session.exchanges]) == ("Tax", typed)


def test_a_command_has_its_exit_code_and_a_stopped_reply_is_marked():
    (exchange,) = read_one(
        [
            *(PI_HEADER, pi_message("user", "Go.")),
            *(pi_call("bash", command="make"), pi_result("Command exited with code 2", True)),
            *(pi_call("bash", command="serve"), pi_result("Command aborted", True)),
            pi_message("assistant", "I was about to", stopReason="aborted"),
        ]
    ).exchanges
    done = [(each.outcome, each.exit_code, each.errors) for each in exchange.activity]
    assert (done, exchange.marks) == ([("failed", 2, ""), ("failed", 0, "")], ("interrupted",))


def test_an_edit_in_a_subfolder_is_named_from_the_root(user):
    (folder := user.repository("shop") / "api").mkdir()
    chat = [pi_message("user", "Go."), pi_call("edit", path="tax.py"), pi_result("Done.")]
    path = write("chat.jsonl", [{**PI_HEADER, "cwd": str(folder)}, *chat])
    user.run("reseed", path, "--convert-only")
    (exchange,) = user.json("show", PI_HEADER["id"])["exchanges"]
    assert [each["text"] for each in exchange["activity"]] == ["api/tax.py"]


@pytest.mark.parametrize("is_setting", [True, False])
def test_chats_are_found_in_a_folder_of_the_persons_choice(user, monkeypatch, is_setting):
    usual, moved = FORMATS["pi"].write(), write(user.home / "chats/a.jsonl", [PI_HEADER])
    if is_setting:
        user.write(".pi/agent/settings.json", '{"sessionDir": "~/chats"}')
    else:
        monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", str(moved.parent))
    assert discover([], settings.load()).transcripts == [usual, moved]


def test_it_loads_only_the_first_instruction_file(user):
    for name in ("CLAUDE.md", "AGENTS.md"):
        user.write(name, "Be brief.")
        assert HOSTS["pi"].instructions(user.home).files == (name,)
