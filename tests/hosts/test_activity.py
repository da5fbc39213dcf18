"""What each reader keeps of commands, edits and commits."""

import json

import pytest

from pipeline.hosts.reading.commands import LONGEST_COMMAND, error_lines, shortened
from pipeline.model.activity import Action
from pipeline.model.marking import mark
from tests.hosts.formats import (
    GEMINI_HEADER,
    NOISE,
    claude_call,
    claude_record,
    claude_result,
    read_one,
)
from tests.hosts.formats import rollout_line as line
from tests.hosts.test_codex import ask, tool
from tests.hosts.test_gemini import message

COMMIT = 'git commit -m "Round it"'
FAILED_MAKE = Action("command", "make", "failed", 2, "make: *** No targets.  Stop.")


def activity_of(records):
    actions = (each for exchange in read_one(records).exchanges for each in exchange.activity)
    return [action._replace(time="", folder="") for action in actions]


def in_claude_code(*records):
    return activity_of([claude_record("user", "Go"), *records])


def bash(command, output, call_id="call", **options):
    call = claude_call("Bash", {"command": command}, call_id)
    return call, claude_result(output, call_id=call_id, **options)


def test_claude_code_records_each_outcome():
    refusal = "The user doesn't want to proceed with this tool use."
    assert in_claude_code(
        *bash("ls", NOISE),
        *bash("make", f"Exit code 2\n{NOISE}\n\x1b[31m{FAILED_MAKE.errors}\x1b[0m", failed=True),
        *bash("rm -r build", refusal, failed=True),
        *bash("npm start", "Command running in background with ID: b1"),
        claude_call("Edit", {"file_path": "a.py"}, "good"),
        claude_call("Edit", {"file_path": "b.py"}, "bad"),
        claude_result("<tool_use_error>No match</tool_use_error>", call_id="bad", failed=True),
        claude_call("SlashCommand", {"command": "/review"}),
    ) == [
        Action("command", "ls"),
        FAILED_MAKE,
        Action("command", "rm -r build", "refused"),
        Action("command", "npm start", "unknown"),
        Action("edit", "a.py"),
    ]


def test_commands_that_were_sent_together_are_marked():
    first, second = bash("ls", "", "1"), bash("pwd", "", "2")
    actions = in_claude_code(first[0], second[0], first[1], second[1], *bash("id", ""))
    assert [action.parallel for action in actions] == [False, True, False]


def test_a_record_that_is_written_again_counts_once():
    call, result = bash("ls", "")
    call["uuid"] = "first"
    assert len(in_claude_code(call, result, call, result)) == 1


@pytest.mark.parametrize(
    ("command", "output", "failed", "commits"),
    [
        (COMMIT, "[main (root-commit) 0abc123] Round it\r\n", False, [("0abc123", "Round it")]),
        (f"{COMMIT} && git push", "[a/b 0abc123] Round it\n!", True, [("0abc123", "Round it")]),
        ("git commit --amend --no-edit", "[detached HEAD 0abc123] X", False, [("0abc123", "X")]),
        (f"{COMMIT} -q; git log --oneline", "0abc123 Round it", False, [("0abc123", "Round it")]),
        (f"{COMMIT} -q", "", False, [("", "Round it")]),
        (f"{COMMIT} | cat", "nothing to commit", False, []),
        (COMMIT, "ruff...Failed", True, []),
        ("cat build.log", "[main 0abc123] Round it", False, []),
    ],
)
def test_a_commit_is_one_that_was_made(command, output, failed, commits):
    _, *made = in_claude_code(*bash(command, output, failed=failed))
    assert [(action.hash, action.text) for action in made] == commits


RAN = {"type": "exec_command_end", "command": ["sh", "-c", "make"], "exit_code": 2}
RAN["aggregated_output"] = FAILED_MAKE.errors
REPORT = f"Wall time: 1 seconds\nProcess exited with code 2\nOutput:\n{FAILED_MAKE.errors}"
AS_JSON = json.dumps({"output": FAILED_MAKE.errors, "metadata": {"exit_code": 2}})


@pytest.mark.parametrize(
    "records",
    [
        tool("exec_command", '{"cmd": "make"}', REPORT),
        tool("exec_command", '{"cmd": "make"}', REPORT, RAN | {"call_id": "call"}),
        [
            *tool("exec_command", '{"cmd": "make"}', REPORT),
            line("event_msg", **RAN, call_id="call"),
        ],
        tool("shell", '{"command": ["bash", "-lc", "make"]}', AS_JSON),
        tool("exec", 'await tools.exec_command({cmd: "make", shell: "sh"})', "Done", RAN),
        tool("exec", 'const c = "make"; await tools.exec_command({cmd: c})', "Done", RAN),
    ],
)
def test_codex_records_a_command_once_however_it_reports_it(records):
    assert activity_of([ask("Go"), *records]) == [FAILED_MAKE]


def in_gemini(command, status="success", **response):
    result = [{"functionResponse": {"response": response}}]
    call = {"id": "1", "name": "run_shell_command", "args": {"command": command}}
    reply = message("2", "gemini", "", toolCalls=[call | {"status": status, "result": result}])
    return [GEMINI_HEADER, message("1", "user", "Go"), reply]


@pytest.mark.parametrize(
    "report",
    [
        "Output: {}\nExit Code: 2\nProcess Group PGID: 7",
        "Command: make\nDirectory: (root)\nOutput: {}\nError: (none)\nExit Code: 2\nSignal: (none)",
    ],
)
def test_gemini_gives_a_status_only_in_its_report(report):
    assert activity_of(in_gemini("make", output=report.format(FAILED_MAKE.errors))) == [FAILED_MAKE]
    (exchange,) = read_one(in_gemini(COMMIT, output=report.format("Hook failed"))).exchanges
    assert ([action.kind for action in exchange.activity], exchange.notes) == (["command"], ())


def test_gemini_records_a_refusal():
    records = in_gemini("make", "cancelled", error="[Operation Cancelled] Reason: User denied it")
    assert activity_of(records) == [Action("command", "make", "refused")]


@pytest.mark.parametrize(
    ("command", "failed", "error"),
    [
        ("cat -A x | head", False, "cat: illegal option -- A"),
        ("just test 2>&1 | tail", False, "bash: line 1: just: command not found"),
        ("go test ./it | tail", False, 'go: warning: "./it" matched no packages'),
        ("pytest | tail", False, "FAILED tests/test_a.py::test_b - assert 1 == 2"),
        ("python a.py | tail", False, "ModuleNotFoundError: No module named 'yaml'"),
        ("git status", True, "fatal: not a git repository"),
        ("npm test", True, 'npm error Missing script: "test"'),
        ("tsc", True, "src/a.ts(3,1): error TS2304: Cannot find name 'b'."),
        ("deploy", True, "Verbindung zum Server fehlgeschlagen"),
    ],
)
def test_an_error_line_is_kept_and_no_other(command, failed, error):
    assert error_lines(command, f"{NOISE}\n{error}\n", failed=failed) == error


@pytest.mark.parametrize(
    ("command", "failed", "output"),
    [
        ("pytest", False, "Error: printed on purpose"),
        ("pytest | tail -20", False, "ok\n" * 5 + "Error: printed on purpose"),
        ("cat app.log | tail", False, "ERROR could not bill a customer"),
        ("cat notes.txt", True, "a line of private notes"),
        ("show-key", True, "bm90IGEgcmVhbCBrZXk="),
        ("make", True, mark("Error: an earlier chat's")),
        ("make", True, "<hook_context>\nError: a hook's own\n</hook_context>"),
        ("make", True, "<private>\nError: in a private span\n</private>"),
    ],
)
def test_other_output_is_not_taken_for_an_error(command, failed, output):
    assert error_lines(command, output, failed=failed) == ""


def test_errors_are_few_and_short():
    output = "".join(f"error: {n} {'word ' * 99}\n" for n in range(1000))
    lines = error_lines("make", output, failed=True).split("\n")
    assert [(len(line) <= 242, line[:8]) for line in lines] == [
        (True, f"error: {n}") for n in range(3)
    ]


@pytest.mark.parametrize("secret", ["k" * 60, '--password "two words and some more of them"'])
def test_a_long_command_is_not_cut_inside_a_secret(secret):
    for filler in range(LONGEST_COMMAND - 70, LONGEST_COMMAND):
        kept = shortened(f"{'x' * filler} {secret} {'y' * 99}")
        assert secret in kept or not ("k" in kept or "two" in kept)


def test_a_long_command_loses_the_document_in_it_before_its_end():
    command = "cat > a.py <<'EOF'\nimport os\n" + "print(1)\n" * 99 + "EOF\npython a.py"
    assert shortened(command) == "cat > a.py <<'EOF'\nimport os\n…\nEOF\npython a.py"
    assert shortened(f"echo <private>{'hidden ' * 99}</private>") == "echo …"
