import json
from hashlib import sha256

import pytest

from pipeline.base import times
from pipeline.hosts import read_transcript
from tests.hook.background import taken
from tests.hook.calls import context_of, send, wait_for_capture
from tests.hosts.formats import FORMATS, ID, NOISE, clock, read_one, said, write
from tests.hosts.formats import GEMINI_HEADER as HEADER
from tests.support.chats import Chat


def message(key, kind, content, minute=0, **extra):
    return {"id": key, "timestamp": clock(minute), "type": kind, "content": content, **extra}


FIRST = [message("1", "user", "Go"), message("2", "gemini", "Going.")]
SECOND = [message("3", "user", "yes"), message("4", "gemini", "Done.")]
COMPRESSED = [
    message("5", "user", "<state_snapshot>So far</state_snapshot>", 1),
    message("6", "gemini", "Got it. Thanks for the additional context!", 1),
    message("7", "user", [{"text": "yes"}, {"text": f"<hook_context>{NOISE}</hook_context>"}], 1),
    message("8", "gemini", [{"text": "Done."}], 1),
]


@pytest.mark.parametrize(
    "compression",
    [
        [*COMPRESSED, {"$patch": {"removeIds": ["1", "2", "3", "4"]}}],
        [{"$set": {"messages": COMPRESSED}}],
    ],
)
def test_a_compressed_chat_is_whole_and_nothing_is_doubled(compression):
    session = read_one([HEADER, *FIRST, *SECOND, *compression, message("9", "user", "yes", 1)])
    assert said(session) == [("Go", "Going."), ("yes", "Done."), ("yes", "")]
    assert session.exchanges[1].notes == (("summary", "So far"),)


def test_copies_are_kept_where_the_originals_are_gone():
    session = read_one([{**HEADER, "messages": COMPRESSED}], "chat.json")
    assert said(session) == [("", ""), ("yes", "Done.")]


def test_a_rewind_takes_nothing_away():
    assert len(read_one([HEADER, *FIRST, {"$rewindTo": "1"}, *SECOND]).exchanges) == 2


@pytest.mark.parametrize(
    "content",
    [
        f"<hook_context>{NOISE}</hook_context>\n\nRead @a.md",
        [
            {"text": "Read @a.md"},
            {"text": "\n--- Content from referenced files ---"},
            {"text": NOISE},
        ],
    ],
)
def test_what_the_host_adds_to_a_prompt_is_removed(content):
    context = message("0", "user", f"<session_context>{NOISE}</session_context>")
    assert said(read_one([HEADER, context, message("1", "user", content)])) == [("Read @a.md", "")]


def test_an_answer_to_a_question_is_a_prompt_and_a_choice():
    output = {"functionResponse": {"response": {"output": json.dumps({"answers": {"0": "Redis"}})}}}
    call = {"name": "ask_user", "args": {"questions": [{"question": "Which?"}]}, "result": [output]}
    exchange = read_one([HEADER, FIRST[0], message("2", "gemini", "", toolCalls=[call])]).exchanges[
        1
    ]
    assert (exchange.prompt, exchange.notes) == ("Redis", (("choice", "Which?\nRedis"),))


def test_the_folder_is_read_beside_the_chats_or_found_by_its_hash(user):
    user.write(".gemini/tmp/shop/.project_root", "/srv/shop\n")
    assert next(read_transcript(FORMATS["gemini-log"].write())).folder == "/srv/shop"
    write(".gemini/projects.json", [{"projects": {"/srv/docs": "docs", "/srv/old": "old"}}])
    header = {**HEADER, "projectHash": sha256(b"/srv/old").hexdigest()}
    assert read_one([header, *FIRST]).folder == "/srv/old"


def test_a_subagents_file_gives_nothing():
    assert (
        list(read_transcript(write("chat.jsonl", [{**HEADER, "kind": "subagent"}, *FIRST]))) == []
    )


def test_a_copied_chat_names_its_folder_in_what_the_model_was_told():
    context = "<session_context>\n- **Workspace Directories:**\n  - /srv/shop\n</session_context>"
    assert read_one([HEADER, message("0", "user", context), *FIRST]).folder == "/srv/shop"


def test_a_kind_in_another_letter_case_loses_no_answer():
    assert said(read_one([HEADER, FIRST[0], message("2", "Gemini", "Going.")])) == [
        ("Go", "Going.")
    ]


def test_a_compressed_chat_is_briefed_again_once(user):
    shop, path = user.repository(), user.home / FORMATS["gemini-log"].place
    Chat(user, shop).say("Rename the invoice queue to zebra-jobs.", "It is now called zebra-jobs.")
    user.run("reseed", "--convert-only")
    user.write(path.parent.parent / ".project_root", str(shop))
    records = [HEADER]

    def call(event):
        payload = {"session_id": ID, "transcript_path": str(path), "cwd": str(shop)}
        reply = send(user, payload, event)
        wait_for_capture(user)
        return context_of(reply)

    def turn(*messages):
        given = call("BeforeAgent")
        records.extend({**each, "timestamp": times.now()} for each in messages)
        write(path, records)
        call("AfterAgent")
        return given

    with taken("miner"):
        assert "zebra-jobs" in call("SessionStart")
        assert turn(*FIRST, COMPRESSED[0]) == ""
        assert "palace-keeper-memory" in turn(*SECOND)
        assert call("BeforeAgent") == ""


@pytest.mark.parametrize(
    ("status", "output", "is_made"),
    [
        ("success", "Output: [main 1a2b3c4] Add it", True),
        ("success", "Output: lint failed\nExit Code: 1\nProcess Group PGID: 7", False),
        ("success", f"Output: [main 1a2b3c4] Add it\n{'rejected ' * 400}\nExit Code: 1", True),
        ("success", "Command was cancelled by user before it could complete.", False),
        ("awaiting_approval", "", False),
    ],
)
def test_only_a_commit_that_was_made_is_noted(status, output, is_made):
    result = [{"functionResponse": {"response": {"output": output}}}]
    arguments = {"command": "git commit -m 'Add it' && git push"}
    call = {"id": "c", "name": "run_shell_command", "args": arguments, "result": result}
    reply = message("2", "gemini", "", toolCalls=[call | {"status": status}])
    assert (
        read_one([HEADER, FIRST[0], reply]).exchanges[0].notes == (("commit", "Add it"),) * is_made
    )


@pytest.mark.parametrize(
    ("content", "prompts"),
    [
        (
            "I ran the following shell command:\n```sh\necho \\`date\\`\n```\n\n"
            f"This produced the following result:\n```\n{NOISE}\n```",
            ["!echo `date`"],
        ),
        (
            f"User steering update:\n<user_input>\nStop\n</user_input>\nInternal note: {NOISE}",
            ["Stop"],
        ),
        (f"System: Potential loop detected. Details: {NOISE}", []),
        (f"Here is the user's editor context as a JSON object. {NOISE}", []),
        (f"Background execution update:\n<background_output>{NOISE}</background_output>", []),
        ("System: Ubuntu 24.04. Why is it slow?", ["System: Ubuntu 24.04. Why is it slow?"]),
    ],
)
def test_a_prompt_is_what_the_person_typed(content, prompts):
    session = read_one([HEADER, *FIRST, message("3", "user", content)])
    assert [exchange.prompt for exchange in session.exchanges] == ["Go", *prompts]
