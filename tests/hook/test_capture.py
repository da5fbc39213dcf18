"""From a hook to the archive: the worker, the sweep and the `capture` command."""

import json
import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pipeline import health
from pipeline.archive import store
from pipeline.capture import __main__ as process
from pipeline.capture import notes, saving, worker
from pipeline.hook import queue, state
from pipeline.hook.queue import Note
from pipeline.ingest.job import Report
from pipeline.privacy.erasures import is_erased
from tests.hook.background import taken, wait_for
from tests.hook.calls import fire, payload_for, send, wait_for_capture
from tests.support.chats import Chat

pytestmark = pytest.mark.usefixtures("no_miner")


def archived(chat):
    session = store.load(f"claude-code/{chat.id}")
    return [(each.prompt, each.answer) for each in session.exchanges] if session else []


def asked_of_the_miner():
    return [note.key for note in notes.waiting("miner").values()]


def work_on(event, chat):
    """What the worker does for one hook, in this process."""
    queue.add("capture", Note(event, "claude-code", "", str(chat.path), str(chat.folder)))
    worker.work()


@pytest.fixture
def impatient(monkeypatch):
    for name in ("QUIET", "AFTER_ANSWER", "FOR_ANSWER"):
        monkeypatch.setattr(worker, name, 0.01)


def test_a_short_chat_can_be_recalled_after_its_reply_and_the_repository_stays_clean(user, chat):
    user.write(chat.folder / "pipeline" / "__init__.py", "raise SystemExit('not ours')")
    user.git(chat.folder, "add", ".")
    user.git(chat.folder, "commit", "-m", "A package of the same name as ours")
    chat.say("Hello.").say("The queue is called zebra-jobs.", "Understood.")
    assert send(user, payload_for("Stop", chat), "Stop", cwd=chat.folder) == {}
    wait_for_capture(user)
    hits = user.json("recall", "zebra-jobs", "--keywords", cwd=chat.folder)
    assert [hit["session"] for hit in hits] == [chat.id]
    assert (queue.size(), asked_of_the_miner(), health.last_error()) == (0, [], None)
    assert health.outcomes()["capture-claude-code"].succeeded
    assert user.git(chat.folder, "status", "--porcelain") == ""


def test_an_answer_that_is_written_after_stop_is_not_lost(user, chat):
    fire(user, "Stop", chat.say("Which port?", answer=None))
    wait_for(lambda: archived(chat) or not queue.size())
    chat.append("assistant", [{"type": "text", "text": "Port 9090."}])
    wait_for_capture(user)
    assert archived(chat) == [("Which port?", "Port 9090.")]


def test_a_transcript_that_appears_after_stop_is_not_lost(user, chat):
    late = chat.say("Which port?").path.rename(user.home / "late")
    fire(user, "Stop", chat)
    time.sleep(0.5)
    late.rename(chat.path)
    wait_for_capture(user)
    assert archived(chat) == [("Which port?", "Done.")]


def workers(user):
    """This user's background processes, as folders of /proc."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            is_ours = Path(os.readlink(folder / "cwd")).is_relative_to(user.data)
            if is_ours and b"pipeline.capture" in (folder / "cmdline").read_bytes():
                found.append(folder)
        except OSError:
            continue
    return found


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_hundred_stops_leave_one_quiet_worker_that_saves_every_chat_and_exits(user, shop):
    chats = [Chat(user, shop).say(f"Fact number {number}.") for number in range(2)]
    variables = {"VENDOR_API_KEY": "the-host's", "MEMPALACE_QDRANT_API_KEY": "the-palace's"}

    def stop(number):
        fire(user, "Stop", chats[number % 2], env=variables)
        return workers(user)

    with ThreadPoolExecutor(4) as pool:
        seen = list(pool.map(stop, range(99)))
    (running,) = wait_for(lambda: stop(99))
    assert max(map(len, seen)) == 1
    assert os.getpriority(os.PRIO_PROCESS, int(running.name)) >= 10
    assert os.getsid(int(running.name)) != os.getsid(0)
    assert {os.readlink(running / "fd" / stream) for stream in "12"} == {os.devnull}
    environment = (running / "environ").read_text()
    assert "the-host's" not in environment and "the-palace's" in environment
    wait_for_capture(user)
    wait_for(lambda: not workers(user))
    assert [len(archived(chat)) for chat in chats] == [1, 1]
    assert queue.size() == 0


def test_a_note_that_comes_as_the_worker_ends_is_still_seen(monkeypatch):
    rounds = []

    def work():
        notes.discard(queue.waiting("capture"))
        rounds.append(queue.is_running("capture"))
        if len(rounds) == 1:  # a hook now finds the lock held, and starts nobody
            queue.add("capture", Note("Stop"))

    monkeypatch.setattr(worker, "work", work)
    queue.add("capture", Note("Stop"))
    process.serve("capture")
    assert rounds == [True, True]


@pytest.mark.parametrize("named", [{}, {"session_id": "unheard-of"}, {"transcript_path": "/"}])
def test_without_a_path_the_id_decides_and_then_the_folders_newest_file(user, shop, named):
    older, newer = Chat(user, shop).say("Older."), Chat(user, shop).say("Newer.")
    elsewhere = Chat(user, user.repository("garden")).say("Elsewhere.")
    for age, chat in enumerate([elsewhere, newer, older]):
        os.utime(chat.path, (time.time() - age * 60,) * 2)
    payload = {"session_id": older.id, "cwd": str(shop), **named}
    user.run("capture", "--convert-only", stdin=json.dumps(payload))
    expected = newer if "session_id" in named else older
    assert list(store.stamps()) == [f"claude-code/{expected.id}"]


def test_mining_is_asked_for_every_so_many_prompts_and_at_the_end(user, chat, impatient):
    user.configure(mine_every=3)
    requests = []
    for number in range(7):
        work_on("Stop", chat.say(f"Step {number}."))
        requests.append(len(asked_of_the_miner()))
    assert requests == [0, 0, 1, 1, 1, 2, 2]
    work_on("SessionEnd", chat)
    assert asked_of_the_miner() == [f"claude-code/{chat.id}"] * 3


def test_a_chat_that_ends_before_its_first_prompt_is_no_failure(chat, impatient):
    chat.path.unlink()
    work_on("SessionEnd", chat)
    assert health.last_error() is None
    work_on("Stop", chat)
    assert "Found no transcript" in health.last_error().error
    assert queue.size() == 0


def test_a_failed_save_is_told_at_the_next_start_and_tried_again(user, shop, chat):
    elsewhere = chat.say("Keep me.").path.rename(user.home / "outside-every-host.jsonl")
    obstacle = user.write(user.data / "archive" / "sessions", "a file in the way")
    fire(user, "SessionEnd", chat, transcript_path=str(elsewhere))
    wait_for_capture(user)
    assert (queue.size(), len(queue.waiting("failed"))) == (0, 1)
    with taken("capture"):
        notice = fire(user, "SessionStart", Chat(user, shop))["systemMessage"]
    assert "failed" in notice and "Check permissions" in notice and "\n" not in notice
    obstacle.unlink()
    queue.start("capture")
    wait_for_capture(user)
    assert archived(chat) == [("Keep me.", "Done.")]
    assert (queue.waiting("failed"), health.last_error()) == ([], None)


def test_a_payload_of_another_shape_shows_in_status_and_its_chat_is_saved(user, chat):
    fire(user, "Stop", chat.say("Hello."), stop_hook_active="no")
    wait_for_capture(user)
    assert "stop_hook_active" in user.json("status")["last_error"]
    assert store.find(chat.id)


def test_a_damaged_note_stops_no_other(user, chat, impatient):
    queue.add("capture", Note("Stop")).write_text('{"cwd": ')
    work_on("Stop", chat.say("Hello."))
    assert (len(archived(chat)), queue.size()) == (1, 0)
    assert "damaged note" in health.log_file().read_text()


def test_a_start_sweeps_up_missed_chats_and_stale_state(user, shop, chat):
    missed = Chat(user, user.repository("garden")).say("No hook saw this.")
    state.change("vscode/long-ago", kept_out=True)
    (stale,) = (user.data / "run" / "sessions").iterdir()
    os.utime(stale, (0, 0))
    fire(user, "SessionStart", chat)
    wait_for_capture(user)
    assert archived(missed) == [("No hook saw this.", "Done.")]
    assert asked_of_the_miner() == [""]
    assert not stale.exists() and state.load(f"claude-code/{chat.id}").briefed


def test_starts_soon_after_a_sweep_share_the_next_one(chat, monkeypatch):
    sweeps = []

    def sweep(starts):
        sweeps.append(len(starts))
        for _ in range(20 if len(sweeps) == 1 else 0):
            queue.add("capture", Note("SessionStart", cwd=str(chat.folder)))
        return Report()

    monkeypatch.setattr(saving, "sweep", sweep)
    monkeypatch.setattr(worker, "BETWEEN_SWEEPS", 0.5)
    work_on("SessionStart", chat)
    assert sweeps == [1, 20]


def test_the_marker_takes_back_what_was_archived_and_then_nothing_is_queued(user, chat, impatient):
    work_on("Stop", chat.say("The queue is called zebra-jobs."))
    fire(user, "UserPromptSubmit", chat, prompt="<no-memory>")
    fire(user, "Stop", chat.say("<no-memory>"))
    wait_for_capture(user)
    assert is_erased(f"claude-code/{chat.id}")
    assert user.files_holding("zebra") == []
    with taken("capture"):
        fire(user, "Stop", chat.say("More."))
        assert queue.size() == 0


@pytest.mark.parametrize("program", ["palace-keeper", "doit"])
def test_capture_takes_one_session_from_stdin(user, shop, chat, program):
    other = Chat(user, shop).say("Not this one.")
    payload = json.dumps({"sessionId": chat.id, "transcriptPath": str(chat.say("This.").path)})
    checkout = Path(__file__).parents[2] if program == "doit" else shop
    result = user.json("capture", "--convert-only", stdin=payload, program=program, cwd=checkout)
    assert (result["found"], result["converted"], result["skipped"]) == (1, 1, [])
    assert (len(archived(chat)), archived(other)) == (1, [])


def test_capture_says_when_it_takes_another_transcript_than_the_named_one(user, chat):
    payload = json.dumps({"transcript_path": "mistyped.jsonl", "session_id": chat.id})
    said = user.run("capture", "--convert-only", stdin=payload).stderr
    assert f"mistyped.jsonl does not exist. Took {chat.path} instead." in said


def test_capture_takes_the_queue(user, chat):
    with taken("capture"):
        fire(user, "Stop", chat.say("Queued."))
    assert user.json("capture", "--convert-only")["converted"] == 1
    assert user.run("capture").stdout == "Nothing is queued.\n"


@pytest.mark.parametrize(
    ("payload", "complaint"),
    [
        ('{"session_id": 7}', "`session_id` must be of type string"),
        ('{"colour": "red"}', "names a session_id or a transcript_path"),
        ("[]", "not a JSON object"),
        ('{"transcript_path": "/no/such/file"}', "Found no transcript"),
    ],
)
def test_capture_refuses_a_wrong_payload(user, payload, complaint):
    assert complaint in user.run("capture", stdin=payload, status=1).stderr


def test_a_relative_data_folder_is_the_same_one_for_the_worker(user, chat):
    shutil.copy(chat.say("Hello.").path, user.home / "chat.jsonl")
    payload = {"cwd": str(user.home), "transcript_path": "chat.jsonl"}
    send(user, payload, "Stop", env={"PALACE_KEEPER_HOME": user.data.name})
    wait_for_capture(user)
    assert len(archived(chat)) == 1
