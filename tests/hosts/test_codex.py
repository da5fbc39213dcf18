import json
import random

import pytest

from pipeline.base.errors import UserError
from pipeline.hosts import read_transcript
from tests.hosts.formats import (
    FORMATS,
    ID,
    NOISE,
    TURNS,
    clock,
    compressed,
    read_one,
    said,
    turns_in,
    turns_of,
    write,
)
from tests.hosts.formats import codex_legacy_event as shown
from tests.hosts.formats import codex_message as message
from tests.hosts.formats import rollout_line as line


def ask(words):
    return line("event_msg", clock(0), **shown("user", words))


def test_the_earliest_format_has_no_envelope():
    context = f"<environment_context>\n<cwd>/srv/shop</cwd>{NOISE}</environment_context>"
    header = {"id": ID, "timestamp": clock(0), "instructions": NOISE}
    turns = [message("user", context), message("user", "Go"), message("assistant", "Done.")]
    session = read_one([header, {"record_type": "state"}, *turns])
    assert (session.id, session.folder, said(session)) == (ID, "/srv/shop", [("Go", "Done.")])


def test_a_fork_keeps_its_own_id_branch_and_remote():
    git = {"branch": "fix", "repository_url": "https://me:word@example.com/acme/shop.git"}
    session = read_one(
        [line("session_meta", id=ID, git=git), line("session_meta", id="parent"), ask("Go")]
    )
    assert (session.id, session.remote) == (ID, "example.com/acme/shop")
    assert session.exchanges[0].branch == "fix"


def test_an_editors_context_is_not_part_of_the_prompt():
    prompt = f"# Context from my IDE setup:\n{NOISE}\n## My request for Codex:\nGo\n"
    assert said(read_one([ask(prompt)])) == [("Go", "")]


def test_a_summary_is_a_note_and_its_copies_of_turns_are_dropped():
    summary = "Another language model started to solve this problem. Its summary:\nSo far"
    compacted = line("compacted", message=summary, replacement_history=[message("user", "Go")])
    (exchange,) = read_one([ask("Go"), compacted, line("event_msg", type="turn_aborted")]).exchanges
    assert (exchange.notes, exchange.marks) == (
        (("summary", "So far"),),
        ("compacted", "interrupted"),
    )


def test_answers_and_commits_are_noted():
    def call(name, arguments):
        fields = {"name": name, "call_id": name, "arguments": json.dumps(arguments)}
        return line("response_item", clock(0), type="function_call", **fields)

    answer = json.dumps({"answers": {"q": {"answers": ["Redis"]}}})
    result = {"type": "function_call_output", "call_id": "request_user_input", "output": answer}
    session = read_one(
        [
            ask("Go"),
            call("request_user_input", {"questions": [{"id": "q", "question": "Which?"}]}),
            line("response_item", clock(0), **result),
            call("shell", {"command": ["bash", "-lc", "git commit -m 'Use Redis'"]}),
        ]
    )
    assert session.exchanges[1].notes == (("choice", "Which?\nRedis"), ("commit", "Use Redis"))


@pytest.mark.parametrize("mark", [{"parent_thread_id": "1"}, {"source": {"subagent": "review"}}])
def test_a_subagents_file_gives_nothing(mark):
    path = write("chat.jsonl", [line("session_meta", id=ID, **mark), ask(NOISE)])
    assert list(read_transcript(path)) == []


def pack(path):
    packed = path.with_name(f"{path.name}.zst")
    packed.write_bytes(compressed(path.read_bytes()))
    path.unlink()
    return packed


def test_a_rollout_that_codex_has_compressed_is_the_same_session(user):
    FORMATS["codex-paginated"].write(TURNS[:2])
    user.run("reseed", "--convert-only")
    pack(FORMATS["codex-paginated"].write())
    assert user.json("reseed", "--convert-only")["skipped"] == []
    assert [(each["id"], each["exchanges"]) for each in user.json("sessions")] == [(ID, 3)]


def test_long_lines_of_a_compressed_rollout_are_read():
    turns = [turn._replace(prompt=turn.prompt * 80_000) for turn in TURNS]
    assert turns_in(pack(FORMATS["codex-legacy"].write(turns))) == turns


def test_a_compressed_rollout_that_is_cut_short_gives_its_start_and_is_reported():
    long = TURNS[1]._replace(prompt=random.Random(1).randbytes(200_000).hex())
    path = pack(FORMATS["codex-legacy"].write([TURNS[0], long]))
    path.write_bytes(path.read_bytes()[:-1000])
    sessions = read_transcript(path)
    assert turns_of([next(sessions)]) == TURNS[:1]
    with pytest.raises(UserError, match="cut short"):
        next(sessions)


def test_a_file_that_only_starts_like_a_compressed_one_is_reported(user):
    with pytest.raises(UserError, match="damaged"):
        turns_in(user.write("rollout.jsonl.zst", compressed(b"{}")[:4] + b"junk" * 9))
