import shutil
from datetime import datetime, timedelta, timezone

import pytest

from pipeline.archive import store
from pipeline.base import folders
from pipeline.privacy import erasures
from pipeline.privacy.targets import Target
from tests.support.chats import START, Chat
from tests.support.palace import palace_folder, palace_text


@pytest.fixture
def shop(user):
    return user.repository()


@pytest.fixture
def chat(user, shop):
    chat = Chat(user, shop).say("Plan the launch.", "In May.")
    return chat.say("We are buying Okapi\nHoldings.", "I will call it okapi_holdings_deal.")


def reseed(user, *options):
    user.run("reseed", "--convert-only", *options)


def fork(user, chat):
    copy = Chat(user, chat.folder, start=START + timedelta(hours=1))
    copy.path.write_text(chat.path.read_text().replace(chat.id, copy.id))
    return copy.say("Only in the fork.")


def prompts(chat):
    return [exchange.prompt for exchange in store.find(chat.id).exchanges]


def assert_gone_for_good(user, word):
    for options in (None, (), ("--rebuild",)):
        if options is not None:
            reseed(user, *options)
        assert user.files_holding(word) == user.files_holding(word.lower()) == []


def test_it_shows_what_would_go_and_does_nothing_unasked(user, chat):
    reseed(user)
    result = user.run("erase", "--session", chat.id[:8], status=1)
    assert "all 2 exchanges (Plan the launch.)" in result.stdout
    assert "--yes" in result.stderr
    user.run("erase", "--everything", "--dry-run", "--yes")
    assert len(prompts(chat)) == 2


def test_a_session_goes_with_its_learnings_and_its_copies_in_earlier_and_later_forks(user, chat):
    chat.say("remember this: the Okapi deal closes in June")
    earlier = fork(user, chat)
    reseed(user)
    user.run("erase", "--session", chat.id, "--yes")
    later = fork(user, chat)
    chat.say("A late word on Okapi.")
    assert_gone_for_good(user, "Okapi")
    assert prompts(earlier) == prompts(later) == ["Only in the fork."]
    assert len(store.stamps()) == 2


def test_a_learning_goes_with_its_exchange_although_it_was_filed_from_a_fork(user, shop, chat):
    chat.say("Remember this: the Okapi deal closes in June.")
    copy = fork(user, chat).say("Remember this: we always round prices half to even.")
    reseed(user, copy.path)
    reseed(user)
    assert user.json("erase", "--session", chat.id, "--yes")["learnings"] == 1
    assert_gone_for_good(user, "Okapi")
    assert "half to even" in user.run("learnings", cwd=shop).stdout


def test_a_text_goes_wherever_it_stands_and_the_rest_stays(user, shop, chat):
    reseed(user)
    user.run("remember", "--topic", "Deal", "--decision", "Never name OKAPI in commits", cwd=shop)
    user.write(folders.damaged() / "claude-code.other.1.json", '{"prompt": "about\\nOkapi')
    Chat(user, shop, branch="okapi").say("Not yet archived: Okapi.")
    user.run("erase", "--text", "-", "--yes", stdin="okapi\n")
    fork(user, chat.say("And then?"))
    assert_gone_for_good(user, "Okapi")
    assert user.files_holding("OKAPI") == []
    assert prompts(chat) == ["Plan the launch.", "We are buying [ERASED]\nHoldings.", "And then?"]
    assert user.json("reseed", "--convert-only", "--rebuild")["converted"] == 0

    shutil.rmtree(store.path_of("claude-code/any").parent)
    assert_gone_for_good(user, "Okapi")


def test_a_project_goes_although_its_folder_is_gone(user, shop, chat):
    other = Chat(user, user.repository("blog")).say("Fix the feed.")
    reseed(user)
    Chat(user, shop).say("Okapi, in a chat that was never imported.")
    shutil.rmtree(shop)
    user.run("erase", "--project", shop, "--yes")
    assert_gone_for_good(user, "Okapi")
    assert [session["id"] for session in user.json("sessions")] == [other.id]


def test_a_span_of_time_goes_and_the_chat_carries_on(user, chat):
    reseed(user)
    user.run("erase", "--since", "2026-03-02T09:01", "--until", "2026-03-02", "--yes")
    chat.time += timedelta(days=1)
    chat.say("The next day.")
    assert_gone_for_good(user, "Okapi")
    assert prompts(chat) == ["Plan the launch.", "The next day."]


def test_everything_goes_and_new_chats_are_captured(user, shop, chat):
    reseed(user)
    user.run("erase", "--everything", "--yes")
    new = Chat(user, shop, start=datetime.now(timezone.utc)).say("A fresh start.")
    assert_gone_for_good(user, "Okapi")
    assert [session["id"] for session in user.json("sessions")] == [new.id]


def test_the_palace_forgets_in_both_modes_also_after_an_outage_and_a_purge_clears_its_files(
    user, chat, cheap_palace
):
    chat.say(
        "Why?", "We decided to use OkapiLedger because `OkapiLedger` and `CartTotal` are fast."
    )
    user.run("reseed")
    user.run("reseed", "--extract", "general")
    assert palace_text().count("We decided to use OkapiLedger") == 2

    user.configure(mempalace_command=["gone", "mempalace"])
    user.run("erase", "--text", "okapi", "--yes", status=1)
    assert user.files_holding("Okapi") == []
    assert "still holds" in user.run("status").stdout
    user.configure()
    user.run("reseed")
    assert "okapi" not in palace_text().lower()
    assert palace_text().count("We decided to use [ERASED]Ledger") == 2

    assert "--purge" in user.run("erase", "--everything", "--yes").stderr
    assert user.files_holding("Okapi", under=palace_folder().parent)
    user.run("erase", "--purge")
    for word in ("Okapi", "CartTotal"):
        assert user.files_holding(word, under=palace_folder().parent) == []
    assert palace_text() == ""


@pytest.mark.parametrize(
    ("typed", "stored", "left"),
    [
        ("\ufeffOkapi Holdings\r\n", "buy okapi\n holdings", "buy [ERASED]"),
        ("Zoe\u0308", "ask ZO\u00cb or zoe\u0308", "ask [ERASED] or [ERASED]"),
        ("act", "[REDACTED] act", "[REDACTED] [ERASED]"),
        ("erased", "[ERASED] erased", "[ERASED] [ERASED]"),
        ("key [REDACTED]", "the key [REDACTED].", "the [ERASED]."),
        ("a.c", "abc a.c", "abc [ERASED]"),
    ],
)
def test_a_text_is_found_however_it_was_typed_but_not_inside_a_marker(typed, stored, left):
    assert Target.of_text(typed).without_text(stored) == left


def test_it_says_that_a_text_stays_in_a_projects_name(user, chat):
    Chat(user, user.repository("okapi-portal")).say("Hello.")
    assert "[ERASED]-portal" in user.run("erase", "--text", "okapi", "--yes").stderr
    assert "Names" not in user.run("erase", "--text", "launch", "--yes").stderr


def test_the_palace_forgets_although_our_segments_were_deleted(user, shop, chat, cheap_palace):
    Chat(user, shop).say("Fix the feed.")
    user.run("reseed")
    shutil.rmtree(user.data / "segments")
    user.run("erase", "--session", chat.id, "--yes")
    left = palace_text()
    assert "Okapi" not in left and "Fix the feed." in left


def test_it_needs_no_mempalace_if_nothing_was_ever_mined(user, chat):
    user.configure(mempalace_command=["gone", "mempalace"])
    user.run("erase", "--text", "okapi", "--yes")
    assert user.files_holding("Okapi") == []


def test_a_mistaken_choice_erases_nothing(user):
    user.run("erase", "--everything", "--session", "3f2a", "--yes", status=2)
    backwards = ("--since", "2026-03-03", "--until", "2026-03-01", "--yes")
    assert "ends before it starts" in user.run("erase", *backwards, status=1).stderr
    assert erasures.read().spans == ()


@pytest.mark.parametrize(
    "stored",
    ["**blue** heron", "blue `heron`", "_blue_ _heron_", "[blue](b.md) heron", "blue\n> **her**on"],
)
def test_a_text_is_found_where_markdown_interrupts_it(stored):
    left = Target.of_text("blue heron").without_text(f"A {stored} flew.")
    assert "[ERASED]" in left and "blue" not in left and "her" not in left


def test_matches_inside_words_are_shown_and_can_be_spared(user, shop):
    chat = Chat(user, shop).say("Ann is planning, says _ann_.")
    assert "inside planning (1)" in user.run("erase", "--text", "Ann", "--dry-run").stdout
    user.run("erase", "--text", "Ann", "--whole-words", "--yes")
    assert prompts(chat) == ["[ERASED] is planning, says _[ERASED]_."]


def test_a_declined_erase_writes_nothing_and_an_agreed_one_imports_no_other_chat(user, chat):
    Chat(user, user.repository("blog")).say("Nothing of the kind.")
    assert chat.id in user.run("erase", "--text", "okapi", status=1).stdout
    assert not user.data.exists()
    user.run("erase", "--text", "okapi", "--yes")
    assert len(store.stamps()) == 1
    assert_gone_for_good(user, "Okapi")


def test_a_spans_preview_counts_the_chats_that_are_not_imported(user, chat):
    assert user.json("erase", "--everything", "--dry-run")["unimported"] == 1


def test_a_project_goes_without_the_learnings_for_all_projects(user, shop, chat):
    user.run("remember", "Answer in English", "--all-projects", cwd=shop)
    user.run("remember", "The Okapi deal closes in June", cwd=shop)
    user.run("erase", "--project", shop, "--yes")
    assert [each["decision"] for each in user.json("learnings")] == ["Answer in English"]


def test_an_unreadable_transcript_is_named_and_stays_the_last_error(user, chat):
    broken = user.write(chat.path.with_name("okapi-notes.jsonl"), "not a chat\n")
    user.run("reseed", "--convert-only", status=None)
    assert f"Could not look in {broken}" in user.run("erase", "--text", "okapi", "--yes").stderr
    assert "[ERASED]-notes.jsonl" in user.json("status")["last_error"]


@pytest.mark.parametrize("options", [(), ("--whole-words",)])
@pytest.mark.parametrize("begun", ["", "Looking up Okapi"])
def test_a_reply_that_was_being_written_is_kept_without_the_text(user, shop, begun, options):
    chat = Chat(user, shop).say("Who owns Okapi? Ask the okapis.", begun)
    chat.append("assistant", [{"type": "tool_use", "id": "1", "name": "Read", "input": {}}])
    user.run("erase", "--text", "okapi", "--yes", *options)
    chat.append("assistant", [{"type": "text", "text": "A trust owns **OKAPI**, not okapis."}])
    chat.say("Thanks.")
    for _ in range(2):
        reseed(user, "--rebuild")
        first, _ = store.find(chat.id).exchanges
        plural = "okapis" if options else "[ERASED]s"
        assert first.closing == f"A trust owns **[ERASED]**, not {plural}."
        assert first.narration == (("Looking up [ERASED]",) if begun else ())
