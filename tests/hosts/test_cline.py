"""What only Cline does, today and in its older editor extension."""

import json

import pytest
from mcp.types import Implementation

from pipeline import settings
from pipeline.base.errors import UserError
from pipeline.hosts import editors, read_transcript, read_turns
from pipeline.ingest.discover import discover
from pipeline.model.session import session_key
from pipeline.model.turns import ORIGINAL
from pipeline.serve.mcp import server
from tests.hosts.formats import (
    FOLDER,
    ID,
    cline_call,
    cline_document,
    cline_message,
    cline_prompt,
    cline_result,
    clock,
    read_one,
    said,
    text,
    write,
)
from tests.hosts.writers.cline import save
from tests.learnings.workspace import with_log
from tests.test_mcp import LEARNING, SAVE, talk


def chat(*messages, **about):
    (session,) = read_transcript(save(messages, FOLDER, **about))
    return session


def test_a_prompt_is_kept_as_it_was_typed():
    steering = cline_prompt("Quickly.", 1) | {"metadata": {"userRunSpan": 0}}
    session = chat(
        cline_prompt("<mode_notice>Now in act mode.</mode_notice>\nGo."),
        steering,
        cline_message("user", "[SYSTEM] This run is not complete."),
        cline_prompt("System-delivered teammate async run updates:\n- done", 2),
        cline_prompt('<user_command slash="team">split it</user_command>', 3),
        cline_message("assistant", "Rate limit.", metadata={"displayRole": "error"}),
    )
    assert said(session) == [("Go.", ""), ("Quickly.", ""), ("/team split it", "")]
    assert session.exchanges[-1].marks == ("interrupted",)


def test_its_question_is_answered_and_its_submission_is_the_answer():
    session = chat(
        cline_prompt("Add a queue."),
        *(cline_call("ask_question", question="Which?"), cline_result("Redis")),
        cline_message("assistant", "Adding it."),
        *(cline_call("submit_and_exit", summary="Added."), cline_result("Submission recorded")),
    )
    last = session.exchanges[-1]
    assert (last.prompt, last.narration, last.closing) == ("Redis", ("Adding it.",), "Added.")


def test_each_command_of_a_call_has_its_own_outcome():
    failed = {"result": "", "error": "Command exited with code 3", "success": False}
    refusal = json.dumps({"error": "This tool call was rejected by the user and not executed."})
    (exchange,) = chat(
        cline_prompt("Go."),
        cline_call("run_commands", commands=["make", {"command": "ls", "args": ["a b"]}]),
        cline_result([failed, {"result": "", "success": True}]),
        *(cline_call("run_commands", commands="rm x"), cline_result(refusal, is_error=True)),
        *(cline_call("editor", path="/a"), cline_result(json.dumps({"success": False}))),
    ).exchanges
    assert [(each.text, each.outcome, each.exit_code) for each in exchange.activity] == [
        ("make", "failed", 3),
        ('ls "a b"', "ok", 0),
        ("rm x", "refused", 0),
    ]


@pytest.mark.parametrize(("title", "kept"), [("Use the key ab...", ""), ("Keys", "Keys")])
def test_a_title_that_is_a_cut_off_prompt_is_not_kept(title, kept):
    session = chat(cline_prompt("Use the key abcdef"), title=title, git={"branch": "tax"})
    assert (session.title, session.exchanges[0].branch) == (kept, "tax")


def test_its_folder_is_one_chat_with_its_compaction_and_without_its_subagents(user):
    path = save(
        [cline_prompt("Go."), cline_message("assistant", "Done."), cline_prompt("On.", 1)], FOLDER
    )
    summary = cline_message("user", "…", metadata={"summary": "All is done."})
    write(
        path.with_name(f"{ID}.compaction.json"), [cline_document([summary], source_message_count=2)]
    )
    write(
        path.with_name("agent_1.messages.json"),
        [cline_document([cline_prompt("Look.")], agent="subagent")],
    )
    (session,) = (each for file in path.parent.iterdir() for each in read_transcript(file))
    assert [dict(each.notes) for each in session.exchanges] == [{"summary": "All is done."}, {}]


def test_without_its_manifest_a_chat_still_has_its_folder():
    system = f"<env>\n4. Working Directory: {FOLDER}\n</env>"
    assert read_one([cline_document([cline_prompt("Go.")], system_prompt=system)]).folder == FOLDER


def test_a_relative_folder_gives_way_to_the_workspace():
    path = save([cline_prompt("Go.")], FOLDER)
    write(path.with_name(f"{ID}.json"), [{"cwd": "../shop", "workspace_root": FOLDER}])
    assert [session.folder for session in read_transcript(path)] == [FOLDER]


def test_turns_that_it_imported_name_their_original():
    source = {"tool": "claude-code", "sourceSessionId": "abc", "importedAt": clock(1)}
    path = save([cline_prompt("Old."), cline_prompt("New.", 2)], FOLDER, importedFrom=source)
    (session,) = read_turns(path)
    originals = [dict(turn.notes).get(ORIGINAL) for turn in session.exchanges]
    assert originals == [session_key("claude-code", "abc"), None]


def test_a_chat_that_is_cut_off_before_its_first_message_is_reported():
    path = save([cline_prompt("Go.")], FOLDER)
    path.write_bytes(path.read_bytes()[:150])
    with pytest.raises(UserError, match="cut short"):
        list(read_transcript(path))


@pytest.mark.parametrize(("client", "is_heeded"), [("@cline/core", True), ("another", False)])
def test_only_its_plugin_can_name_the_folder_of_a_tool_call(user, monkeypatch, client, is_heeded):
    shop = with_log(user)
    monkeypatch.chdir(user.repository("other"))
    call = (SAVE, {"learnings": [LEARNING], "_folder": str(shop)})
    talk(
        server.build(None),
        call,
        mode="legacy",
        client_info=Implementation(name=client, version="1"),
    )
    assert (
        LEARNING["topic"] in (shop / ".github/copilot-instructions.md").read_text()
    ) == is_heeded


def test_a_task_of_the_older_extension_is_found_and_read():
    def user(*texts):
        return {"role": "user", "content": [*map(text, texts), text(details)]}

    def reply(*blocks):
        return {"role": "assistant", "content": list(blocks)}

    def call(tool, **arguments):
        return {"type": "tool_use", "name": tool, "input": arguments}

    listing = f"# Current Working Directory ({FOLDER}) Files"
    details = f"<environment_details>\n{listing}\n</environment_details>"
    edit = "<write_to_file>\n<path>a.xml</path>\n<diff><path>b</path></diff>\n</write_to_file>"
    messages = [
        user("<task>\nMend 'a.xml' (see below for file content)\n</task>"),
        reply(text(f"<thinking>Hm.</thinking>\nMending.\n\n{edit}")),
        user(
            "[write_to_file for 'a.xml'] Result:", "Saved:\n<feedback>\nIn the file.\n</feedback>"
        ),
        reply(call("execute_command", command="make"), call("execute_command", command="rm x")),
        user(
            "[execute_command for 'make'] Result:\nCommand failed with exit code 2.\nerror: no",
            "[execute_command for 'rm x'] Result:\nThe user denied this operation.",
        ),
        reply(text("<attempt_completion>\n<result>\nMended.\n</result>\n</attempt_completion>")),
        user("[attempt_completion] Result:\nThe user has feedback.\n<feedback>\nWhy?\n</feedback>"),
        reply(call("plan_mode_respond", response="It was broken.")),
    ]
    tasks = editors.application_data() / "Code/User/globalStorage/saoudrizwan.claude-dev/tasks"
    path = write(tasks / "1772442000000/api_conversation_history.json", [messages])
    assert discover([], settings.load()).transcripts == [path]
    (session,) = read_transcript(path)
    assert (session.id, session.folder, session.started) == ("1772442000000", FOLDER, clock(0))
    assert said(session) == [("Mend @a.xml", "Mending.\n\nMended."), ("Why?", "It was broken.")]
    assert [(each.text, each.outcome, each.errors) for each in session.exchanges[0].activity] == [
        (f"{FOLDER}/a.xml", "ok", ""),
        ("make", "failed", "error: no"),
        ("rm x", "refused", ""),
    ]
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(UserError, match="cut short"):
        list(read_transcript(path))
