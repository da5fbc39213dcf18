import sys

import pytest

from pipeline.archive import store
from pipeline.search import recall
from pipeline.views.palace import search as palace
from tests.recall.place import said
from tests.support.archive import put_in_archive

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.fixture(autouse=True)
def patience(user):
    """A busy machine can take longer to start MemPalace than a person would wait."""
    user.configure(search_timeout=200)


def file_by_hand(user, wing, text):
    """As someone who used MemPalace before us."""
    path = user.write(f"notes/{wing}/note.txt", f"> {text}\nNoted.\n>\n>\n")
    user.run("mine", path.parent, "--mode", "convos", "--wing", wing, program="mempalace")


def test_others_drawers_are_scrubbed_scoped_and_make_a_first_brief(cheap_palace, user, shop, blog):
    file_by_hand(user, "shop", f"The warehouse deploy uses {TOKEN} for uploads.")
    file_by_hand(user, "blog", "The warehouse of the client is in Ghent.")
    (hit,) = shop.json("recall", "warehouse")
    assert hit["source"] == "palace" and hit["time"] and "uses [REDACTED] for" in hit["text"]
    assert len(shop.hits("warehouse", keywords=False, all_projects=True)) == 2
    user.configure(search_timeout=200, projects={str(blog.folder): {"isolated": True}})
    assert len(shop.hits("warehouse", keywords=False, all_projects=True)) == 1
    told = shop.run("brief").stdout
    assert "warehouse deploy uses [REDACTED]" in told and "Ghent" not in told
    assert user.files_holding(TOKEN) == []
    shop.chat(said("Make partial refunds round to the nearest cent"))
    assert "warehouse" not in shop.brief().text


def test_our_drawers_show_only_what_the_archive_still_holds(cheap_palace, user, shop):
    gone, changed = shop.chat(said("zebra crossing plan")), shop.chat(said("zebra stripe colours"))
    user.run("reseed")
    store.path_of(gone.key).unlink()
    put_in_archive(changed._replace(exchanges=(said("[ERASED]"),)))
    late = shop.chat(said("a zebra that is not mined yet"))
    result = recall.recall("zebra crossing stripe", shop.scope)
    assert [hit.id for hit in result.hits] == [late.id]
    assert "behind by 2 sessions" in result.notice


@pytest.mark.parametrize("script", ["raise SystemExit(3)", "import time; time.sleep(60)"])
def test_keywords_answer_when_the_palace_is_broken_or_slow(cheap_palace, user, shop, script):
    session = shop.chat(said("zebra crossing plan"))
    user.run("reseed")
    user.configure(mempalace_command=[sys.executable, "-c", script], search_timeout=1)
    result = shop.run("recall", "zebra")
    assert session.id in result.stdout and "keywords only" in result.stderr


def test_a_raw_copy_of_a_chat_of_ours_is_not_shown(shop, monkeypatch):
    session = shop.chat(said("zebra [PRIVATE]"))
    raw = palace.Drawer("zebra salary", "shop", f"{session.id}.jsonl", 0.9, "", "", range(0))
    monkeypatch.setattr(palace, "search", lambda *_, **__: [raw])
    assert shop.found("zebra", keywords=False) == [session.id]
