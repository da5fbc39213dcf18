"""Folders that are away, files that are not whole, wrong clocks, and cloned computers."""

import json
import re
import shutil
import time
from datetime import datetime, timedelta, timezone

import pytest

from pipeline.base import times
from pipeline.hook import queue
from tests.faults.outcome import holding
from tests.mirror.computers import Computer, snapshot, sync


@pytest.fixture
def chat(laptop, desktop):
    chat = laptop.chat().say("one")
    laptop.do("remember", "We bill monthly")
    sync(laptop, desktop)
    return chat


def test_it_says_once_that_nothing_is_encrypted_and_can_be_stopped(computer, desktop):
    laptop = computer("laptop", join=False)
    assert "No mirror is set" in laptop.do("mirror", status=1).stderr
    assert "unencrypted" in laptop.join().stderr
    assert "unencrypted" not in laptop.join().stderr
    assert f"{desktop.subfolder.name}, last heard from just now" in laptop.do("status").stdout
    laptop.do("mirror", "--stop")
    before = snapshot(laptop.shared)
    laptop.chat().say("one")
    laptop.sync()
    assert snapshot(laptop.shared) == before
    assert laptop.ask("status")["mirror"] is None


def test_it_refuses_the_data_folder_and_asks_about_a_work_tree(computer):
    laptop = computer("laptop", join=False)
    assert "inside the data folder" in laptop.do("mirror", laptop.data / "m", status=1).stderr
    assert "work tree" in laptop.do("mirror", laptop.shop / "m", status=1).stderr
    assert not (laptop.shop / "m").exists()
    laptop.do("mirror", laptop.shop / "m", "--yes")


def test_a_missing_folder_stops_nothing_and_is_not_made_again(laptop, desktop, folder, chat):
    away = folder.rename(folder.with_name("away"))
    chat.say("two")
    assert "is not there" in laptop.sync().stderr
    state = laptop.ask("status")
    assert "is not there" in state["mirror"]["problem"]
    assert state["last_error"] is None  # of which each new chat would be told
    assert "is not there" in laptop.do("erase", "--text", "one", "--yes").stderr
    laptop.do("mirror", status=1)
    away.rename(folder)
    sync(laptop, desktop)
    assert desktop.prompts() == ["[ERASED]", "two"]
    assert laptop.ask("status")["mirror"]["problem"] == ""


def test_an_emptied_folder_is_no_erasure_and_whoever_is_left_fills_it(desktop, computer, chat):
    for file in snapshot(desktop.shared):
        file.unlink()
    assert "arrived" not in desktop.sync().stderr
    for each in (desktop, computer("new")):
        assert (each.prompts(), each.learnings()) == (["one"], ["We bill monthly"])


@pytest.mark.parametrize(
    ("name", "content"),
    [("computer.json", b""), ("ledger.json", b'{"format": 1}'), ("sessions/*/*", b'{"kind": "pa')],
)
def test_a_file_that_is_not_whole_waits_and_its_owner_mends_it(
    laptop, desktop, chat, name, content
):
    chat.say("two")
    laptop.sync()
    (file,) = laptop.subfolder.glob(name)
    file.write_bytes(content)
    assert f"{file} has not fully arrived" in desktop.sync().stderr
    assert file.read_bytes() == content
    assert "one" in desktop.prompts()
    assert desktop.learnings()
    assert "arrived" not in laptop.sync().stderr + desktop.sync().stderr
    assert desktop.prompts() == ["one", "two"]


@pytest.mark.parametrize(
    ("name", "nth"),
    [("computer.json", 0), ("ledger.json", 0), ("sessions/*/*", 0), ("sessions/*/*", 1)],
)
def test_a_newer_format_is_reported_and_left_alone(laptop, desktop, chat, name, nth):
    (file,) = laptop.subfolder.glob(name)
    at = list(re.finditer(r'"format": \d', file.read_text("utf-8")))[nth]
    file.write_text(newer := f"{at.string[: at.end()]}9{at.string[at.end() :]}", "utf-8")
    chat.say("two")
    for each in (laptop, desktop):
        assert f"{file} was written by a newer" in each.sync().stderr
    assert file.read_text("utf-8") == newer
    assert laptop.prompts() == ["one", "two"]


@pytest.mark.parametrize("change", [{"host": "../../up"}, {"updated": 7}, {"exchanges": [7]}])
def test_a_session_that_we_did_not_write_so_is_not_taken(laptop, computer, chat, change):
    (file,) = laptop.subfolder.glob("sessions/*/*")
    fields = json.loads(file.read_bytes())
    file.write_text(json.dumps(fields | {"session": fields["session"] | change}))
    new = computer("new", join=False)
    assert "or is damaged" in new.join().stderr
    assert list(new.home.rglob(file.name)) == []


@pytest.mark.parametrize("lost", ["sessions", "ledger/learnings.json", "../derived", "damaged"])
def test_what_is_lost_here_comes_back_and_is_no_erasure(laptop, desktop, chat, lost):
    path = laptop.data / "archive" / lost
    chat.path.write_text("")
    chat.say("two")
    if lost == "damaged":
        next(path.parent.glob("sessions/*/*.json")).write_text("{")
    else:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    if lost == "sessions":
        chat.path.unlink()
    sync(laptop, desktop)
    for each in (laptop, desktop):
        assert each.prompts()[:1] == ["one"]
        assert each.learnings() == ["We bill monthly"]


def test_a_chat_whose_project_the_ledger_has_lost_is_still_sent(computer):
    laptop = computer("laptop", join=False)
    laptop.chat().say("one")
    laptop.sync()
    (laptop.data / "archive/ledger/projects.json").unlink()
    laptop.join()
    laptop.sync()
    assert computer("new").prompts() == ["one"]


@pytest.mark.parametrize("copy", ["in another place", "a disk image"])
def test_a_cloned_data_folder_gets_a_subfolder_of_its_own(laptop, desktop, tmp_path, chat, copy):
    first, image = laptop.subfolder, tmp_path / "image"
    shutil.copytree(laptop.home, image)
    laptop.chat().say("on the original")
    laptop.sync()
    if copy == "a disk image":
        shutil.rmtree(laptop.home)
        clone = laptop
        image.rename(laptop.home)
    else:
        clone = Computer(image, laptop.shared)
    before = snapshot(first)
    clone.chat(session_id="of-the-clone").say("on the clone")
    sync(clone, desktop)
    assert clone.subfolder != first
    assert snapshot(first) == before
    assert clone.prompts() == desktop.prompts() == ["on the clone", "on the original", "one"]


def test_conflict_copies_in_our_subfolder_are_folded_in(laptop, chat):
    for file in (laptop.subfolder / "ledger.json", *laptop.subfolder.glob("sessions/*/*")):
        shutil.copy(file, file.with_name(f"{file.stem} (conflicted copy).json"))
    laptop.do("erase", "--everything", "--yes")
    assert holding("monthly", laptop.subfolder) == holding('"one"', laptop.shared) == []


def test_an_erase_by_a_clock_that_was_ahead_takes_no_later_chat(laptop, desktop, chat, monkeypatch):
    def set_clock(days):
        monkeypatch.setattr(times, "time_ns", lambda: time.time_ns() + days * 86400 * 10**9)

    set_clock(365)
    laptop.do("erase", "--everything", "--yes")
    set_clock(0)
    desktop.chat(start=datetime.now(timezone.utc) + timedelta(minutes=1)).say("afterwards")
    sync(desktop, desktop, laptop)
    assert desktop.ask("status")["mirror"]["computers"][0]["last_heard"] <= times.now()
    set_clock(400)
    sync(desktop, laptop)
    assert laptop.prompts() == desktop.prompts() == ["afterwards"]


def test_a_hook_leads_to_the_mirror_in_the_background(laptop, desktop, chat):
    desktop.chat().say("from the desktop")
    desktop.sync()
    laptop.configure(mempalace_command=["false"])
    payload = {"hook_event_name": "Stop", "session_id": chat.id, "cwd": str(laptop.shop)}
    payload["transcript_path"] = str(chat.say("two").path)
    laptop.run(
        "hook", stdin=json.dumps(payload), env={"MEMPALACE_EMBEDDING_MODEL": "openai-compat"}
    )
    with laptop.in_use():
        for lane in ("capture", "mirror", "miner"):
            while queue.waiting(lane) or queue.is_running(lane):
                time.sleep(0.05)
    desktop.sync()
    assert laptop.prompts() == desktop.prompts() == ["from the desktop", "one", "two"]
