import sqlite3
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest

from pipeline import health
from pipeline.archive import store
from pipeline.base.locks import lock
from pipeline.brief import composing
from pipeline.brief.prompt import recall_for_prompt
from pipeline.views import index
from pipeline.views.index import database
from pipeline.views.table import Views, ask_for_purge
from tests.recall.place import said
from tests.support.archive import put_in_archive, update_views

PROMPT = "why does the ledger reconciliation drift overnight"


def overwrite_middle(path):
    content = path.read_bytes()
    path.write_bytes(content[:4096] + b"\xff" * (len(content) - 4096))


def change(statement):
    with closing(sqlite3.connect(database.path(), isolation_level=None)) as connection:
        connection.execute(statement)


DAMAGE = {
    "missing": lambda path: path.unlink(),
    "empty": lambda path: path.write_bytes(b""),
    "not a database": lambda path: path.write_bytes(b"hello" * 2000),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:9000]),
    "overwritten": overwrite_middle,
    "another version": lambda _: change("PRAGMA user_version = 7"),
    "a table gone": lambda _: change("DROP TABLE words"),
    "bad word lists": lambda _: change("UPDATE words_data SET block = x'ffffffff' WHERE id > 10"),
}


def changed_by_an_update(keys=None):
    def indexed():
        with suppress(database.Unusable), database.reading() as connection:
            return set(connection.execute("SELECT key, stamp FROM sources"))
        return set()

    before = indexed()
    update_views(keys)
    return len({key for key, _ in before ^ indexed()})


def test_the_index_follows_the_archive(shop):
    first, second = shop.chat(said("alpha")), shop.chat(said("beta"))
    assert not Views().is_current()
    assert (changed_by_an_update(), changed_by_an_update(), Views().is_current()) == (2, 0, True)
    put_in_archive(first._replace(exchanges=(said("gamma"),)))
    store.path_of(second.key).unlink()
    assert changed_by_an_update([first.key]) == 1
    assert Views().is_current([first.key]) and not Views().is_current([second.key])
    assert changed_by_an_update([second.key]) == 1
    assert [shop.found(word) for word in ("alpha", "beta", "gamma")] == [[], [], [first.id]]
    (listed,) = index.listing()
    assert (listed.key, listed.title, listed.exchanges) == (first.key, "gamma", 1)
    assert index.gaps() == []


def test_updating_one_session_reads_no_other(shop, monkeypatch):
    for number in range(5):
        shop.chat(said(f"chat {number}"))
    update_views()
    new, looked_at = shop.chat(said("one more")), set()
    stamp = store.stamp
    monkeypatch.setattr(store, "stamp", lambda path: looked_at.add(str(path)) or stamp(path))
    assert changed_by_an_update([new.key]) == 1
    assert looked_at == {str(store.path_of(new.key))}


@pytest.mark.parametrize("damage", DAMAGE)
def test_recall_rebuilds_a_broken_index_and_a_hook_leaves_it_alone(shop, damage):
    session = shop.chat(said(PROMPT, "The ledger job compares local time with UTC."))
    assert shop.injection(PROMPT)
    DAMAGE[damage](database.path())
    before = database.path().exists() and database.path().read_bytes()
    assert recall_for_prompt(PROMPT, shop.scope, session_key="", given=()) is None
    composing.compose(shop.scope, branch="main")
    assert before == (database.path().exists() and database.path().read_bytes())
    assert not Views().is_current([session.key])
    assert shop.found("reconciliation") == [session.id]
    assert Views().is_current() and index.gaps() == []


def test_updating_one_session_into_a_missing_index_brings_all(shop):
    sessions = [shop.chat(said("alpha")), shop.chat(said("beta"))]
    assert changed_by_an_update([sessions[0].key]) == 2


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text[:40],
        lambda text: text.replace('"format": 2', '"format": 99'),
        lambda text: text.replace("broken", "\\ud800"),
        lambda text: text.replace('"time": ', '"time": [], "id": '),
        lambda text: text.replace('"updated": ', '"updated": {}, "title": '),
    ],
)
def test_an_unreadable_session_stops_nothing(shop, spoil):
    broken, whole = shop.chat(said("broken")), shop.chat(said("whole"))
    path = store.path_of(broken.key)
    path.write_text(spoil(path.read_text()))
    update_views()
    assert Views().is_current() and shop.found("whole") == [whole.id]
    put_in_archive(broken)
    assert shop.found("broken") == [broken.id]


def test_an_unreadable_session_is_reported(shop):
    path = store.path_of(shop.chat(said("broken")).key)
    path.write_text("{")
    update_views()
    assert path.name in health.last_error().error


def test_a_session_that_could_not_be_opened_is_indexed_once_it_can(shop, monkeypatch):
    session, read_bytes = shop.chat(said("alpha")), Path.read_bytes

    def refuse(path):
        if path == store.path_of(session.key):
            raise PermissionError(13, "Permission denied")
        return read_bytes(path)

    with monkeypatch.context() as patched:
        patched.setattr(Path, "read_bytes", refuse)
        assert shop.found("alpha") == [] and Views().is_current()
    assert shop.found("alpha") == [session.id]


def test_readers_do_not_wait_for_a_writer(shop):
    session = shop.chat(said(PROMPT))
    update_views()
    with lock("index"), database.writing() as writer:
        writer.execute("BEGIN EXCLUSIVE")
        writer.execute("DELETE FROM statements")
        assert PROMPT in composing.compose(shop.scope, branch="main").text
        assert shop.found("ledger") == [session.id]


def test_a_hook_says_nothing_while_the_index_is_locked(shop):
    shop.chat(said(PROMPT, "The ledger job compares local time with UTC."))
    update_views()
    with closing(sqlite3.connect(database.path(), isolation_level=None)) as other:
        other.execute("PRAGMA locking_mode = EXCLUSIVE")
        other.execute("BEGIN EXCLUSIVE")
        assert composing.compose(shop.scope, branch="main").text == ""
        assert recall_for_prompt(PROMPT, shop.scope, session_key="", given=()) is None
    assert Views().is_current()


def test_writers_at_once_lose_and_repeat_nothing(shop):
    sessions = [shop.chat(said(f"topic {number}")) for number in range(30)]
    with ThreadPoolExecutor(4) as pool:
        answers = list(
            pool.map(lambda _: shop.json("recall", "--keywords", "--limit", 99, "topic"), range(4))
        )
    assert all(len(hits) == len(sessions) for hits in answers)
    assert index.gaps() == []


def purge():
    ask_for_purge()
    update_views()


def discard():
    Views().discard()


@pytest.mark.parametrize("forget", [purge, discard])
def test_no_byte_of_removed_text_remains(user, shop, forget):
    for number in range(40):
        shop.chat(said(f"ordinary chat {number}", "Words and more words. " * 50))
        update_views()
    changed = shop.chat(said("please remember the zqxjkv passphrase for later"))
    gone = shop.chat(said("hello", "It is wvyqkz. " * 500), title="wvyqkz")
    user.write(".mempalace/identity.txt", "I am kjqzxw.")
    with closing(sqlite3.connect(database.path())) as bystander:
        bystander.execute("SELECT * FROM sources").fetchall()  # keeps the write-ahead log alive
        update_views()
        put_in_archive(changed._replace(exchanges=(said("please remember nothing"),)))
        store.path_of(gone.key).unlink()
        user.write(".mempalace/identity.txt", "I am somebody.")
        assert user.files_holding("qxjkv") and user.files_holding("kjqzxw")
        if sys.platform == "win32":
            bystander.close()
        forget()
        assert [user.files_holding(word) for word in ("qxjkv", "vyqkz", "kjqzxw")] == [[], [], []]
    assert len(shop.found("ordinary", limit=99)) == 40


def test_gaps_are_found_by_content(shop):
    altered, gone = shop.chat(said("alpha")), shop.chat(said("beta"))
    update_views()
    change("UPDATE words SET prompt = 'other' WHERE prompt = 'alpha'")
    store.path_of(gone.key).unlink()
    late = shop.chat(said("gamma"))
    assert {gap.split()[0] for gap in index.gaps()} == {altered.key, gone.key, late.key}


@pytest.mark.skipif(sys.platform == "win32", reason="no POSIX permissions")
def test_the_index_is_private(shop):
    shop.chat(said("alpha"))
    update_views()
    with database.reading():
        modes = {stat.S_IMODE(path.stat().st_mode) for path in database.path().parent.iterdir()}
    assert modes == {0o600}


def test_the_index_opens_under_any_folder_name(user, shop, monkeypatch):
    monkeypatch.setenv("PALACE_KEEPER_HOME", str(user.home / "a b#c%20é"))
    assert [shop.chat(said("alpha")).id] == shop.found("alpha")


def test_hooks_and_keyword_search_load_only_the_standard_library(shop):
    shop.chat(said(PROMPT))
    shop.run("reseed", "--convert-only")
    script = (
        "import sys; known = set(sys.modules); from pipeline.privacy.scope import scope_of;"
        "from pipeline.brief import composing as brief, prompt;"
        "from pipeline.search import recall as search; scope = scope_of(sys.argv[1]);"
        "brief.compose(scope, branch='main'); search.recall('ledger', scope, keywords=True);"
        "prompt.recall_for_prompt('ledger drift', scope, session_key='', given=());"
        "print(*set(sys.modules) - known)"
    )
    loaded = set(shop.run("-c", script, shop.folder, program="python").stdout.split())
    assert {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names == {"pipeline"}
    assert not loaded & {
        "dataclasses",
        "subprocess",
        "pipeline.scrub.engine",
        "pipeline.views.palace",
    }
