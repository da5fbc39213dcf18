"""A mended reader corrects what an earlier one archived."""

import pytest

from pipeline import tasks
from pipeline.archive import ledger, store
from pipeline.brief import pins
from pipeline.ingest.job import Job
from pipeline.model.session import Exchange, Note, Session
from pipeline.privacy import erasures
from tests.hosts.formats import (
    FOLDER,
    ID,
    claude_call,
    claude_record,
    clock,
    codex_legacy_event,
    rollout_line,
    said,
    text,
    write,
)
from tests.support.archive import put_in_archive

KEY = f"claude-code/{ID}"
TRANSCRIPT = f".claude/projects/shop/{ID}.jsonl"
TEAMMATE = "Another Claude session sent a message:\n<teammate-message>otter</teammate-message>"


def turn(number, prompt, answer):
    return [
        claude_record("user", prompt, uuid=f"u{number}", timestamp=clock(number)),
        claude_record("assistant", [text(answer)], timestamp=clock(number)),
    ]


def stored(number, prompt, answer, **fields):
    return Exchange(prompt, closing=answer, time=clock(number), id=f"u{number}", **fields)


def archived_earlier(*exchanges, host="claude-code", **fields):
    session = Session(host, ID, exchanges, started=clock(0), updated=clock(9), **fields)
    put_in_archive(session._replace(project="unassigned", wing="unassigned"))


def reseed(**options):
    report = tasks.run(Job(mine=False, **options))
    assert not report.has_failed
    return report


def test_the_hosts_turn_goes_from_everywhere_and_pins_stay_on_their_exchanges(user):
    turns = [(0, "Go", "One."), (1, TEAMMATE, "Two."), (2, "Use Redis", "Three.")]
    archived_earlier(*(stored(*each) for each in turns))
    reseed()
    pins.set_state(f"{KEY}:request:1", "hidden")
    pins.set_state(f"{KEY}:request:2", "pinned")
    pins.set_state(f"{KEY}:outcome:0:2", "pinned")
    write(TRANSCRIPT, [record for each in turns for record in turn(*each)])

    reseed()
    assert said(store.load(KEY)) == [("Go", "One.\n\nTwo."), ("Use Redis", "Three.")]
    assert pins.read().states == {f"{KEY}:request:1": "pinned", f"{KEY}:outcome:0:1": "pinned"}
    assert not user.files_holding("otter")
    assert not reseed(reread=True).changed


def test_what_the_transcript_no_longer_holds_stays():
    archived_earlier(stored(0, "Go", "One."), stored(1, TEAMMATE, "Two."))
    write(TRANSCRIPT, turn(2, "On", "Three."))
    reseed()
    assert said(store.load(KEY)) == [("Go", "One."), (TEAMMATE, "Two."), ("On", "Three.")]


def test_an_answer_that_was_written_anew_is_not_taken_for_a_later_exchange():
    archived_earlier(stored(0, "Go", "Done.")._replace(id=""), stored(0, "Go", "Redone."))
    write(TRANSCRIPT, [*turn(0, "Go", "Redone."), *turn(1, "Go", "Done.")])
    reseed()
    assert said(store.load(KEY)) == [("Go", "Done."), ("Go", "Redone."), ("Go", "Done.")]


def test_an_erased_turn_of_the_hosts_does_not_come_back_in_the_exchange_before():
    archived_earlier(stored(0, "Go", "One."))
    erasures.record(erasures.Erasures(exchanges=frozenset({f"claude-code:u1@{clock(1)}"})))
    write(TRANSCRIPT, [*turn(0, "Go", "One."), *turn(1, TEAMMATE, "Erased.")])
    reseed(reread=True)
    assert said(store.load(KEY)) == [("Go", "One.")]


def test_an_erasure_by_position_stays_on_its_turn():
    def query(words):
        return {"role": "user", "message": {"content": [text(words)]}}

    prompts = [f"<user_query>{words}</user_query>" for words in ("One", "Erased", "Three")]
    records = map(query, ["<agent_skills>x</agent_skills>", *prompts])
    write(f".cursor/projects/shop/agent-transcripts/{ID}.jsonl", records)
    erasures.record(erasures.Erasures(exchanges=frozenset({f"cursor/{ID}#2"})))
    reseed()
    assert said(store.load(f"cursor/{ID}")) == [("One", ""), ("Three", "")]


def chat_with_a_message_that_was_missed():
    def queue(operation, **fields):
        return {"type": "queue-operation", "operation": operation, **fields}

    first, reply = turn(0, "Go", "Named.")
    typed = [queue("enqueue", content="Call it heron"), queue("remove")]
    write(TRANSCRIPT, [first, claude_call("Bash", {}, timestamp=clock(0)), *typed, reply])
    archived_earlier(stored(0, "Go", "Named."))


def test_a_message_that_was_missed_is_added_and_takes_its_answer():
    chat_with_a_message_that_was_missed()
    erasures.record(erasures.Erasures(exchanges=frozenset({"said in a pause"})))
    assert not reseed().withheld
    assert said(store.load(KEY)) == [("Go", ""), ("Call it heron", "Named.")]


@pytest.mark.parametrize("by_an_earlier_release", [False, True])
def test_after_a_text_was_erased_it_is_added_only_on_request(user, by_an_earlier_release):
    put_in_archive(Session("codex", "other", (Exchange("The heron"),), project="p", wing="p"))
    user.run("erase", "--text", "heron", "--yes")
    if by_an_earlier_release:
        ledger.path_of("erased-text").unlink()
    chat_with_a_message_that_was_missed()

    assert reseed().withheld == 1
    assert "reseed --reread" in user.run("reseed", "--convert-only").stderr
    assert said(store.load(KEY)) == [("Go", "Named.")]
    assert not user.files_holding("heron")

    assert "a text that you erased" in user.run("reseed", "--convert-only", "--reread").stderr
    assert said(store.load(KEY)) == [("Go", ""), ("Call it heron", "Named.")]
    assert not reseed().withheld


@pytest.mark.parametrize(
    ("hidden", "whole"),
    [
        (("Use [PRIVATE] here", "Done."), ("Use the otter here", "Done.")),
        (("[PRIVATE]", "Done."), ("The otter", "Done.")),
        (("Go", "The log has [PRIVATE]"), ("Go", "The log has an otter in it.")),
        (("Go", "[PRIVATE]"), ("Go", "An otter.")),
    ],
)
@pytest.mark.parametrize("exchange_id", ["u0", ""])
def test_what_is_stored_as_private_is_never_filled_in(user, hidden, whole, exchange_id):
    archived_earlier(stored(0, *hidden)._replace(id=exchange_id))
    write(TRANSCRIPT, [*turn(0, *whole), {"type": "ai-title", "aiTitle": "An otter"}])
    reseed(reread=True)
    assert said(store.load(KEY)) == [hidden]
    assert not user.files_holding("otter")


def rollout(*records):
    header = rollout_line("session_meta", id=ID, cwd=FOLDER)
    write(f".codex/sessions/2026/03/02/rollout-{ID}.jsonl", [header, *records])


def shown(number, prompt, answer):
    events = (codex_legacy_event("user", prompt), codex_legacy_event("assistant", answer))
    return [rollout_line("event_msg", clock(number), **event) for event in events]


def test_a_wrapper_goes_from_around_a_prompt_and_an_erased_text_stays_out(user):
    wrapper = "# Selected text:\n\notter\n\n## My request:\n"
    rollout(*shown(0, f"{wrapper}Ask the heron", "Done."))
    sealed = stored(0, f"{wrapper}Ask the [ERASED]", "Done.", marks=("erased",))
    archived_earlier(sealed._replace(id=""), host="codex")
    erasures.record(erasures.Erasures(exchanges=frozenset({f"codex/{ID}@{clock(0)}"})))
    reseed(reread=True)
    assert said(store.load(f"codex/{ID}")) == [("Ask the [ERASED]", "Done.")]


def test_a_commit_that_failed_is_taken_back():
    notes = (Note("commit", "Add it"), Note("commit", "From a part that is gone"))
    archived_earlier(stored(0, "Go", "It failed.", notes=notes))
    first, reply = turn(0, "Go", "It failed.")
    failure = {"tool_use_id": "call", "type": "tool_result", "content": "no", "is_error": True}
    call = claude_call("Bash", {"command": "git commit -m 'Add it'"})
    write(TRANSCRIPT, [first, call, claude_record("user", [failure]), reply])
    reseed()
    assert store.load(KEY).exchanges[0].notes == notes[1:]


@pytest.mark.parametrize("goes_on", [False, True])
def test_a_chat_that_codex_imported_is_kept_once(goes_on):
    imports = [{"source_path": f"/elsewhere/{ID}.jsonl", "imported_thread_id": ID}]
    write(".codex/external_agent_session_imports.json", [{"records": imports}])
    copied = rollout_line("event_msg", type="task_started", turn_id="external-import-turn-1")
    later = [rollout_line("event_msg", type="task_started", turn_id="2"), *shown(6, "On", "Two.")]
    rollout(copied, *shown(5, "Go", "One."), *(later if goes_on else ()))
    reseed()
    assert said(store.load(f"codex/{ID}"))[0] == ("Go", "One.")  # the only copy so far

    write(TRANSCRIPT, turn(0, "Go", "One."))
    assert reseed().changed == {KEY}
    assert reseed().changed == {f"codex/{ID}"}
    chats = [[("Go", "One.")], *([[("On", "Two.")]] if goes_on else [])]
    assert list(map(said, store.sessions())) == chats
