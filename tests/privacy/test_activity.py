"""Activity under the rules that hold for all text, and under its own switch."""

from datetime import datetime, timezone

import pytest

from pipeline.archive import store
from pipeline.memory import Memory
from pipeline.views.palace import segments
from tests.learnings.workspace import made_up_key
from tests.support.archive import put_in_archive
from tests.support.chats import Chat
from tests.test_mcp import call


@pytest.fixture
def chat(user):
    chat = Chat(user, user.repository()).say("Deploy it", "")
    chat.run("deploy --to quokka", "fatal: wombat is down", exit_code=3).edit("src/app.py")
    chat.run('git commit -m "Retry"', "[main 0abc123] Retry").append("assistant", "It is down.")
    return chat


def reseed(user, *options):
    return user.run("reseed", "--convert-only", *options)


def stored(chat):
    return [each for exchange in store.find(chat.id).exchanges for each in exchange.activity]


def test_it_is_shown_and_exported_but_is_in_no_segment(user, chat):
    reseed(user)
    text = (
        "$ deploy --to quokka  (failed, exit 3)\n  ! fatal: wombat is down\nedit src/app.py\n"
        '$ git commit -m "Retry"\ncommit 0abc123 Retry'
    )
    assert text in user.run("show", chat.id, "--activity").stdout
    assert text in user.run("export").stdout
    assert text in call(chat.folder, "read_session", session=chat.id)
    assert user.json("show", chat.id)["exchanges"][0]["activity"][3]["hash"] == "0abc123"
    for is_shared in (False, True):
        (segment,) = segments.cut(store.find(chat.id), shared=is_shared)
        assert not any(word in segment.text for word in ("quokka", "wombat", "0abc123"))


def test_secrets_and_private_spans_are_taken_out(user, chat):
    key = made_up_key()
    chat.run(f"deploy {key} <private>numbat</private>", f"error: {key} is wrong", exit_code=1)
    chat.run("palace-keeper erase --yes --text bilby")
    reseed(user)
    assert stored(chat)[-2][1:5] == (
        "deploy [REDACTED] [PRIVATE]",
        "failed",
        1,
        "error: [REDACTED] is wrong",
    )
    assert not any(map(user.files_holding, (key, "numbat", "bilby")))


def test_an_erased_text_and_a_new_rule_reach_it(user, chat):
    reseed(user)
    user.run("erase", "--text", "wombat", "--yes")
    user.write(user.data / "rules.yaml", "rules: [{kind: host, pattern: quokka}]")
    assert "quokka" not in str(Memory(None, "person").session(chat.id))
    user.run("scrub", "--yes")
    chat.say("And now?")
    reseed(user, "--rebuild")
    assert stored(chat)[0].errors == "fatal: [ERASED] is down"
    assert not user.files_holding("wombat") + user.files_holding(
        "quokka", under=user.data / "archive"
    )


def test_a_transcript_that_shrinks_takes_none_away(user, chat):
    reseed(user)
    before = stored(chat)
    chat.path.write_bytes(b"".join(chat.path.read_bytes().splitlines(keepends=True)[:2]))
    reseed(user)
    assert stored(chat) == before


def test_switched_off_it_is_neither_stored_nor_shown_and_nothing_is_deleted(user, chat):
    reseed(user)
    user.configure(activity=False)
    chat.say("Again", "").run("deploy --to numbat").edit("b.py").append("assistant", "Done.")
    reseed(user)
    first, second = user.json("show", chat.id)["exchanges"]
    assert (first["activity"], first["notes"][0]["text"], second["files"]) == (
        [],
        "Retry",
        ["b.py"],
    )
    assert "quokka" not in user.run("export", "--json").stdout
    assert (len(stored(chat)), user.files_holding("numbat")) == (4, [])
    user.configure(activity=True)
    reseed(user)
    assert len(stored(chat)) == 6


def as_in_format_1(user, chat):
    """The archive of a release that kept no activity."""
    put_in_archive(store.find(chat.id).without_activity())
    path = store.path_of(f"claude-code/{chat.id}")
    path.write_bytes(path.read_bytes().replace(b'"format": 2', b'"format": 1'))


def test_an_old_session_gains_it_from_its_transcript(user, chat):
    reseed(user)
    as_in_format_1(user, chat)
    reseed(user)
    assert len(stored(chat)) == 4


@pytest.mark.parametrize("goes_on", [False, True])
def test_after_a_text_was_erased_it_waits_for_a_reread(user, chat, goes_on):
    user.configure(activity=False)
    reseed(user)
    user.run("erase", "--text", "quokka", "--yes")
    user.configure(activity=True)
    if goes_on:
        chat.append("assistant", "Still down.")
    assert "--reread" in reseed(user).stderr
    assert not user.files_holding("quokka")
    reseed(user, "--reread")
    assert len(stored(chat)) == 4


def test_a_reread_gives_an_exchange_its_activity_without_the_text_that_it_lost(user, chat):
    chat.append("assistant", "Tell quokka.")
    user.configure(activity=False)
    user.run("erase", "--text", "quokka", "--yes")
    user.configure(activity=True)
    reseed(user)
    assert stored(chat) == []
    reseed(user, "--reread")
    assert stored(chat)[0].text == "deploy --to [ERASED]"


def test_erased_it_stays_away_and_all_else_stays(user, chat):
    reseed(user)
    before = store.find(chat.id)
    preview = user.run("erase", "--activity", status=1).stdout
    assert ("the activity of 1 exchange" in preview, store.find(chat.id)) == (True, before)
    user.run("erase", "--activity", "--yes")
    assert store.find(chat.id) == before.without_activity()
    chat.time = datetime.now(timezone.utc)
    chat.say("Again", "").run("deploy --to numbat")
    reseed(user, "--reread")
    assert [action.text for action in stored(chat)] == ["deploy --to numbat"]
    assert not any(map(user.files_holding, ("quokka", "wombat", "0abc123")))


def test_the_first_run_after_an_upgrade_says_what_is_now_kept(user, chat):
    assert "activity" not in reseed(user).stderr
    as_in_format_1(user, chat)
    assert "erase --activity" in user.run("sessions").stderr
    assert "activity" not in reseed(user).stderr
