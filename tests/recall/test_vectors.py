"""Our own vectors, with the real model. MemPalace is started only where a test is about it."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from pipeline import health, settings
from pipeline.search import recall
from pipeline.search.hits import Filters
from pipeline.views import vectors
from pipeline.views.palace import model
from pipeline.views.palace import search as palace
from pipeline.views.vectors import database
from pipeline.views.vectors.encoder import Encoder
from tests.hook.background import taken, wait_until_idle
from tests.hook.calls import fire
from tests.recall.place import said
from tests.support.archive import put_in_archive
from tests.support.chats import Chat

pytestmark = pytest.mark.usefixtures("real_palace")

CAR = said("The automobile will not start", "Its battery is flat.")
INVOICE = said("Rename the invoice module", "Renamed.")
QUERY = "car engine trouble"


def embed():
    vectors.embed(settings.load(), None, background=True)


def search(place, query=QUERY, **options):
    hits, notice = recall.recall(query, place.scope, **options)
    return [hit.id for hit in hits], notice


def holds_vector_of(text):
    (packed,) = Encoder(threads=1).packed([text])
    files = database.path().parent.iterdir()
    return any(half in file.read_bytes() for file in files for half in (packed[:64], packed[-64:]))


@pytest.fixture
def embedded(monkeypatch):
    """Every text that this process embeds."""
    texts, vector = [], Encoder.vector
    monkeypatch.setattr(Encoder, "vector", lambda *a: texts.append(a[1]) or vector(*a))
    return texts


def test_mempalace_is_started_only_for_what_it_alone_holds(user, shop, blog):
    user.configure(search_timeout=200)
    wanted, _ = shop.chat(CAR), shop.chat(INVOICE)
    user.run("reseed")
    assert shop.found(QUERY) == []
    notes = user.write("notes/note.txt", "> The van has a dead motor\nNoted.\n>\n>\n")
    user.run("mine", notes.parent, "--mode", "convos", "--wing", "blog", program="mempalace")
    hits = shop.hits(QUERY, keywords=False, all_projects=True)
    assert sorted(hit.source for hit in hits) == ["palace", "session"]

    database.path().rename(aside := user.home / "aside")
    assert search(shop) == ([wanted.id], "")  # as after an upgrade
    aside.rename(database.path())

    user.configure(mempalace_command=[sys.executable, "-c", "raise SystemExit(3)"])
    assert search(shop) == ([wanted.id], "")
    found, notice = search(shop, all_projects=True)
    assert found == [wanted.id] and notice.startswith("The palace was not searched.")


def test_todays_model_folder_is_enough_without_a_network(user, shop, model_folder, monkeypatch):
    older = user.home / "older"
    shutil.copytree(model_folder, older, ignore=shutil.ignore_patterns("*quantized*"))
    monkeypatch.setenv("PALACE_KEEPER_MODEL_DIR", str(older))
    monkeypatch.setattr(model, "_download", lambda *_: pytest.fail("it went to the network"))
    wanted, _ = shop.chat(CAR), shop.chat(INVOICE)
    embed()
    assert search(shop) == ([wanted.id], "")


def test_only_what_is_new_is_embedded_and_one_line_tells_of_the_rest(shop, embedded):
    chat = shop.chat(INVOICE)
    found, notice = search(shop, "invoice")
    assert found == [chat.id] and "keywords only" in notice and "\n" not in notice
    shop.chat(said("Add a dark theme"))
    embed()
    put_in_archive(chat._replace(exchanges=(*chat.exchanges, CAR)))
    assert "behind by 1 session," in search(shop)[1]
    embedded.clear()
    embed()
    assert embedded == [CAR.prompt, CAR.closing]
    assert [hit.position for hit in shop.hits(QUERY, keywords=False)] == [1]


def test_a_reply_is_embedded_in_the_background_but_never_by_convert_only(user, shop):
    chat = Chat(user, shop.folder).say(INVOICE.prompt)
    user.run("reseed", "--convert-only")
    payload = json.dumps({"transcript_path": str(chat.path)})
    user.run("capture", "--convert-only", stdin=payload)
    assert not database.exists() and model.is_missing()
    embed()
    with taken("miner"):
        fire(user, "Stop", chat.say(CAR.prompt, CAR.closing))
        wait_until_idle(user, ["capture", "embedder"])
    assert (search(shop), health.last_error()) == (([chat.id], ""), None)


def test_erase_and_scrub_leave_no_vector_of_what_they_removed(user, shop):
    texts = ("Ingrid earns a fortune", "The project is called HERON-77", "A chat to be lost")
    shop.chat(said(texts[0]), said(texts[1]), CAR)
    lost = shop.chat(said(texts[2]))
    embed()
    assert all(map(holds_vector_of, texts))
    user.run("erase", "--text", "Ingrid", "--yes")
    user.run("erase", "--session", lost.id, "--yes")
    user.write(user.data / "rules.yaml", "rules:\n  - kind: code name\n    pattern: 'HERON-\\d+'\n")
    user.run("scrub", "--yes", "--convert-only")
    assert not any(map(holds_vector_of, texts))
    assert [hit.position for hit in shop.hits(QUERY, keywords=False)] == [2]


def test_a_text_that_is_erased_while_it_is_embedded_is_not_stored(shop, monkeypatch):
    chat, packed = shop.chat(CAR, INVOICE), Encoder.packed

    def erasing_meanwhile(*arguments):
        put_in_archive(chat._replace(exchanges=chat.exchanges[1:]))
        return packed(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Encoder, "packed", erasing_meanwhile)
        embed()
    assert holds_vector_of(INVOICE.prompt) and not holds_vector_of(CAR.prompt)
    assert vectors.behind() == []


def test_meaning_obeys_filters_projects_and_the_sensitive_mark(shop, blog):
    blog.chat(CAR)
    shop.chat(CAR._replace(marks=("sensitive",)), INVOICE)
    old = shop.chat(CAR, branch="garage")
    embed()
    assert len(search(shop)[0]) == 2
    assert search(shop, with_sensitive=False)[0] == [old.id]
    assert search(shop, filters=Filters(branch="garage"))[0] == [old.id]


@pytest.mark.parametrize("harm", ["garbage", "version"])
def test_an_unreadable_file_of_vectors_is_made_again(shop, harm):
    wanted = shop.chat(CAR)
    embed()
    if harm == "garbage":
        database.path().write_bytes(b"not a database" * 500)
    else:
        with closing(sqlite3.connect(database.path())) as connection:
            connection.execute("PRAGMA user_version = 999")
    assert search(shop, "battery")[0] == [wanted.id]
    embed()
    assert search(shop) == ([wanted.id], "")


def test_a_broken_model_is_named_and_keywords_answer(shop):
    wanted = shop.chat(CAR)
    embed()
    model.quickest_file().write_bytes(b"cut short")
    found, notice = search(shop, "battery")
    assert found == [wanted.id] and "keywords only" in notice and str(model.folder()) in notice


def test_another_embedder_is_left_to_the_palace(shop, monkeypatch):
    shop.chat(CAR)
    embed()
    monkeypatch.setenv("MEMPALACE_EMBEDDING_MODEL", "embeddinggemma")
    asked = []
    monkeypatch.setattr(palace, "search", lambda query, *_, **__: asked.append(query) or [])
    shop.chat(INVOICE)
    assert search(shop)[0] == [] and asked == [QUERY]
    assert vectors.behind() == []


def test_a_word_that_the_model_knows_is_no_misspelling(shop):
    shop.chat(said("fix the linting"))
    assert "linting" in search(shop, "lifting", keywords=True)[1]
    embed()
    assert search(shop, "lifting", keywords=True) == ([], "")


def test_in_a_large_history_meaning_alone_finds_only_what_stands_out(shop):
    wanted = shop.chat(CAR)
    for _ in range(25):  # a session's repeated chunk is embedded once
        shop.chat(*[said("What is the best way to make the build pass?")] * 14)
    embed()
    assert search(shop)[0][0] == wanted.id
    assert search(shop, "best way to make sourdough bread")[0] == []
    assert search(shop, "build")[0]
    assert search(shop, wanted.id) == ([wanted.id], "") and search(shop, "3f2a9c1") == ([], "")
