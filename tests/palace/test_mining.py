"""With the real MemPalace."""

import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from pipeline import settings
from pipeline.archive import store
from pipeline.views.audit import find_and_mend
from pipeline.views.palace import miner, model, search, writer
from pipeline.views.palace.client import connect
from pipeline.views.palace.program import own_palace
from tests.support.chats import START, Chat
from tests.support.palace import drawers, palace_folder, palace_text, stand_in
from tests.support.user import PROGRAMS


@pytest.fixture
def chat(user):
    return Chat(user, user.repository()).say("What is the job queue called?", "It is zebra-jobs.")


def talk(chat, numbers):
    for number in numbers:
        chat.say(
            f"Question {number} about the shop?",
            f"Answer {number}. " + "Detail. " * (number % 7 * 30),
        )
    return chat


def test_mempalace_search_finds_a_chat_by_its_meaning(user, chat, real_palace):
    Chat(user, chat.folder).say("Which colour is the logo?", "The logo is dark green.")
    assert user.json("reseed")["filed"] == 2
    query = ("background task broker", "--wing", "shop", "--results", "1")
    assert "zebra-jobs" in user.run("search", *query, program="mempalace").stdout


def test_the_demo_runs_the_whole_job_and_keeps_nothing(user, chat, cheap_palace):
    output = user.run("demo").stdout
    assert "Filed 3 segments" in output
    assert "My token is [REDACTED]" in output
    assert "zebra" not in output
    assert not user.data.exists()
    assert not palace_folder().exists()


def test_an_exchange_is_one_drawer_whatever_it_quotes(user, chat, cheap_palace):
    chat.say(
        "{ Why does this fail?\n> quoted\n>>> 1/0", "Because:\n\n    indented\n  > no\n---\nEnd."
    )
    user.run("reseed")
    first, second = drawers()
    assert first[0] == "shop"
    assert first[-1] == "> What is the job queue called?\nIt is zebra-jobs."
    assert "1/0\n\nBecause:\n\n    indented\n  \\> no\n---\nEnd." in second[-1]

    user.configure(mempalace_command="not-to-be-started")
    chat.path.touch()
    assert user.json("reseed")["filed"] == 0


def test_a_growing_chat_embeds_little_more_than_one_import_and_ends_the_same(user, cheap_palace):
    chat = Chat(user, user.repository())
    for start in range(0, 200, 15):
        talk(chat, range(start, min(start + 15, 200)))
        user.run("reseed")
    grown, embedded = drawers(), len(cheap_palace.texts)

    for folder in (user.data, palace_folder()):
        shutil.rmtree(folder)
    cheap_palace.texts.clear()
    user.run("reseed")
    assert drawers() == grown
    assert embedded <= 1.25 * len(cheap_palace.texts)


@pytest.mark.parametrize("wiped", ["", "chroma.sqlite3"])
def test_a_wiped_palace_is_filled_again_from_the_archive(user, chat, cheap_palace, wiped):
    user.run("reseed")
    shutil.rmtree(user.home / ".claude")
    (palace_folder() / wiped).unlink() if wiped else shutil.rmtree(palace_folder())
    assert user.json("status")["unfiled"] == 1
    assert user.json("reseed")["filed"] == 1
    assert "zebra-jobs" in palace_text()


def test_the_newest_chat_is_filed_first_and_a_long_one_in_several_batches(
    user, cheap_palace, monkeypatch
):
    shop = user.repository()
    for day, word in ((1, "middle"), (2, "newest"), (0, "oldest")):
        chat = Chat(user, shop, start=START + timedelta(days=day))
        for _ in range(5 if word == "middle" else 1):
            chat.say(f"This is the {word} of three chats in the shop")
    user.run("reseed", "--convert-only")
    monkeypatch.setattr(miner, "BATCH_CHARACTERS", 1)
    assert miner.mine(settings.load()) == miner.Mined(filed=4)
    order = [text.split()[4] for text in cheap_palace.texts if text.startswith("> This")]
    assert order == ["newest", *["middle"] * 5, "oldest"]


def test_a_bulk_import_gives_way_to_an_urgent_writer_and_then_finishes(user, chat, cheap_palace):
    talk(chat, range(400))
    with ThreadPoolExecutor() as pool:
        bulk = pool.submit(user.run, "reseed")
        while len(cheap_palace.texts) < 5 and not bulk.done():
            time.sleep(0.02)
        with writer.turn(urgent=True):
            embedded_before_our_turn = len(cheap_palace.texts)
        bulk.result()
    filed = drawers()
    assert embedded_before_our_turn < len(filed) / 2
    assert sum(drawer[-1].startswith("> Question") for drawer in filed) == 400


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (None, "cannot be started"),
        (
            "raise RuntimeError('index is corrupt')",
            "MemPalace failed: RuntimeError: index is corrupt",
        ),
        ("import os; os.abort()", "it exited with status"),
        ("import time; time.sleep(60)", "did not answer in time"),
    ],
    ids=["missing", "failing", "crashing", "hanging"],
)
def test_a_broken_mempalace_is_explained_and_the_work_stays_pending(user, chat, code, message):
    user.configure(mempalace_command=stand_in(user, code) if code else "gone", mine_timeout=1)
    result = user.run("reseed", env={"MEMPALACE_EMBEDDING_MODEL": "openai-compat"}, status=1)
    assert message in result.stderr
    status = user.json("status")
    assert (status["sessions"], status["unfiled"]) == (1, 1)
    assert message in status["last_error"]


def test_a_locked_palace_is_explained_and_two_later_runs_at_once_finish_the_work(
    user, chat, cheap_palace
):
    with connect(own_palace(settings.load()), timeout=120, read_only=False) as server:
        server.call("add_drawer", wing="notes", room="general", content="A note of the user's own.")
        assert "locked by another MemPalace" in user.run("reseed", status=1).stderr
    with ThreadPoolExecutor() as pool:
        assert sum(pool.map(lambda _: user.json("reseed")["filed"], range(2))) == 1
    assert user.json("status")["last_error"] is None

    before = drawers()
    assert user.json("reseed", "--rebuild")["filed"] == 1
    assert drawers() == before
    assert [drawer[0] for drawer in before] == ["notes", "shop"]
    (latest,) = search.latest(settings.load(), wing="notes", limit=5)
    assert (latest.text, latest.session) == ("A note of the user's own.", "")


def test_unscrubbed_drawers_of_the_same_chat_are_neither_doubled_nor_deleted_unasked(
    user, chat, cheap_palace
):
    user.run("mine", chat.path, "--mode", "convos", "--wing", "old", program="mempalace")
    theirs = drawers()
    assert "unscrubbed" in user.run("reseed").stderr
    assert drawers() == theirs
    user.run("reseed", "--existing", "replace")
    assert [drawer[0] for drawer in drawers()] == ["shop"]
    assert user.run("reseed").stderr == ""


def test_kept_drawers_are_followed_by_ours_for_what_is_said_later(
    user, chat, cheap_palace, monkeypatch
):
    user.run("mine", chat.path, "--mode", "convos", "--wing", "old", program="mempalace")
    assert user.run("reseed", "--existing", "keep").stderr == ""
    chat.say("And what is the cache called?", "It is okapi-cache.")
    assert user.run("reseed").stderr == ""
    text = palace_text()
    assert (text.count("zebra-jobs"), text.count("okapi-cache")) == (1, 1)

    monkeypatch.setattr(store, "load", lambda key: pytest.fail(f"{key} is filed, but was read"))
    assert miner.mine(settings.load()) == miner.Mined()


def test_the_users_own_palace_and_installation_are_used_and_a_new_wing_moves_the_drawers(
    user, chat, cheap_palace
):
    user.write(".mempalace/config.json", json.dumps({"palace_path": "~/my palace"}))
    user.configure(mempalace_command=PROGRAMS.parent)
    user.run("reseed")
    assert (user.home / "my palace" / "chroma.sqlite3").exists()
    user.configure(projects={"shop": {"wing": "store"}})
    user.run("reseed")
    assert [drawer[0] for drawer in drawers()] == ["store"]


def test_the_audit_finds_a_missing_drawer_and_files_it_again(user, chat, cheap_palace):
    talk(chat, range(2))
    user.run("reseed")
    whole = drawers()
    with connect(own_palace(settings.load()), timeout=120, read_only=False) as server:
        server.delete([next(server.drawers())["drawer_id"]])
    (finding,) = find_and_mend(settings.load())
    assert chat.id in finding
    assert drawers() == whole
    assert find_and_mend(settings.load()) == []


def test_a_model_folder_that_lacks_a_file_is_named(user, chat):
    user.configure(model_dir=user.write("model/config.json", "{}").parent)
    assert "model has no special_tokens_map.json" in user.run("reseed", status=1).stderr
    assert model.is_missing()


def test_an_sqlite_that_is_too_old_for_chroma_is_named(user, chat, cheap_palace):
    pretence = "import sqlite3; sqlite3.sqlite_version_info = (3, 31, 1)\n"
    start = "from mempalace.cli import main; main()"
    user.configure(mempalace_command=stand_in(user, pretence + start))
    assert "needs SQLite 3.35 or later" in user.run("reseed", status=1).stderr
    assert len(store.stamps()) == 1
