"""Finding nothing where there is nothing, what a hit admits about itself, and opening one."""

import pytest

from pipeline.model.activity import Action
from pipeline.model.session import Note
from tests.recall.place import Place, said

REDIS = said("Where do sessions go?", "We use Redis for the session cache, as it is deployed.")


@pytest.mark.parametrize("chores", [0, 400])
def test_stray_words_find_nothing(shop, chores):
    make = said("what is the best way to make the build faster?", "Do not break the cache.")
    wanted = shop.chat(make, *(said(f"make step {n} pass") for n in range(chores)))
    result = shop.run("recall", "--keywords", "best way to make sourdough bread")
    assert not result.stdout and "stray words" in result.stderr and "Nothing found" in result.stderr
    for query in ("best way", "make", "build", "is the cache warm", "best way to a faster build"):
        assert shop.found(query)[:1] == [wanted.id], query
    assert shop.found("build in March 2026")[0] == wanted.id
    assert (shop.found("build a wooden garden shed") == []) == bool(chores)
    assert bool(shop.found("which wooden step creaks")) == bool(chores)  # its whole subject


def test_a_hit_says_when_a_later_learning_overruled_it(shop, blog):
    old, elsewhere = shop.chat(REDIS, days_ago=9), blog.chat(REDIS, days_ago=9)
    shop.chat(said("Log each miss of the session cache", "Misses are logged now."))
    shop.chat(said("Move it", "The session cache moved from Redis to Memcached."))
    shop.chat(REDIS, days_ago=-2)
    shop.run("remember", "--topic", "Cache", "Use Memcached for the session cache")
    hits = shop.json("recall", "--keywords", "--all-projects", "session cache")
    assert elsewhere.id in [hit["session"] for hit in hits]
    marks = {hit["session"]: hit["overruled_by"] for hit in hits if hit["overruled_by"]}
    assert marks == {old.id: hits[0]["learning"]}
    assert ": Use Memcached for the session cache" in shop.run("recall", "deployed").stdout


def test_a_learning_overrules_what_the_one_it_replaced_had_said(shop):
    shop.chat(REDIS, days_ago=9)
    shop.run("remember", "--topic", "Cache", "Use Redis for the session cache")
    learning, hit = shop.hits("redis")
    assert not hit.cautions
    shop.run("remember", "--replaces", learning.id, "--topic", "Logins", "Signed cookies only")
    (hit,) = shop.hits("deployed")
    assert hit.decision == "Signed cookies only"


def test_a_hit_says_how_many_commits_its_files_have_had_since(user):
    user.repository("shop")
    shop = Place(user, "shop")

    def commit(file, time):
        user.write(shop.folder / file, time)
        user.git(shop.folder, "add", ".")
        user.git(shop.folder, "commit", "--message", "Change it", "--date", time)

    edit = said("round refunds", time="2026-03-02T09:00:00.000Z", files=("[a].py", "/etc/hosts"))
    shop.chat(edit, said("commit it", time="2026-03-02T09:10:00.000Z"))
    commit("[a].py", "2026-03-01T09:00:00Z")
    commit("[a].py", "2026-03-02T09:09:00Z")  # its own
    commit("a.py", "2026-03-03T09:00:00Z")
    assert shop.hits("refunds")[0].cautions == []
    commit("[a].py", "2026-03-04T09:00:00Z")
    commit("[a].py", "2026-03-05T09:00:00Z")
    assert shop.json("recall", "refunds")[0]["commits_since"] == 2
    assert "Its files have had 2 commits since." in shop.run("recall", "refunds").stdout


def test_a_hit_is_opened_by_its_number(shop):
    more = {"activity": (Action("command", "make"),), "notes": (Note("choice", "Cents?\nYes"),)}
    wanted = said("round refunds", time="2026-03-02T09:05:00.000Z", **more)
    chat = shop.chat(said("hello"), wanted, said("goodbye"))
    (hit,) = shop.json("recall", "--keywords", "refunds")
    assert "exchange 1" in shop.run("recall", "--keywords", "refunds").stdout
    opening = ("show", hit["session"][:8], "--exchange", hit["exchange"])
    assert shop.run(*opening).stdout == (
        "exchange 1 of 0 to 2 · 2026-03-02 09:05 · main\n"
        "> round refunds\nDone.\n$ make\n(choice) Cents?\nYes\n"
    )
    shown = shop.json(*opening)
    assert (shown["id"], shown["title"], shown["exchange"]) == (chat.id, "hello", 1)
    assert [each["time"] for each in shown["exchanges"]] == [hit["time"]]


@pytest.mark.parametrize("number", [-1, 1])
def test_an_exchange_that_is_not_there_is_named(shop, number):
    result = shop.run("show", shop.chat(said("hello")).id, "--exchange", number, status=1)
    assert f"no exchange {number}. That session has 0 to 0." in result.stderr
