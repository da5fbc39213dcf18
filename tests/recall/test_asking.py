"""What people paste or mistype: errors, hashes, ids, misspelled words and parts of names."""

import pytest

from pipeline.model.activity import Action
from pipeline.search import recall
from pipeline.search.hits import Filters
from tests.recall.place import said

HASH = "3f2a9c1d7be04416a8c05e9d21b7f6c3d4e5f607"
ERROR = "ModuleNotFoundError: No module named 'weasyprint'"


def ran(command, errors=""):
    return Action("command", command, "failed" if errors else "ok", errors=errors)


def test_a_pasted_error_finds_the_exchange_that_met_it(user, shop):
    met = shop.chat(said("hello"), said("print it", activity=(ran("make pdf", ERROR),)))
    shop.chat(said("which module names the invoice?", "The file is in the app."))
    frames = "".join(f'  File "/app/m{n}.py", line {n}, in step_{n}\n' for n in range(200))
    for pasted in (ERROR, f"Traceback (most recent call last):\n{frames}{ERROR}"):
        hit = shop.hits(pasted)[0]
        assert (hit.id, hit.position, hit.text) == (met.id, 1, f"$ make pdf\n{ERROR}")
    assert shop.found("make pdf") == [met.id]
    user.configure(activity=False)
    assert shop.found("weasyprint") == []


def test_activity_is_neither_injected_nor_listed(shop):
    shop.chat(said("print it", activity=(ran("make pdf", ERROR),)))
    assert [hit.text for hit in shop.hits("", filters=Filters(branch="main"))] == [
        "> print it\nDone."
    ]
    assert shop.injection("weasyprint module named pdf") is None


@pytest.mark.parametrize("stored", [HASH[:7], HASH[:10], HASH])
def test_a_hash_matches_whole_or_by_its_start(shop, stored):
    made = shop.chat(said("ship it", activity=(Action("commit", "Round refunds", hash=stored),)))
    shop.chat(said("3 of f2 and a9, c1 or d7; see 3f2a8aa and 9c1d7be"))
    for query in (HASH, HASH[:7], HASH[:5], HASH[:12].upper(), f"({HASH[:8]})"):
        assert shop.found(query) == [made.id], query
    for query in (HASH[1:9], "3f2a9c2", "0" + HASH[1:]):
        assert shop.found(query) == [], query


def test_a_sessions_id_matches_whole_or_by_its_start(shop, blog):
    named = shop.chat(said("hello"), said("rounding refunds"))
    first, second, *_ = named.id.split("-")
    shop.chat(said(f"rounding refunds by {second}, rounding again"))
    for query in (named.id, named.key, first, first[:5], named.id[:16], f"[{first.upper()}]"):
        assert shop.found(query) == [named.id], query
    hit = shop.hits(f"{first} refunds")[0]
    assert (hit.id, hit.position) == (named.id, 1)
    assert shop.found(f"00000000{named.id[8:]}") == shop.found(named.id[2:8]) == []
    assert blog.found(named.id) == []


@pytest.mark.parametrize("typed", ["migraton", "migartion", "migrattion", "Migrasion"])
def test_a_word_that_matches_nothing_is_corrected_and_that_is_said(shop, typed):
    wanted = shop.chat(said("write the migration"))
    hits, notice = recall.recall(f"the {typed}", shop.scope, keywords=True)
    assert [hit.id for hit in hits] == [wanted.id] and hits[0].spans
    assert notice == f'Searched for "migration" instead of "{typed.lower()}".'


def test_a_word_that_is_known_is_left_alone(shop):
    shop.chat(said("linting the batch authentication"), branch="style")
    shop.chat(said("lifting the ban"))
    shop.run("remember", "--topic", "Care", "Botch nothing")
    for query, filters in (("lifting", Filters(branch="style")), ("botch", None), ("authen", None)):
        assert recall.recall(query, shop.scope, keywords=True, filters=filters).notice == ""


def test_a_correction_never_comes_from_what_may_not_be_read(shop, blog):
    blog.chat(said("project nightingale"))
    shop.chat(said("project kingfisher", marks=("sensitive",)), said("the project"))
    for query in ("project nightingle", "project kingfishr"):
        found = recall.recall(query, shop.scope, keywords=True, with_sensitive=False)
        assert "Searched for" not in found.notice


def test_a_filter_takes_part_of_a_name_where_nothing_has_it_whole(shop):
    trunk = shop.chat(said("cache", files=("src/auth.py",)))
    other = shop.chat(said("cache", files=("src/oauth.py",)), branch="fix/Domain-names")
    for filters, wanted in [
        (Filters(branch="main"), [trunk]),
        (Filters(branch="domain"), [other]),
        (Filters(branch="Domain*"), []),
        (Filters(file="auth.py"), [trunk]),
        (Filters(file="auth"), [other, trunk]),
        (Filters(file="auth.py", branch="fix"), []),
    ]:
        assert shop.found("cache", filters=filters) == [each.id for each in wanted], filters
