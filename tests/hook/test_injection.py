"""What a chat is given, and how often."""

import html
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from pipeline.archive import ledger, store
from pipeline.hook import queue, state
from pipeline.model.marking import mark
from pipeline.privacy import pauses
from tests.hook.calls import context_of, fire, send
from tests.support.chats import Chat

pytestmark = pytest.mark.usefixtures("no_worker", "history")

QUESTION = "Why is the invoice queue called zebra-jobs, and who owns that prefix?"


def start(user, chat, source="startup", **fields):
    return context_of(fire(user, "SessionStart", chat, source=source, **fields))


def ask(user, chat, prompt=QUESTION, **fields):
    return context_of(fire(user, "UserPromptSubmit", chat, prompt=prompt, **fields))


def test_a_new_chat_is_briefed_once_and_the_person_is_told(user, chat):
    reply = fire(user, "SessionStart", chat, source="startup")
    assert "zebra-jobs" in context_of(reply)
    assert reply["hookSpecificOutput"]["hookEventName"] == "SessionStart"
    assert len(reply["systemMessage"].splitlines()) == 1
    assert [fire(user, "SessionStart", chat, source="startup") for _ in range(2)] == [{}, {}]


@pytest.mark.parametrize("source", ["startup", "compact", "clear"])
def test_hooks_that_run_side_by_side_brief_once(user, chat, source):
    if source == "compact":
        assert start(user, chat)
    with ThreadPoolExecutor() as pool:
        briefs = list(pool.map(lambda _: start(user, chat, source), range(3)))
    assert sum("zebra-jobs" in brief for brief in briefs) == 1


def test_a_resumed_or_forked_chat_keeps_the_brief_that_it_has(user, shop, chat):
    assert start(user, chat)
    fire(user, "SessionEnd", chat)
    assert not list((user.data / "run" / "sessions").iterdir())
    assert start(user, chat, "resume") == ""
    assert start(user, Chat(user, shop), "fork") == ""


def test_a_chat_that_ended_on_a_compaction_is_briefed_when_it_resumes(user, chat):
    assert start(user, chat)
    state.change(f"claude-code/{chat.id}", compacted=True)
    fire(user, "SessionEnd", chat)
    assert "zebra-jobs" in start(user, chat, "resume")


def test_a_resumed_chat_that_never_had_a_brief_gets_one(user, chat):
    assert "zebra-jobs" in start(user, chat, "resume")


def test_another_project_is_told_nothing(user):
    assert "zebra" not in start(user, Chat(user, user.repository("garden")))


@pytest.mark.parametrize(
    "fields",
    [
        {"hook_event_name": "SessionStart", "session_id": "a-chat", "timestamp": "2026-03-02"},
        {"hookEventName": "SessionStart", "sessionId": "a-chat", "timestamp": "2026-03-02"},
        {"sessionId": "a-chat", "timestamp": 1772442000000, "initialPrompt": "Hello"},
        {},
    ],
)
def test_both_copilots_and_unknown_hosts_get_both_forms(user, shop, fields):
    reply = send(user, {"cwd": str(shop), **fields}, "sessionStart")
    assert "zebra-jobs" in reply["additionalContext"] == context_of(reply)


def test_the_project_comes_from_the_payload_then_the_variable_then_the_folder(user, shop):
    garden = user.repository("garden")

    def is_briefed(payload, **options):
        return "zebra" in context_of(send(user, payload, "SessionStart", **options))

    assert is_briefed({}, cwd=shop)
    assert is_briefed({}, cwd=garden, env={"MEMPAL_DIR": "../shop"})
    assert not is_briefed({"cwd": str(garden)}, cwd=shop, env={"MEMPAL_DIR": "."})
    assert is_briefed({"workspace_roots": [str(shop)]}, cwd=garden)


def test_recall_for_a_prompt_is_off_unless_asked_for(user, chat):
    user.configure(prompt_recall=False)
    assert fire(user, "UserPromptSubmit", chat, prompt=QUESTION) == {}


def test_a_memory_is_recalled_once_even_across_a_resume(user, chat):
    user.configure(prompt_recall=True)
    assert ask(user, chat, agent_id="a-subagent") == ""
    assert "zebra-jobs" in ask(user, chat)
    assert ask(user, chat) == ask(user, chat, f"Again: {QUESTION}") == ""
    fire(user, "SessionEnd", chat)
    assert ask(user, chat) == ""


def test_a_brief_that_comes_back_inside_a_prompt_recalls_nothing(user, chat):
    user.configure(prompt_recall=True)
    assert ask(user, chat, f"{html.escape(mark(QUESTION), quote=False)} Thanks.") == ""


def test_what_was_injected_is_listed_by_id_and_no_text_is_kept(user, history, chat):
    user.configure(prompt_recall=True)
    start(user, history, "compact")
    ask(user, chat)
    fire(user, "Stop", chat, last_assistant_message="It is the zebra's.")
    recalled, brief = state.recent_injections(store.stamps())
    assert (brief.kind, brief.session) == ("brief", f"claude-code/{history.id}")
    assert (recalled.kind, recalled.session, len(recalled.ids)) == ("recall", "", 1)
    assert user.files_holding("zebra", under=user.data / "run") == []


def pause(user, chat):
    pauses.pause()


def exclude(user, chat):
    user.write(chat.folder / ".palace-keeper.yaml", "exclude: true")


def erase(user, chat):
    with ledger.editing("erased") as entries:
        entries["sessions"] = [f"claude-code/{chat.id}"]


def break_settings(user, chat):
    user.write(chat.folder / ".palace-keeper.yaml", "exclude: [true")


@pytest.mark.parametrize("keep_out", [pause, exclude, erase, break_settings])
def test_a_chat_that_is_not_to_be_remembered_gets_nothing_and_leaves_nothing(user, chat, keep_out):
    user.configure(prompt_recall=True)
    keep_out(user, chat)
    assert start(user, chat) == ask(user, chat) == ""
    for event in ("Stop", "PreCompact", "SessionEnd"):
        assert fire(user, event, chat) == {}
    assert queue.size() == 0
    assert not (user.data / "run" / "queue").exists()


def test_the_marker_stops_every_injection_from_its_own_prompt_on(user, shop, chat):
    user.configure(prompt_recall=True)
    assert ask(user, chat, f"<no-memory> {QUESTION}") == ""
    assert ask(user, chat) == start(user, chat, "compact") == ""
    fire(user, "SessionEnd", chat)
    assert start(user, chat, "resume") == ""
    assert start(user, Chat(user, shop), initial_prompt="<no-memory> Hello") == ""


def test_a_probe_answers_as_usual_and_changes_nothing(user, chat):
    def files():
        return {path: path.read_bytes() for path in user.data.rglob("*.json*")}

    before, probe = files(), {"PALACE_KEEPER_PROBE": "1"}
    for event in ("SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd"):
        reply = fire(user, event, chat, env=probe, prompt="<no-memory>")
        assert reply["systemMessage"] == "palace-keeper: ok"
        assert ("zebra-jobs" in context_of(reply)) == (event == "SessionStart")
    break_settings(user, chat)
    assert "not valid YAML" in fire(user, "Stop", chat, env=probe)["systemMessage"]
    assert files() == before


def test_a_session_in_other_alphabets_survives_a_windows_code_page(user, shop, chat):
    text = "We decided to name the store Đ привет 数据库 🎉 because it is shared."
    Chat(user, shop).say(f"{text} \ud83d", "Done.")
    user.run("reseed", "--convert-only")
    payload = json.dumps({"cwd": str(shop), "session_id": chat.id}).replace(
        "}", ', "session_title": "привет \\ud83d"}'
    )
    reply = send(user, payload, "SessionStart", env={"PYTHONIOENCODING": "cp1252"})
    assert "Đ привет 数据库 🎉" in context_of(reply)
