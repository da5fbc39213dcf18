"""VS Code's chats and transcripts, and the Copilot CLI's events."""

import json

import pytest

from pipeline.archive import store
from pipeline.archive.merge import merge
from pipeline.base.errors import UserError
from pipeline.hosts import editors, read_transcript
from pipeline.ingest.convert import Converter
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


def used(tool, **arguments):
    return {"name": tool, "arguments": json.dumps(arguments), "id": f"{tool}__vscode-1"}


def with_calls(*calls, **results):
    results = {
        f"{tool}__vscode-1": {"content": [{"value": text}]} for tool, text in results.items()
    }
    return {"metadata": {"toolCallRounds": [{"toolCalls": calls}], "toolCallResults": results}}


@pytest.mark.parametrize("described", ["workspace.json:workspace", "meta.json:configuration"])
@pytest.mark.parametrize(
    ("read", "edited", "root"),
    [
        (["shop/a", "spaces/docs/a", "spaces/docs/b"], [], "spaces/docs"),
        (["shop/a", "shop/b"], ["spaces/docs/a"], "spaces/docs"),
        (["shop/api/a"], [], "shop/api"),
        (["shopping/a"], [], None),
    ],
)
def test_a_chat_among_several_roots_is_in_the_one_it_worked_in(user, described, read, edited, root):
    folders = '[{"path": "../shop",}, {"path": "docs"}, {"path": "../shop/api"}]'
    workspace = user.write(
        "spaces/all.code-workspace", f'{{ // "path": "no"\n "folders": {folders}}}'
    )
    name, key = described.split(":")
    write(f"storage/{name}", [{key: workspace.as_uri()}])
    calls = [used("read_file", filePath=str(user.home / path)) for path in read]
    calls += [used("create_file", filePath=str(user.home / path)) for path in edited]
    chat = [state(request(0, "Go", result=with_calls(*calls)))]
    transcript = [event("user.message", content="Go")]
    transcript += [event("assistant.message", content="", toolRequests=calls)]
    assert {
        read_one(chat, "storage/chatSessions/chat.json").folder,
        read_one(transcript, "storage/GitHub.copilot-chat/transcripts/chat.jsonl").folder,
    } == {str(user.home / root) if root else ""}


def chat_among_roots(user, *requests):
    roots = [user.repository(name) for name in ("shop", "docs")]
    listed = json.dumps({"folders": [{"path": str(root)} for root in roots]})
    write(
        "storage/workspace.json", [{"workspace": user.write("a.code-workspace", listed).as_uri()}]
    )
    return write("storage/chatSessions/chat.json", [state(*requests)])


def test_a_chat_that_worked_in_no_root_is_in_the_hooks_or_else_the_first(user):
    chat = chat_among_roots(user, request(0, "Go"))
    assert next(Converter(dry_run=True).convert(chat)).wing == "shop"
    assert next(Converter(str(user.home / "docs")).convert(chat)).wing == "docs"
    assert next(Converter().convert(chat)).wing == "docs"


@pytest.mark.parametrize(("settings", "wing"), [("", "docs"), ("isolated: true", "shop")])
def test_a_chat_follows_its_first_edit_unless_it_would_leave_isolation(user, settings, wing):
    def edit_in(root):
        return with_calls(used("create_file", filePath=str(user.home / root / "a")))

    asked = request(0, "Go", prose("Where?"))
    chat = chat_among_roots(user, asked)
    user.write("shop/.palace-keeper.yaml", settings)
    assert next(Converter().convert(chat)).wing == "shop"
    write(chat, [state(asked, request(1, "There", result=edit_in("docs")))])
    assert next(Converter().convert(chat)).wing == wing


def test_an_exchange_that_read_in_an_excluded_root_is_left_out(user):
    def worked(tool, path):
        return with_calls(used(tool, filePath=str(user.home / path)))

    chat = chat_among_roots(
        user,
        request(0, "Look", result=worked("read_file", "shop/a")),
        request(1, "Write", result=worked("create_file", "docs/a")),
    )
    user.write("shop/.palace-keeper.yaml", "exclude: true\n")
    (converted,) = Converter().convert(chat)
    assert (converted.wing, said(store.load(converted.key))) == ("docs", [("Write", "")])


def test_an_export_names_its_roots_itself():
    result = with_calls(used("read_file", filePath="C:\\Docs\\guide.md"))
    result["metadata"]["cacheKey"] = "file:///c%3A/shop,file:///c%3A/docs"
    assert read_one([state(request(0, "Go", result=result))]).folder == "c:/docs"


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        (
            "Follow instructions in [plan.prompt.md](file:///a%20b/plan.prompt.md).\nSplit it",
            "Split it",
        ),
        ("Follow instructions in [plan.prompt.md](vscode-userdata:/c%3A/plan.prompt.md).", "/plan"),
        (
            "Follow instructions in #prompt:plan.prompt.md with these arguments: Split it",
            "Split it",
        ),
        ("Go\n<reminder>Be brief</reminder>\n<userRequest>\nGo\n</userRequest>", "Go"),
        ('Go\n<attachments>\n<attachment id="a">x</attachment>\n</attachments>', "Go"),
        ("Follow instructions in [the guide](https://example.com/guide) and then stop", None),
        ("Why is this wrong? <userRequest>1</userRequest>", None),
        ("/compacted files are what?", None),
    ],
)
def test_what_the_editor_puts_around_a_prompt_is_taken_off(stored, typed):
    for records in ([state(request(0, stored))], [event("user.message", content=stored)]):
        assert said(read_one(records)) == [(typed or stored, "")]


def test_compacting_is_no_prompt_but_what_the_person_adds_to_it_is():
    report = prose("Compacted conversation.")
    result = {"metadata": {"summary": {"text": "So far"}}}
    first = request(0, "Go", prose("Done."))
    (exchange,) = read_one([state(first, request(1, "/compact", report, result=result))]).exchanges
    assert (exchange.answer, exchange.marks) == ("Done.", ("compacted",))
    assert exchange.notes == (("summary", "So far"),)
    guided = read_one([state(first, request(1, "/compact keep the names", report))])
    assert said(guided) == [("Go", "Done."), ("/compact keep the names", "")]


COMMIT = 'git commit -m "Add tax"'


@pytest.mark.parametrize(
    ("answer", "exit_code", "output", "is_made"),
    [
        ({"type": 4}, 0, "", True),
        ({"type": 4}, 1, "[main 1a2b3c4] Add tax\nerror: failed to push", True),
        (True, None, "[main 1a2b3c4] Add tax", True),
        ({"type": 4}, 1, "Add tax: the subject needs a scope", False),
        ({"type": 4}, None, "", False),
        ({"type": 5}, None, "", False),
        (False, 0, "", False),
    ],
)
def test_a_commit_is_noted_if_the_chat_shows_that_it_was_made(answer, exit_code, output, is_made):
    details = {"commandLine": {"original": COMMIT}, "terminalCommandState": {"exitCode": exit_code}}
    part = {"kind": "toolInvocationSerialized", "toolCallId": "run_in_terminal"}
    part |= {"isConfirmed": answer, "toolSpecificData": details}
    result = with_calls(used("run_in_terminal", command=COMMIT), run_in_terminal=output)
    log = [{"kind": 0, "v": state(request(0, "Go", part, result=result))}]
    assert read_one(log).exchanges[0].notes == (("commit", "Add tax"),) * is_made


def test_a_command_that_the_person_changed_is_noted_as_it_ran():
    line = {"original": COMMIT, "userEdited": 'git commit -m "Add VAT"'}
    details = {"commandLine": line, "terminalCommandState": {"exitCode": 0}}
    part = {"kind": "toolInvocationSerialized", "toolSpecificData": details}
    assert read_one([state(request(0, "Go", part))]).exchanges[0].notes == (("commit", "Add VAT"),)


def test_of_one_calls_edits_only_those_that_were_applied_are_noted():
    files = [{"filePath": "C:\\shop\\orders.py"}, {"filePath": "C:\\shop\\tax.py"}]
    tool = "multi_replace_string_in_file"
    result = with_calls(used(tool, replacements=files), **{tool: "Files were successfully edited"})
    session = read_one(
        [state(request(0, "Go", {"kind": "textEditGroup", "uri": FILE}, result=result))]
    )
    assert session.exchanges[0].files == ("c:/shop/orders.py",)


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
        [event("user.message", content=NOISE, source="command-7")],
        [event("user.message", content=f"<system_reminder>{NOISE}</system_reminder>")],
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


def subagent(call_id, prompt):
    arguments = {"prompt": prompt}
    return event(
        "tool.execution_start", toolCallId=call_id, toolName="runSubagent", arguments=arguments
    )


def test_subagents_that_run_side_by_side_are_left_out():
    prompts = {"1": NOISE, "2": f"{NOISE} too"}
    session = go(
        *(subagent(*each) for each in prompts.items()),
        *(event("user.message", content=prompts[each]) for each in "21"),
        event("tool.execution_complete", toolCallId="1", success=True),
        event("assistant.message", content=NOISE),
        event("tool.execution_complete", toolCallId="2", success=True),
    )
    assert said(session) == [("Go", "Done.")]


def test_a_subagent_that_never_ended_takes_no_prompt_of_the_person():
    prompts = (event("user.message", content=each) for each in ("Look", "Look again"))
    assert said(go(subagent("1", "Look"), *prompts)) == [("Go", ""), ("Look again", "Done.")]


@pytest.mark.parametrize(
    ("outcome", "is_made"),
    [
        ({"shellExecution": {"exitCode": 0}}, True),
        ({"shellExecution": {"exitCode": 1}}, False),
        ({"result": {"content": "lint failed\n<exited with exit code 1>"}}, False),
        ({"result": {"content": "<shellId: 0 completed with exit code 128>"}}, False),
        ({"result": {"content": "[main 1a2b3c4] Add tax\n<exited with exit code 1>"}}, True),
    ],
)
def test_the_cli_calls_every_command_a_success_so_its_status_decides(outcome, is_made):
    (exchange,) = go(*call("bash", {"success": True, **outcome}, command=COMMIT)).exchanges
    assert exchange.notes == (("commit", "Add tax"),) * is_made


def test_a_commit_that_has_no_result_is_not_noted():
    assert go(call("bash", {}, command=COMMIT)[0]).exchanges[0].notes == ()


def done(session):
    return [action[:5] for exchange in session.exchanges for action in exchange.activity]


def test_a_transcript_cannot_tell_how_a_command_or_an_edit_went():
    events = [event("session.start", vscodeVersion="1"), event("user.message", content="Go")]
    events += call("run_in_terminal", {"success": True}, command=COMMIT)
    events += call("replace_string_in_file", {"success": True}, filePath="/shop/tax.py")
    events += call("create_file", {"success": False}, filePath="/shop/orders.py")
    events += call("send_to_terminal", {"success": True}, command="a password")
    place = "storage/GitHub.copilot-chat/transcripts/chat.jsonl"
    session = read_one(events, place)
    assert (session.exchanges[0].files, session.exchanges[0].notes) == (("/shop/tax.py",), ())
    assert [action[:3] for action in done(session)] == [
        ("command", COMMIT, "unknown"),
        ("commit", "Add tax", "unknown"),
        ("edit", "/shop/tax.py", "unknown"),
    ]
    write("storage/chatSessions/chat.json", [state()])
    assert read_one(events, place).exchanges[0].files == ()


MISSING = "make: a: No such file or directory"


def printed(text, **fields):
    return {"success": True, "result": {"content": text}, **fields}


@pytest.mark.parametrize(
    ("outcome", "later", "expected"),
    [
        (printed("a\n<shellId: 1 completed with exit code 0>"), [], ("ok", 0, "")),
        (printed(MISSING, shellExecution={"exitCode": 2}), [], ("failed", 2, MISSING)),
        (printed("It went wrong.\n<exited with exit code 3>"), [], ("failed", 3, "It went wrong.")),
        (printed("<command started in background with shellId: 3>"), [], ("unknown", 0, "")),
        (
            printed("<command with shellId: 3 is still running after 30 seconds.>"),
            [
                event(
                    "tool.execution_complete",
                    toolCallId="2",
                    **printed(f"{MISSING}\n<shellId: 3 completed with exit code 2>"),
                )
            ],
            ("failed", 2, MISSING),
        ),
        ({"success": False, "error": {"message": "No", "code": "denied"}}, [], ("refused", 0, "")),
        (
            None,
            [event("permission.completed", toolCallId="1", result={"kind": "cancelled"})],
            ("refused", 0, ""),
        ),
    ],
)
def test_the_outcome_of_a_command_in_the_cli(outcome, later, expected):
    events = call("bash", outcome or {}, command="make a")[: 2 if outcome else 1]
    assert done(go(*events, *later)) == [("command", "make a", *expected)]


@pytest.mark.parametrize(
    ("shown", "result", "expected"),
    [
        ({"terminalCommandState": {"exitCode": 2}}, MISSING, ("failed", 2, MISSING)),
        ({}, f"{MISSING}\nCommand exited with code 2", ("failed", 2, MISSING)),
        ({}, "a line\n" * 900 + f"{MISSING}\nCommand exited with code 2", ("failed", 2, MISSING)),
        ({"terminalCommandState": {"exitCode": 0}}, "a", ("ok", 0, "")),
        ({}, "a", ("unknown", 0, "")),
        ({}, "The user chose to skip the tool call, and to go on", ("refused", 0, "")),
    ],
    ids=["status", "text", "long", "passed", "no status", "skipped"],
)
def test_the_outcome_of_a_command_in_vs_code(shown, result, expected):
    part = {"kind": "toolInvocationSerialized", "toolCallId": "other", "toolId": "run_in_terminal"}
    part["toolSpecificData"] = {"commandLine": {"original": "make a"}, **shown}
    calls = with_calls(used("run_in_terminal", command="make a"), run_in_terminal=result)
    log = [{"kind": 0, "v": state(request(0, "Go", part, result=calls))}]
    assert done(read_one(log)) == [("command", "make a", *expected)]


@pytest.mark.parametrize("first", [0, 1])
def test_a_command_that_the_transcript_leaves_out_doubles_no_prompt(first):
    typed = {"Go": "Go", "@agent /explain the tax": "the tax", "/tests": ""}
    chat = state(*(request(n, each, prose(f"Answer {n}")) for n, each in enumerate(typed)))
    events = [event("session.start", vscodeVersion="1")]
    for n, logged in enumerate(typed.values()):
        events += [event("user.message", content=logged)]
        events += [event("assistant.message", content=f"Answer {n}")]
    copies = [read_one([chat]), read_one(events)]
    merged = merge(copies[first], copies[1 - first])
    assert said(merged) == [(each, f"Answer {n}") for n, each in enumerate(typed)]


def test_a_title_that_is_the_editors_sentence_is_none():
    title = "Follow instructions in [plan.prompt.md](file:///sh"
    assert read_one([state(request(0, "Go"), customTitle=title)]).title == ""


def test_the_persons_own_command_is_kept_without_its_output():
    typed = event("tool.user_requested", toolCallId="1", arguments={"command": "ls"})
    ended = event("tool.execution_complete", toolCallId="1", result={"content": NOISE})
    assert said(go(typed, ended)) == [("Go", ""), ("!ls", "Done.")]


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
