"""Each limit that the manual states, from both sides, under a cap on memory and processor time."""

import json
import os
import shutil
import subprocess

import pytest

from pipeline.archive import store
from tests.hook.background import taken
from tests.hosts import formats
from tests.support.chats import Chat
from tests.support.user import PROGRAMS

MEBIBYTE = 1 << 20
SENTENCE = "The invoices are sent from a queue, and a failed one is tried again at night. "
long_form = pytest.mark.skipif("TEST_KILLS" not in os.environ, reason="in the long form only")


def capped(*arguments, mebibytes, seconds=60, stdin=subprocess.DEVNULL):
    script = f'ulimit -d {mebibytes * 1024} && ulimit -t {seconds} && exec "$@"'
    program = shutil.which("palace-keeper", path=PROGRAMS)
    command = ["sh", "-c", script, "sh", program, *map(str, arguments)]
    done = subprocess.run(command, stdin=stdin, capture_output=True, text=True)
    assert done.returncode in (0, 1), done
    assert "MemoryError" not in done.stdout + done.stderr
    return done


def prose(mebibytes):
    return SENTENCE * int(mebibytes * MEBIBYTE / len(SENTENCE))


def pad(path, start, mebibytes, end):
    """A record of this size, of which the disk holds little."""
    with path.open("ab") as file:
        file.write(start)
        file.truncate(file.tell() + mebibytes * MEBIBYTE)
        file.write(end)


def prompts():
    return [each.prompt[:20] for session in store.sessions() for each in session.exchanges]


@pytest.fixture(autouse=True)
def large_files_go_afterwards(user):
    yield
    shutil.rmtree(user.home)


def test_a_record_within_the_limit_is_read(user):
    chat = Chat(user, user.repository())
    picture = {"type": "image", "source": {"type": "base64", "data": "A" * 63 * MEBIBYTE}}
    chat.append("user", [formats.text("Look at this."), picture])
    assert capped("reseed", "--convert-only", mebibytes=300).returncode == 0
    assert prompts() == ["Look at this."]


@long_form
def test_a_prompt_that_fills_a_whole_record_is_archived_and_recalled(user):
    Chat(user, user.repository()).say(prose(63))
    assert capped("reseed", "--convert-only", mebibytes=300).returncode == 0
    assert (
        "queue" in capped("recall", "queue", "--keywords", "--all-projects", mebibytes=300).stdout
    )


def test_a_record_beyond_the_limit_is_reported_and_the_rest_is_read(user):
    chat = Chat(user, user.repository()).say("Before.")
    pad(chat.path, b'{"type":"user","message":"', 256, b'"}\n')
    chat.say("After.")
    assert "64 MiB" in capped("reseed", "--convert-only", mebibytes=100).stderr
    assert prompts() == ["Before.", "After."]


@pytest.mark.parametrize("mebibytes", [256, pytest.param(1024, marks=long_form)])
def test_a_file_of_lines_is_streamed(user, mebibytes):
    chat = Chat(user, user.repository()).say("Before.")
    output = json.dumps(formats.claude_result(prose(0.25))) + "\n"
    with chat.path.open("a") as file:
        file.writelines([output] * 4 * mebibytes)
    chat.say("After.")
    assert capped("reseed", "--convert-only", mebibytes=100).returncode == 0
    assert prompts() == ["Before.", "After."]


@pytest.mark.parametrize("mebibytes", [70, pytest.param(500, marks=long_form)])
def test_a_vs_code_chat_within_its_limit_is_read(user, mebibytes):
    thinking = {"kind": "thinking", "value": prose(mebibytes)}
    state = formats.vscode_state(formats.request(0, "Think hard.", thinking, {"value": "Done."}))
    path = formats.write("chat.json", [state])
    assert capped("reseed", "--convert-only", path, mebibytes=60 + 4 * mebibytes).returncode == 0
    assert prompts() == ["Think hard."]


@pytest.mark.parametrize(
    ("name", "start", "mebibytes", "told"),
    [
        ("chat.json", json.dumps(formats.vscode_state()).encode()[:-3], 513, "512 MiB"),
        ("chat.txt", f"> Why?\n{SENTENCE}\n\n".encode() * 400, 65, "64 MiB"),
        ("chat.jsonl", json.dumps(formats.claude_record("user", "Hi")).encode("utf-16"), 66, "-16"),
    ],
    ids=["VS Code", "plain text", "UTF-16"],
)
def test_a_file_beyond_its_limit_is_reported_unread(user, name, start, mebibytes, told):
    pad(user.home / name, start, mebibytes, b"")
    done = capped("reseed", "--convert-only", name, mebibytes=100)
    assert (done.returncode, name in done.stderr, told in done.stderr) == (1, True, True), done


@pytest.mark.parametrize("mebibytes", [8, pytest.param(63, marks=long_form)])
def test_a_plain_text_within_the_limit_is_archived_and_recalled(user, mebibytes):
    answer = prose(1 / 64)
    text = "".join(f"> What of ticket{number}?\n{answer}\n\n" for number in range(64 * mebibytes))
    path, cap = user.write("chat.txt", text), 100 + 12 * mebibytes
    assert capped("reseed", "--convert-only", path, mebibytes=cap).returncode == 0
    assert len(prompts()) == 64 * mebibytes


def test_a_hook_gives_up_on_a_payload_that_has_no_end(user):
    with open("/dev/zero", "rb") as endless, taken("capture"):
        done = capped("hook", "Stop", mebibytes=400, seconds=10, stdin=endless)
    assert (done.returncode, done.stdout, done.stderr) == (0, "{}\n", "")


def test_a_learning_has_at_most_ten_thousand_characters(user):
    os.chdir(user.repository())
    text = prose(0.1)
    assert "10,000" in capped("remember", text, mebibytes=100, seconds=10).stderr
    assert capped("remember", text[:9_900], mebibytes=100, seconds=10).returncode == 0
