"""Each file that we keep, damaged in each way that a disk or a power cut has."""

import random
import shutil

import pytest

from pipeline import health
from pipeline.archive import store
from pipeline.base import folders
from pipeline.model.session import Exchange, Session
from tests.faults import scenarios
from tests.faults.outcome import holding, outcome
from tests.faults.scenarios import WORD, run
from tests.hook.background import taken
from tests.hook.calls import fire
from tests.support.archive import put_in_archive
from tests.support.chats import Chat


def noise(size):
    return random.Random(size).randbytes(size)


DAMAGES = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "noise in its second half": lambda data: data[: len(data) // 2] + noise(len(data) // 2),
    "other JSON": lambda data: b"[1]",
}
every_damage = pytest.mark.parametrize("damage", DAMAGES.values(), ids=DAMAGES)


def spoil(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    return path.read_bytes()


def lived_in(user):
    """A home with every page of the ledger, and with one chat erased."""
    first, _, other = scenarios.imported_history(user)
    for command in (
        ("install-workspace", "--workspace", first.folder, "--no-import"),
        ("erase", "--session", other.id, "--yes"),
        *(["pause"], ["resume"], ["reseed"]),
    ):
        assert run(*command) == 0
    return first


@every_damage
def test_all_that_is_made_from_the_archive_is_made_again(user, idle_palace, damage):
    lived_in(user)
    expected = outcome()
    parts = [user.data / "derived", user.data / "segments", user.data / "run"]
    paths = sorted(path for part in parts for path in part.rglob("*") if path.is_file())
    assert {"index.sqlite3", "tasks.db", "filed.json"} <= {path.name for path in paths}
    # Segments are read again only with their record, so they count as one with it.
    one_of_each = {path.parent: path for path in paths if path.suffix != ".txt"}
    for damaged in (*([path] for path in one_of_each.values()), paths):
        for path in filter(lambda path: path.exists(), damaged):
            spoil(path, damage)
        assert run("reseed") == run("status") == 0, damaged
        assert run("recall", "invoices", "--keywords", "--all-projects") == 0
        assert outcome() == expected, damaged


def test_a_damaged_page_of_a_database_is_met_and_mended(user, idle_palace, capsys):
    """The header is sound, so the file opens, and the damage shows only in a later statement."""
    chat = lived_in(user)
    for path in (user.data / "derived").rglob("*.db"), (user.data / "derived").rglob("*.sqlite3"):
        path = next(path)
        for page in range(1, path.stat().st_size // 4096, 2):
            start = page * 4096
            spoil(path, lambda data, at=start: data[:at] + noise(4096) + data[at + 4096 :])
            chat.say(f"What of {path.stem}{page}?")
            assert run("reseed") == 0, (path, page)
            capsys.readouterr()
            assert run("recall", f"{path.stem}{page}", "--keywords", "--all-projects") == 0
            assert f"What of {path.stem}{page}?" in capsys.readouterr().out


@pytest.mark.parametrize("damage", [DAMAGES["cut short"], DAMAGES["other JSON"]])
def test_a_damaged_page_of_the_ledger_is_named_kept_and_lets_nothing_back(
    user, idle_palace, damage, capsys
):
    chat = lived_in(user)
    expected = outcome()
    pages = sorted((user.data / "archive" / "ledger").glob("*.json"))
    assert {"erased", "paused", "projects", "learnings"} <= {page.stem for page in pages}
    for page in pages:
        sound, spoiled = page.read_bytes(), spoil(page, damage)
        (user.data / "derived" / "tasks.db").unlink()
        capsys.readouterr()
        status, said = run("reseed"), capsys.readouterr().err
        assert "Unexpected" not in said
        assert status == 0 or f"{page} is damaged" in said
        with taken("capture"):
            fire(user, "SessionStart", chat)
        assert page.read_bytes() == spoiled
        assert holding("wombat", user.data) == []
        page.write_bytes(sound)
        assert run("reseed") == 0
        assert outcome() == expected, page


@every_damage
def test_every_damaged_session_is_kept_reported_and_made_again(user, idle_palace, damage, capsys):
    lived_in(user)
    expected = outcome()
    spoiled = [spoil(store.path_of(key), damage) for key in store.stamps()]
    assert run("reseed") == 0
    assert "set aside" in capsys.readouterr().err
    assert sorted(path.read_bytes() for path in folders.damaged().iterdir()) == sorted(spoiled)
    assert outcome() == expected


def test_a_damaged_session_with_no_transcript_is_set_aside_and_left_as_it_is(user, idle_palace):
    chat = lived_in(user)
    chat.path.unlink()
    spoiled = spoil(store.path_of(f"claude-code/{chat.id}"), DAMAGES["cut short"])
    assert run("reseed", "--convert-only") == 0
    assert "set aside" in health.last_error().error
    assert run("scrub") == 0
    assert [path.read_bytes() for path in folders.damaged().glob("*")] == [spoiled]


def test_a_new_rule_reaches_what_is_left_of_a_damaged_session(user, idle_palace):
    Chat(user, user.repository()).say(f"The host is\n{WORD}.", scenarios.FILLER)
    assert run("reseed") == 0
    shutil.rmtree(user.home / ".claude")
    spoil(store.path_of(*store.stamps()), lambda data: data[:-9] + b"\xff")
    scenarios.add_rule(user)
    assert run("scrub", "--yes") == 0
    assert holding(WORD, user.data) == []
    (set_aside,) = folders.damaged().iterdir()
    assert b"The host is\n[REDACTED]." in set_aside.read_bytes()


@every_damage
def test_a_chat_is_still_known_by_its_other_id_when_that_pointer_is_damaged(user, damage):
    session = Session("vscode", "its-own-id", (Exchange("Hello"),), aliases=("its-other-id",))
    put_in_archive(session)
    spoil(next(user.data.rglob("*.alias")), damage)
    assert store.key_for("vscode", ["its-other-id"]) == session.key


def test_the_loss_of_our_record_of_the_palace_doubles_nothing_and_embeds_nothing(
    user, cheap_palace
):
    scenarios.imported_history(user)
    expected = outcome(with_palace=True)
    spoil(next(user.data.rglob("filed.json")), DAMAGES["cut short"])
    cheap_palace.texts.clear()
    assert run("reseed") == 0
    assert [text for text in cheap_palace.texts if "invoices" in text] == []
    assert outcome(with_palace=True) == expected
