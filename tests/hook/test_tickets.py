"""A chat's later Stop hooks take a short cut, for as long as nothing has changed."""

import json

import pytest

from pipeline.hook import queue
from tests.hook.calls import fire, payload_for, wait_for_capture
from tests.support.chats import Chat


def notes_after_stop(user, chat, **options):
    assert fire(user, "Stop", chat, **options) == {}
    notes = [json.loads(path.read_bytes()) for path in queue.waiting("capture")]
    for path in queue.waiting("capture"):
        path.unlink()
    return notes


def test_a_later_stop_leaves_the_same_note_and_loads_little(user, chat, no_worker):
    (first,) = notes_after_stop(user, chat.say("Go"))
    payload, profiled = json.dumps(payload_for("Stop", chat)), {"PYTHONPROFILEIMPORTTIME": "1"}
    loaded = user.run("hook", "Stop", stdin=payload, env=profiled).stderr
    assert "pipeline.hook.tickets" in loaded
    assert "pipeline.settings" not in loaded
    assert notes_after_stop(user, chat) == [first, first]
    assert not user.files_holding(str(chat.folder))


def test_a_later_stop_starts_the_worker(user, chat, no_miner):
    for answer in ("One.", "Two.", "Three."):
        fire(user, "Stop", chat.say("Go", answer))
        wait_for_capture(user)
    assert len(user.json("show", chat.id)["exchanges"]) == 3


@pytest.mark.parametrize("change", ["pause", "settings", "repository", "variable"])
def test_a_change_voids_the_ticket(user, shop, no_worker, change):
    (shop / "src").mkdir()
    chat = Chat(user, shop / "src").say("Go")
    assert notes_after_stop(user, chat)
    if change == "pause":
        user.run("pause")
    elif change == "settings":
        user.configure(exclude=[shop])
    elif change == "repository":
        user.write(shop / ".palace-keeper.yaml", "exclude: true")
    variables = {"PALACE_KEEPER_EXCLUDE": f'["{shop}"]'} if change == "variable" else {}
    assert not notes_after_stop(user, chat, env=variables)
