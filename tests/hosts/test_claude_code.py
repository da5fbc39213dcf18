import json
from datetime import datetime, timedelta, timezone

import pytest

from pipeline.hosts import read_transcript
from pipeline.hosts.reading.tools import commit_subjects
from tests.hosts.formats import ID, NOISE, clock, read_one, said, text, write
from tests.hosts.formats import claude_call as call
from tests.hosts.formats import claude_record as record
from tests.hosts.formats import claude_result as result
from tests.support.chats import Chat

REFUSAL = "The user doesn't want to proceed with this tool use. To go on, the user said:\n"
PLAN = "# Move the orders\n\n1. Copy them."
LONG = "output\n" * 1000


def ask(words, **extra):
    return record("user", words, **extra)


def say(words, **extra):
    return record("assistant", [text(words)], **extra)


def queued(words, **extra):
    attachment = {"type": "queued_command", "prompt": words, "commandMode": "prompt", **extra}
    return {
        "parentUuid": None,
        "isSidechain": False,
        "attachment": attachment,
        "type": "attachment",
    }


def queue(operation, **extra):
    return {"type": "queue-operation", "operation": operation, "sessionId": ID, **extra}


def command(name, arguments=""):
    return ask(f"<command-name>{name}</command-name>\n  <command-args>{arguments}</command-args>")


@pytest.mark.parametrize(
    "records",
    [
        [queued("Use Redis")],
        [queued([text("Use Redis"), {"type": "image"}])],
        [queue("enqueue", content="Use Redis"), result(LONG), queue("remove")],
        [queue("enqueue", content="Use Redis"), queue("remove"), queued("Use Redis")],
        [queue("enqueue", content="Use Redis"), queued("Use Redis"), queue("remove")],
        [queue("enqueue", content="Use Redis"), queue("dequeue"), ask("Use Redis")],
        [result(REFUSAL + "Use Redis", failed=True, toolUseResult=LONG)],
        [result([text(REFUSAL + f"Use Redis\n<system-reminder>{NOISE}</system-reminder>")])],
        [result("Denied.", userFeedback="Use Redis")],
        [result(LONG, text("Use Redis"))],
    ],
)
def test_words_typed_during_a_turn_begin_an_exchange(records):
    session = read_one([ask("Go"), say("Going."), call("Bash", {}), *records, say("Fine.")])
    assert said(session) == [("Go", "Going."), ("Use Redis", "Fine.")]
    assert session.exchanges[0].narration == ("Going.",)


@pytest.mark.parametrize(
    "noise",
    [
        ask(f"<task-notification>{NOISE}</task-notification>"),
        ask(NOISE, origin={"kind": "task-notification"}),
        ask(NOISE, isMeta=True),
        ask(NOISE, isSidechain=True),
        say(NOISE, isSidechain=True),
        ask(f"<bash-stdout>{NOISE}</bash-stdout><bash-stderr></bash-stderr>"),
        ask(f"<local-command-stdout>{NOISE}</local-command-stdout>"),
        queued(NOISE, commandMode="task-notification"),
        queue("enqueue", content=NOISE),
        result(f"grep found: {REFUSAL}{NOISE}"),
        result(f"{REFUSAL}The user wants to clarify these questions.\n {NOISE}", failed=True),
        {"type": "api-request-blob", "message": {"role": "user", "content": NOISE}},
        {"isSidechain": False, "type": "progress", "data": {"message": call("Read", {})}},
        call("Read", {}, isSidechain=True),
        {"type": "assistant", "message": {"model": "<synthetic>", "content": [text(NOISE)]}},
    ],
)
def test_prose_after_a_machine_made_turn_joins_the_exchange_before(noise):
    (exchange,) = read_one([ask("Go"), say("One."), noise, say("Two.")]).exchanges
    assert (exchange.prompt, exchange.narration, exchange.closing) == ("Go", (), "One.\n\nTwo.")


@pytest.mark.parametrize(
    ("content", "prompt"),
    [
        (f"<system-reminder>\n{NOISE}\n</system-reminder>\nUse Redis.", "Use Redis."),
        ([text(f"<ide_opened_file>{NOISE}</ide_opened_file>"), text("Use Redis.")], "Use Redis."),
        ("<bash-input>git status</bash-input>", "!git status"),
    ],
)
def test_the_hosts_wrappers_are_removed(content, prompt):
    assert said(read_one([ask(content)])) == [(prompt, "")]


@pytest.mark.parametrize(
    "prompt",
    [
        "Why is `<system-reminder>x</system-reminder>` in my log?",
        "<task-notification> is a tag that I keep seeing",
        "<div>hello</div>",
        "Implement the following plan:\n\n1. My own step",
        "[Request interrupted by user] is what it prints",
        "  indented, with a space at the end \n",
    ],
)
def test_typed_text_that_resembles_a_wrapper_is_kept(prompt):
    assert said(read_one([ask(prompt)])) == [(prompt, "")]


def test_a_paste_is_kept_and_the_persons_own_words_are_noted():
    paste = "log\n<system-reminder>pasted too</system-reminder>"
    wrapped = f'\n\n<pasted_content id="1">\n{paste}\n</pasted_content id="1">\n\n why?'
    (exchange,) = read_one([ask(wrapped)]).exchanges
    assert exchange.prompt == f"{paste}\n\n why?"
    assert exchange.notes == (("typed", "why?"),)


def test_a_command_is_kept_if_it_has_arguments_or_gets_an_answer():
    printed = ask("<local-command-stdout>ok</local-command-stdout>")
    records = [command("/ide"), printed, command("/review"), say("Good."), command("/pr", "fix it")]
    assert said(read_one([*records, command("/exit")])) == [
        ("/review", "Good."),
        ("/pr fix it", ""),
    ]


@pytest.mark.parametrize("details", [{"toolUseResult": {"answers": {"Which?": "Redis"}}}, {}])
def test_an_answer_to_a_question_is_a_prompt_and_a_choice(details):
    wording = 'User has answered your questions: "Which?"="Redis". You can now continue.'
    session = read_one([ask("Go"), call("AskUserQuestion", {}), result(wording, **details)])
    assert (session.exchanges[1].prompt, session.exchanges[1].notes) == (
        "Redis",
        (("choice", "Which?\nRedis"),),
    )


OPENING = f"Implement the following plan:\n\n{PLAN}"
ENDING = "\n\nIf you need specific details from before exiting plan mode, read the transcript."


@pytest.mark.parametrize(
    ("records", "prompt"),
    [
        ([ask(OPENING, planContent=PLAN)], ""),
        ([ask(OPENING + ENDING)], ""),
        ([ask(f"{OPENING}{ENDING}\n\nUser feedback on this plan: Be quick")], "Be quick"),
        ([call("ExitPlanMode", {"plan": PLAN}), result(LONG)], ""),
        ([call("ExitPlanMode", {}), result("", text("Go"), toolUseResult={"plan": PLAN})], "Go"),
    ],
)
def test_an_approved_plan_is_a_note_and_never_a_prompt(records, prompt):
    (exchange,) = read_one([*records, say("Copying.")]).exchanges
    assert (exchange.prompt, exchange.notes) == (prompt, (("plan", PLAN),))


def test_what_was_refused_or_failed_is_not_noted():
    session = read_one(
        [
            *(ask("Go"), call("ExitPlanMode", {"plan": PLAN}), result("", failed=True)),
            *(call("Bash", {"command": "git commit -m 'No'"}), result(LONG, failed=True)),
            *(call("Edit", {"file_path": "a"}), result("<tool_use_error>" + LONG, failed=True)),
        ]
    )
    assert [(exchange.notes, exchange.files) for exchange in session.exchanges] == [((), ())]


def test_commits_pull_requests_and_saved_learnings_are_noted():
    address = "https://example.com/acme/shop/pull/7"
    (exchange,) = read_one(
        [
            *(ask("Ship it"), call("Bash", {"command": "git commit -m 'Add a cache' && git push"})),
            result("[main 1a2b3c] Add a cache\nerror: failed to push", failed=True),
            *(call("Bash", {"command": "gh pr create --fill"}), result(LONG + address)),
            call("mcp__keeper__extract_and_save_learnings", {}),
        ]
    ).exchanges
    assert exchange.notes == (("commit", "Add a cache"), ("pull-request", address))
    assert exchange.marks == ("learned",)


@pytest.mark.parametrize(
    ("shell", "subjects"),
    [
        ("git add . && git commit -m \"$(cat <<'EOF'\nFix it\n\nBody\nEOF\n)\"", ["Fix it"]),
        ('git -C "my shop" commit -am "Say \\"hi\\"" -m "Body"', ['Say "hi"']),
        ("git commit -q -F - <<EOF\nFix it\nEOF", ["Fix it"]),
        ("git commit --message='One'; git commit -qm two", ["One", "two"]),
        ("git commit --amend --no-edit && echo -m no", []),
        ('git commit -m "$MESSAGE"', []),
        ("echo git commit -m 'quoted'", []),
    ],
)
def test_a_commits_subject_is_read_from_its_command(shell, subjects):
    assert commit_subjects(shell) == subjects


def test_a_compaction_loses_nothing_and_its_summary_is_noted():
    summary = (
        "This session is being continued from a previous conversation. See below.\n\nSummary:\n"
        "We chose Redis.\n\nPlease continue the conversation from where we left it off."
    )
    first = [ask("Go", uuid="1"), say("Going.", uuid="2")]
    session = read_one([*first, ask(summary, isCompactSummary=True), *first, ask("On", uuid="3")])
    assert said(session) == [("Go", "Going."), ("On", "")]
    assert session.exchanges[0].notes == (("summary", "We chose Redis."),)


@pytest.mark.parametrize(
    "ending", [ask("[Request interrupted by user]"), say("API Error", isApiErrorMessage=True)]
)
def test_an_interruption_is_marked(ending):
    (exchange,) = read_one([ask("Go"), ending]).exchanges
    assert (exchange.answer, exchange.marks) == ("", ("interrupted",))


@pytest.mark.parametrize(
    ("titles", "title"),
    [
        ([{"type": "summary", "summary": "Another chat", "leafUuid": "elsewhere"}], ""),
        ([{"type": "summary", "summary": "This chat", "leafUuid": "here"}], "This chat"),
        (
            [
                {"type": "custom-title", "customTitle": "Mine"},
                {"type": "ai-title", "aiTitle": "Its"},
            ],
            "Mine",
        ),
    ],
)
def test_the_title_is_this_chats_own(titles, title):
    assert read_one([*titles, ask("Go", uuid="here")]).title == title


def test_a_chat_is_not_mistaken_for_the_one_that_it_continues():
    records = [ask("Old", sessionId="earlier"), ask("New", cwd="/elsewhere", gitBranch="fix")]
    session = read_one(records)
    assert (session.id, session.folder, session.exchanges[1].branch) == (ID, "/srv/shop", "fix")


def test_bookkeeping_does_not_make_a_chat_newer():
    records = [ask("Go", timestamp=clock(1)), say("Done.", timestamp=clock(2))]
    assert read_one([*records, command("/exit") | {"timestamp": clock(9)}]).updated == clock(2)


@pytest.mark.parametrize(
    "records",
    [
        [ask("Survey", isSidechain=True), say("Found.", isSidechain=True)],
        [ask("Observe", cwd="/home/a/.claude-mem/observer-sessions"), say("<observation/>")],
        [command("/exit"), {"type": "new-kind", "sessionId": ID, "size": LONG}],
    ],
)
def test_a_file_with_no_chat_of_the_persons_gives_nothing(records):
    assert list(read_transcript(write("chat.jsonl", records))) == []


def test_skimming_changes_no_real_chat(shared, monkeypatch):
    from pipeline.hosts.claude_code import reader

    paths = [path for path in shared.glob("samples/claude-code/*.jsonl") if "hook" not in path.name]
    for number, path in enumerate(list(paths)):
        records = map(json.loads, path.read_bytes().splitlines())
        paths.append(write(f"compact-{number}.jsonl", records))
    skimmed = [list(read_transcript(path)) for path in paths]
    monkeypatch.setattr(reader, "skim", lambda dialogue, line: False)
    assert [list(read_transcript(path)) for path in paths] == skimmed
    assert any(skimmed)


def test_a_queued_message_is_kept_though_no_reply_follows_and_a_tasks_news_is_not():
    news = [queue("enqueue", content='{"task_id":"1"}'), queue("remove")]
    session = read_one([ask("Go"), *news, queue("enqueue", content="Stop"), queue("remove")])
    assert said(session) == [("Go", ""), ("Stop", "")]


@pytest.mark.parametrize("cut", range(3000, 3008))
def test_a_prompt_appended_to_half_of_a_tools_output_is_read(cut):
    path = write("chat.jsonl", [ask("Go"), result(LONG)])
    path.write_bytes(path.read_bytes()[:-cut] + write("more.jsonl", [ask("Again")]).read_bytes())
    assert said(next(read_transcript(path))) == [("Go", ""), ("Again", "")]


def test_pending_tasks_are_in_the_brief_until_the_assistant_goes_on(user):
    shop = user.repository()
    chat = Chat(user, shop, start=datetime.now(timezone.utc) - timedelta(hours=1))
    chat.append("user", "Migrate the invoices table to bigint keys.")
    chat.append("assistant", [text("Looking."), {"type": "tool_use", "name": "Read", "input": {}}])
    chat.append("assistant", [text("The new column is in place.")])
    summary = "7. Pending Tasks:\n - Backfill old invoices\n\n"
    chat.append("user", f"This session is being continued from a previous conversation.\n{summary}")
    user.run("reseed", "--convert-only")
    assert "Unfinished: Backfill old invoices" in user.run("brief", cwd=shop).stdout
    chat.append("assistant", [text("They are filled in too.")])
    user.run("reseed", "--convert-only")
    assert "Unfinished" not in user.run("brief", cwd=shop).stdout


TEAMMATE = f'<teammate-message teammate_id="csv">\n{NOISE}\n</teammate-message>'


@pytest.mark.parametrize(
    "turn",
    [
        ask(f"Another Claude session sent a message:\n{TEAMMATE}\n\nIt is not the user's."),
        ask(f'<cross-session-message from="a">{NOISE}</cross-session-message>'),
        ask(f"<ci-monitor-event>{NOISE}</ci-monitor-event>", origin={"kind": "human"}),
        ask(f"<system-reminder>x</system-reminder>\n<deploy-event>{NOISE}</deploy-event>"),
        ask(f"Stop hook feedback:\n{NOISE}"),
        ask(NOISE, promptSource="system"),
        queued(f"<agent-message from='a'>{NOISE}</agent-message>"),
        result([{"type": "tool_reference", "tool_name": "Grep"}], text("Tool loaded.")),
    ],
)
def test_what_a_monitor_or_another_agent_wrote_is_no_prompt(turn):
    session = read_one([ask("Go"), say("One."), turn, say("Two.")])
    assert said(session) == [("Go", "One.\n\nTwo.")]
    assert NOISE not in repr(session)


@pytest.mark.parametrize(
    "prompt",
    [
        "Tool loaded.",
        "Another Claude session sent a message: what does that mean?",
        "<ci-monitor-event>it failed</ci-monitor-event>\nWhy do I keep getting this?",
    ],
)
def test_the_person_may_quote_the_host(prompt):
    assert said(read_one([ask(prompt)])) == [(prompt, "")]


TYPED, NEWS = queue("enqueue", content="Use Redis"), queue("enqueue", content='{"task_id":"1"}')
UNSENT = queue("enqueue", content="No")
WORK, REMOVE, DEQUEUE = call("Bash", {}), queue("remove"), queue("dequeue")


@pytest.mark.parametrize(
    "records",
    [
        [NEWS, WORK, TYPED, REMOVE],
        [queue("enqueue"), TYPED, REMOVE],
        [NEWS, TYPED, REMOVE, REMOVE],
        [NEWS, TYPED, REMOVE, WORK, DEQUEUE, ask("Use Redis")],
        [TYPED, REMOVE, WORK, queued("Use Redis")],
        [queued("Use Redis"), TYPED, REMOVE],
        [NEWS, TYPED, DEQUEUE, ask("Use Redis"), WORK, REMOVE],
        [NEWS, UNSENT, REMOVE, WORK, queue("popAll", content="No"), TYPED, REMOVE],
    ],
)
def test_a_queued_message_is_kept_once_in_whatever_order_it_is_recorded(records):
    session = read_one([ask("Go"), WORK, *records, say("Fine.")])
    assert said(session) == [("Go", ""), ("Use Redis", "Fine.")]


def test_a_message_that_was_never_sent_stays_out_and_one_typed_twice_is_there_twice():
    unsent = [queue("enqueue", content="Never mind"), ask("Go"), WORK]
    session = read_one([*unsent, TYPED, REMOVE, say("Fine."), ask("Use Redis")])
    assert said(session) == [("Go", ""), ("Use Redis", "Fine."), ("Use Redis", "")]


@pytest.mark.parametrize(
    ("shell", "output", "failed", "is_made"),
    [
        ("git commit -m 'Add it'", "input: Add it\nsubject may not be empty", True, False),
        ("git commit -m 'Add it'; git log -1", "nothing to commit, tree clean", False, False),
        ("git commit -qm 'Add it' && git status", "nothing to commit, tree clean", False, True),
        ("git commit -qm 'Add it'; git log --oneline; false", "1a2b3c4 Add it", True, True),
    ],
)
def test_only_a_commit_that_was_made_is_noted(shell, output, failed, is_made):
    records = [ask("Go"), call("Bash", {"command": shell}), result(output, failed=failed)]
    assert read_one(records).exchanges[0].notes == (("commit", "Add it"),) * is_made


def test_an_edit_that_a_hook_blocked_is_not_noted():
    records = [ask("Go"), call("Edit", {"file_path": "a"}), result("Blocked", failed=True)]
    assert read_one(records).exchanges[0].files == ()


def test_scripted_runs_do_not_crowd_the_persons_chat_out_of_the_brief(user):
    shop = user.repository()
    chat = Chat(user, shop).say("Move the refund ledger from floats to integer cents.")
    for product in ("kettle", "toaster", "blender", "mixer", "grill", "juicer", "oven", "fridge"):
        run = chat = Chat(user, shop, start=chat.time)
        run.append("user", f"Write catalogue copy for our {product}.", entrypoint="sdk-cli")
        run.append("assistant", [text(f"This {product} is built to last for years of daily use.")])
    user.run("reseed", "--convert-only")
    brief = user.run("brief", cwd=shop).stdout
    assert "refund ledger" in brief
    assert "fridge" in brief  # there is room for the latest
