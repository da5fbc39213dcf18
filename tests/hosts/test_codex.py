import json
import random

import pytest

from pipeline import tasks
from pipeline.archive import store
from pipeline.base.errors import UserError
from pipeline.hosts import read_transcript
from pipeline.ingest.job import Job
from tests.hosts.formats import (
    FORMATS,
    ID,
    NOISE,
    TURNS,
    clock,
    codex_paginated_event,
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


def reply(words):
    return line("event_msg", clock(0), **shown("assistant", words))


def sent(role, words):
    return line("response_item", clock(0), **message(role, words))


def tool(name, given, output, *events, call_id="call"):
    return [
        line("response_item", type="custom_tool_call", name=name, call_id=call_id, input=given),
        *(line("event_msg", **event) for event in events),
        line("response_item", type="custom_tool_call_output", call_id=call_id, output=output),
    ]


@pytest.mark.parametrize(
    ("prompt", "typed"),
    [
        (f"# Files mentioned by the user:\n\n## a: {NOISE}\n\n## My request:\nGo\n", "Go"),
        (f"\n# Selected text:\n\n## Selection 1\n{NOISE}\n\n## My request for Codex:\nGo", "Go"),
        (f"<in-app-browser-context>{NOISE}</in-app-browser-context>\n## My request:\nGo", "Go"),
        (
            f"# Diff comments:\n\n## Comment 1\nFile: {NOISE}\nComment:\nToo long\n\n"
            "## My request:\nGo",
            "Too long\n\nGo",
        ),
        ("[$deploy](/srv/skills/deploy/SKILL.md) now", "$deploy now"),
        ("Some notes.\n## My request:\nGo", "Some notes.\n## My request:\nGo"),
        ("Implement the plan.", "Implement the plan."),
    ],
)
def test_a_prompt_is_what_the_person_typed(prompt, typed):
    assert said(read_one([ask(prompt)])) == [(typed, "")]


@pytest.mark.parametrize(
    "notice",
    [
        f"<subagent_notification>{NOISE}</subagent_notification>",
        f"<codex_delegation><input>{NOISE}</input></codex_delegation>",
        f"<heartbeat>\n{NOISE}\n</heartbeat>",
    ],
)
def test_what_another_agent_or_a_schedule_wrote_is_no_prompt(notice):
    session = read_one([ask("Go"), reply("One."), ask(notice), reply("Two.")])
    assert said(session) == [("Go", "One.\n\nTwo.")]


def test_a_message_that_is_shown_in_both_forms_is_kept_once():
    def item(role, words):
        return line("event_msg", clock(0), **codex_paginated_event(role, words))

    records = [ask("Go"), item("user", "Go"), item("assistant", "Done."), reply("Done.")]
    assert said(read_one([*records, ask("On"), ask("On")])) == [
        ("Go", "Done."),
        *[("On", "")] * 2,
    ]


def test_markup_for_the_apps_window_is_left_out_unless_it_is_quoted():
    quoted = '```\n::git-push{cwd="a"}\n```'
    answer = f'Done. 【F:a.py†L1】\n{quoted}\n\n::git-commit{{cwd="{NOISE}"}}\n'
    memory = f"<oai-mem-citation>\n{NOISE}\n</oai-mem-citation>"
    assert said(read_one([ask("Go"), reply(answer + memory)])) == [("Go", f"Done.\n{quoted}")]


def test_a_shell_command_is_kept_without_its_output():
    ran = f"<user_shell_command>\n<command>\nmake\n</command>\n<result>{NOISE}</result>"
    records = [sent("user", f"{ran}\n</user_shell_command>"), sent("user", "Go")]
    assert said(read_one(records)) == said(read_one([*records, ask("Go")]))
    assert said(read_one(records)) == [("!make", ""), ("Go", "")]


PLAN = "# Cache the rates\n\nLoad them once."


@pytest.mark.parametrize(
    "button",
    [
        "Implement the plan.",
        f"PLEASE IMPLEMENT THIS PLAN:\n{PLAN}",
        f"A previous agent produced the plan below to accomplish the user's task. Go.\n\n{PLAN}",
    ],
)
def test_an_approved_plan_is_a_note_and_its_button_no_prompt(button):
    proposed = line("event_msg", type="item_completed", item={"type": "Plan", "text": PLAN})
    _, approved = read_one([ask("Plan it"), proposed, ask(button), reply("Done.")]).exchanges
    assert (approved.prompt, approved.answer, approved.notes) == ("", "Done.", (("plan", PLAN),))


PATCH = "*** Begin Patch\n*** Update File: a.py\n*** End Patch"
PATCHING = f"text(await tools.apply_patch({json.dumps(PATCH)}));"
COMMIT = 'git commit -m "Round it"'
COMMITTING = f"const r = await tools.exec_command({{cmd: `{COMMIT}`}}); text(r);"
PATCHED = {"type": "patch_apply_end", "call_id": "exec-1", "changes": {"a.py": {}}}
RAN = {"type": "exec_command_end", "command": ["bash", "-lc", COMMIT], "exit_code": 0}
SHELL = json.dumps({"cmd": COMMIT})
RUNNING = tool("exec_command", SHELL, "Process running with session ID 7\nOutput:\n")
EXITED = "Wall time: 1 seconds\nProcess exited with code {}\nOutput:\n".format


@pytest.mark.parametrize(
    ("records", "done"),
    [
        (tool("exec", PATCHING, "{}", PATCHED | {"success": True}), ["a.py"]),
        (tool("exec", PATCHING, "{}"), ["a.py"]),
        (tool("exec", PATCHING, "{}", PATCHED | {"success": False}), []),
        (tool("exec", PATCHING, "Script failed\nOutput:\n"), []),
        (tool("apply_patch", PATCH, "apply_patch verification failed: no such lines"), []),
        (tool("apply_patch", PATCH, "patch rejected by user"), []),
        (tool("exec", COMMITTING, "[main 1a2b3c4] Round it"), ["Round it"]),
        (tool("exec", COMMITTING, 'Script completed\n{"exit_code": 1, "output": "no"}'), []),
        (tool("exec", COMMITTING, "Script completed", RAN | {"exit_code": 1}), []),
        (tool("exec", "await tools.exec_command(built)", "Script completed", RAN), ["Round it"]),
        (tool("exec", f"text({json.dumps(COMMIT)})", "Script completed"), []),
        (tool("exec_command", SHELL, EXITED(1)), []),
        (tool("exec_command", SHELL, EXITED(0) + "Exit code: 1"), ["Round it"]),
        (tool("shell", SHELL, '{"output": "no", "metadata": {"exit_code": 1}}'), []),
        ([*RUNNING, *tool("write_stdin", '{"session_id": 7}', EXITED(1), call_id="next")], []),
    ],
)
def test_only_the_edits_and_commits_that_were_made_are_noted(records, done):
    (exchange,) = read_one([ask("Go"), *records]).exchanges
    assert [*exchange.files, *(note.text for note in exchange.notes)] == done


def test_the_title_is_the_latest_name_in_the_index():
    path = FORMATS["codex-paginated"].write()
    names = [{"id": ID, "thread_name": "Check a file"}, {"id": "other", "thread_name": NOISE}]
    for name in ("Fix the rounding", "Round per line"):
        write(".codex/session_index.jsonl", [*names, {"id": ID, "thread_name": name}])
        assert next(read_transcript(path)).title == name


def test_messages_without_a_type_are_read():
    records = [sent("user", "Go"), sent("assistant", "Done.")]
    for record in records:
        del record["payload"]["type"]
    assert said(read_one(records)) == [("Go", "Done.")]


def test_prompts_are_read_from_the_other_copy_when_their_event_is_renamed():
    renamed = line("event_msg", type="person_spoke", text="Go")
    records = [sent("user", "Go"), renamed, reply("Done."), sent("assistant", "Done.")]
    assert said(read_one(records)) == [("Go", "Done.")]


@pytest.mark.parametrize("kind", ["response_item", "event_msg", "new_kind"])
def test_a_rollout_whose_messages_are_all_of_a_new_kind_is_reported(kind):
    turns = [line(kind, type="utterance", role=role, parts=["Go"]) for role in ("user", "model")]
    with pytest.raises(UserError, match="upgrade palace-keeper"):
        read_one([line("session_meta", id=ID), *turns])


def test_a_chat_that_is_renamed_later_is_read_again(user):
    FORMATS["codex-paginated"].write()
    names = []
    for name in ("Fix the rounding", "Round per line"):
        names.append({"id": ID, "thread_name": name})
        write(".codex/session_index.jsonl", names)
        tasks.run(Job(mine=False))
        assert store.load(f"codex/{ID}").title == name
