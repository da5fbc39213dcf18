"""VS Code's chats and transcripts, and the Copilot CLI's events."""

import json

import pytest

from pipeline.base.errors import UserError
from pipeline.hosts import editors, read_transcript
from tests.hosts.formats import FORMATS, ID, NOISE, event, read_one, request, said, write
from tests.hosts.formats import vscode_state as state

FILE = {"path": "/c:/shop/orders.py", "scheme": "file"}
REFERENCE = {"kind": "inlineReference", "inlineReference": FILE}


def prose(words):
    return {"value": words}


def with_rounds(*texts, **metadata):
    return {"metadata": {"toolCallRounds": [{"response": each} for each in texts], **metadata}}


def test_a_log_is_replayed():
    response = ["requests", 0, "response"]
    session = read_one(
        [
            {"kind": 0, "v": state(customTitle="Draft")},
            {"kind": 2, "k": ["requests"], "v": [request(0, "Go", prose("Wrong"))]},
            {"kind": 2, "k": response, "v": [prose("Ri")], "i": 0},
            {"kind": 2, "k": response, "v": [prose("ght"), prose(" not")]},
            {"kind": 2, "k": response, "i": 2},
            {"kind": 1, "k": ["requests", 0, "message", "text"], "v": "Go on"},
            {"kind": 1, "k": ["requests", 0, "result"]},
            {"kind": 1, "k": ["requests", 9, "result"], "v": {}},
            {"kind": 2, "k": ["pendingRequests"], "v": [request(1, NOISE)]},
            {"kind": 3, "k": ["customTitle"]},
        ]
    )
    assert (said(session), session.title) == ([("Go on", "Right")], "")


def test_a_log_wins_over_the_document_beside_it():
    write("chat.jsonl", [{"kind": 0, "v": state(request(0, "Edited"))}])
    assert said(read_one([state(request(0, "Stale"))], "chat.json")) == [("Edited", "")]


def test_an_edit_leaves_no_empty_fence_and_a_reference_no_gap():
    block = {"kind": "codeblockUri", "uri": FILE, "isEdit": True}
    edit = [prose("Editing.\n````\n"), block, {"kind": "textEditGroup", "uri": FILE}]
    symbol = {"kind": "inlineReference", "inlineReference": {"name": "total", "location": {}}}
    closing = [prose("\n````\nSee "), symbol, prose(" in "), REFERENCE, prose(":\n```py\n")]
    code = [{"kind": "codeblockUri", "uri": FILE}, prose("x = 1\n```")]
    (exchange,) = read_one([state(request(0, "Go", *edit, *closing, *code))]).exchanges
    assert exchange.narration == ("Editing.",)
    assert exchange.closing == "See `total` in `orders.py`:\n```py\nx = 1\n```"
    assert exchange.files == ("c:/shop/orders.py",)


@pytest.mark.parametrize(
    ("written", "answer"),
    [("See [it](orders.py) now.", "See [it](orders.py) now."), ("See ", "See `orders.py` now.")],
)
def test_the_models_own_text_is_preferred_unless_it_stops_short(written, answer):
    shown = [prose("See "), REFERENCE, prose(" now.")]
    session = read_one([state(request(0, "Go", *shown, result=with_rounds(written)))])
    assert said(session) == [("Go", answer)]


@pytest.mark.parametrize(
    "button",
    [
        request(1, "@agent Try Again", prose("Two.")),
        request(1, 'Continue: "Continue to iterate?"', prose("Two.")),
        request(1, "Erneut versuchen", prose("Two."), confirmation="Erneut versuchen"),
        request(1, NOISE, prose("Two."), isSystemInitiated=True),
        request(1, f"[Terminal 1a notification: {NOISE}]", prose("Two.")),
    ],
)
def test_a_reply_to_a_button_joins_the_exchange_before(button):
    failed = request(0, "Go", prose("One."), modelState={"value": 3})
    assert read_one([state(failed)]).exchanges[0].marks == ("interrupted",)
    (exchange,) = read_one([state(failed, button)]).exchanges
    assert (exchange.answer, exchange.marks) == ("One.\n\nTwo.", ())


def test_an_answer_in_the_editor_is_a_prompt_and_a_choice():
    questions = {"kind": "questionCarousel", "questions": [{"id": "q", "title": "Which?"}]}
    answered = {**questions, "data": {"q": {"selectedValues": ["Redis"], "freeformValue": "v7"}}}
    password = {**questions, "data": {"q": NOISE}, "terminalId": "1"}
    session = read_one([state(request(0, "Go", prose("Hm."), answered, password, prose("Good.")))])
    assert said(session) == [("Go", "Hm."), ("Redis, v7", "Good.")]
    assert session.exchanges[1].notes == (("choice", "Which?\nRedis, v7"),)


def test_very_old_chats_hold_bare_texts():
    old = {"requests": [{"message": "Go", "response": "Done."}], "computedTitle": "Old"}
    session = read_one([old], "chat.json")
    assert (said(session), session.title) == ([("Go", "Done.")], "Old")
    assert session.started == session.updated != ""


def test_a_chat_names_its_transcript_and_an_export_takes_that_id():
    answered = request(0, "Go", result=with_rounds("Done.", sessionId="of-the-transcript"))
    assert read_one([state(answered)]).aliases == ("of-the-transcript",)
    assert read_one([{"requests": [answered]}], "export.json").id == "of-the-transcript"
    assert read_one([{"requests": [request(7, "Go")]}], "export.json").id == "7"


@pytest.mark.parametrize("name", ["vscode-log", "vscode-transcript"])
@pytest.mark.parametrize(
    ("uri", "folder"),
    [
        ("file:///srv/my%20c++", "/srv/my c++"),
        ("file:///c%3A/Users/a%20b", "c:/Users/a b"),
        ("vscode-remote://wsl%2Bubuntu/srv/shop", "/srv/shop"),
        ("vscode-remote://ssh-remote+box/srv/shop", "/srv/shop"),
    ],
)
def test_the_folder_comes_from_the_workspace_storage(name, uri, folder):
    path = FORMATS[name].write()
    assert next(read_transcript(path)).folder == ""
    write(
        editors.application_data() / "Code/User/workspaceStorage/0a1b/workspace.json",
        [{"folder": uri}],
    )
    assert next(read_transcript(path)).folder == folder


def test_a_workspace_of_several_folders_is_its_first(user):
    listed = '{ // "path": "no"\n "folders": [{"path": "../shop",}, {"path": "docs"}] }'
    workspace = user.write("spaces/all.code-workspace", listed)
    write("storage/workspace.json", [{"workspace": workspace.as_uri()}])
    session = read_one([state(request(0, "Go"))], "storage/chatSessions/chat.json")
    assert session.folder == str(user.home / "shop")


def test_a_remote_hosts_transcript_finds_its_folder_on_the_client():
    described = editors.application_data() / "Code/User/workspaceStorage/0a1b/workspace.json"
    write(described, [{"folder": "vscode-remote://wsl%2Bubuntu/srv/shop"}])
    place = ".vscode-server/data/User/workspaceStorage/0a1b-1/GitHub.copilot-chat/transcripts"
    session = read_one([event("user.message", content="Go")], f"{place}/{ID}.jsonl")
    assert (session.host, session.id, session.folder) == ("vscode", ID, "/srv/shop")


def test_a_transcript_gives_no_ids_since_a_replay_changes_them():
    (session,) = read_transcript(FORMATS["vscode-transcript"].write())
    assert {exchange.id for exchange in session.exchanges} == {""}


def go(*events):
    start = [event("session.start", sessionId=ID), event("user.message", content="Go")]
    return read_one([*start, *events, event("assistant.message", content="Done.")])


def call(tool, outcome, **arguments):
    return [
        event("tool.execution_start", toolCallId="1", toolName=tool, arguments=arguments),
        event("tool.execution_complete", toolCallId="1", **outcome),
    ]


@pytest.mark.parametrize(
    "events",
    [
        [event("user.message", content=NOISE, source="skill-pdf")],
        [event("user.message", content=NOISE, isAutopilotContinuation=True)],
        [event("user.message", content=NOISE) | {"agentId": "child"}],
        [event("user.message", content="@agent Try Again")],
        [event("assistant.message", content=NOISE, parentToolCallId="1")],
        [event("hook.end", output={"additionalContext": NOISE})],
        [
            event("tool.execution_start", toolCallId="1", toolName="search_subagent"),
            event("assistant.message", content=NOISE),
            event("tool.execution_complete", toolCallId="1", success=True),
        ],
    ],
)
def test_events_that_nobody_typed_or_saw_are_dropped(events):
    assert said(go(*events)) == [("Go", "Done.")]


REJECTED = {"message": "The user rejected this tool call. User feedback: Use Redis"}
TRANSFORMED = f"<current_datetime>{NOISE}</current_datetime>\n\nUse Redis"


@pytest.mark.parametrize(
    "events",
    [
        [event("user.message", content="", transformedContent=TRANSFORMED)],
        call("ask_user", {"success": True, "result": {"content": "User selected: Use Redis"}}),
        call("bash", {"success": False, "error": REJECTED}),
        [
            event("permission.completed", result={"feedback": "Use Redis"}),
            *call("bash", {"success": False, "error": REJECTED}),
        ],
    ],
)
def test_all_that_was_typed_in_the_cli_is_kept_once(events):
    assert said(go(*events)) == [("Go", ""), ("Use Redis", "Done.")]


def test_the_clis_plans_and_summaries_are_noted():
    approved = {"success": True, "result": {"content": "Plan approved! Exited plan mode."}}
    compaction = event("session.compaction_complete", summaryContent="So far")
    session = go(compaction, *call("exit_plan_mode", approved, summary="# Plan"))
    notes = [exchange.notes for exchange in session.exchanges]
    assert notes == [(("summary", "So far"),), (("plan", "# Plan"),)]


def test_an_autopilots_summary_is_its_closing_answer_once():
    done = {"name": "task_complete", "arguments": json.dumps({"summary": "All done."})}
    events = [
        event("user.message", content="Go"),
        event("assistant.message", content="", toolRequests=[done]),
    ]
    (exchange,) = read_one([*events, event("session.task_complete", summary="All done.")]).exchanges
    assert (exchange.narration, exchange.closing) == ((), "All done.")


def test_a_cli_chat_belongs_to_the_first_repository_that_it_entered():
    def moved(name):
        place = {"cwd": f"/{name}", "gitRoot": f"/{name}", "repository": f"acme/{name}"}
        return event("session.context_changed", **place, branch=name)

    start = event("session.start", context={"cwd": "/home"})
    session = read_one([start, moved("shop"), moved("docs"), event("user.message", content="Go")])
    assert (session.folder, session.remote) == ("/shop", "github.com/acme/shop")
    assert session.exchanges[0].branch == "docs"


@pytest.mark.parametrize(
    ("described", "title"),
    [
        ("name: 2026\nuser_named: true", "2026"),
        ("name: |-\n  Question 0: Đ при...", ""),
        ("name: [broken", ""),
    ],
)
def test_a_cli_chats_title_is_its_name_unless_that_is_its_prompt(user, described, title):
    path = FORMATS["copilot-cli"].write()
    user.write(path.with_name("workspace.yaml"), described)
    assert next(read_transcript(path)).title == title


def test_a_log_with_a_damaged_start_gives_what_is_left_and_says_so():
    path = FORMATS["vscode-log"].write()
    path.write_bytes(path.read_bytes().replace(b'"v":{', b'"v":{{', 1))
    sessions = read_transcript(path)
    assert next(sessions).id == ID
    with pytest.raises(UserError, match="damaged"):
        next(sessions)
