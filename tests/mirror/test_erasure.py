"""Erasure wins, in any order of events."""

import io
import shutil
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.base import terminal
from pipeline.privacy.reconciling import common
from pipeline.privacy.targets import Target
from tests.faults.outcome import holding
from tests.mirror.computers import sync
from tests.support.chats import START
from tests.support.palace import drawers

DAY = START.date().isoformat()


def nowhere(text, *places):
    return [path for place in places for path in holding(text, getattr(place, "data", place))] == []


@pytest.mark.parametrize("where", ["its own computer", "the other"])
@pytest.mark.parametrize("how", ["session", "text", "day", "project", "everything"])
def test_what_is_erased_is_nowhere_after_one_run_on_each(laptop, desktop, folder, how, where):
    chat = laptop.chat().say("Remember this: the host is called wombat.").say("Thanks.")
    laptop.chat(laptop.clone("blog", "git@example.com:acme/blog.git")).say("It stays")
    sync(laptop, desktop)
    first, second = (laptop, desktop) if where == "its own computer" else (desktop, laptop)
    options = {
        "session": ["--session", chat.id],
        "text": ["--text", "wombat"],
        "day": ["--since", DAY, "--until", DAY],
        "project": ["--project", first.shop],
        "everything": ["--everything"],
    }[how]
    assert second.subfolder.name in first.do("erase", *options, "--yes").stderr
    assert not first.ask("status")["mirror"]["computers"][0]["caught_up"]
    second.sync()
    assert nowhere("wombat", laptop, desktop, folder)
    sync(first, second)
    assert laptop.sessions() == desktop.sessions()
    assert ("It stays" in laptop.prompts()) == (how != "everything")
    assert len(laptop.prompts()) == {"text": 3, "everything": 0}.get(how, 1)
    assert laptop.learnings() == desktop.learnings()
    assert len(laptop.learnings()) == (how == "text")
    assert first.ask("status")["mirror"]["computers"][0]["caught_up"]


def test_erase_reads_the_mirror_first_and_says_what_it_cannot_reach(laptop, desktop, folder):
    chat = laptop.chat().say("The wombat was sent")
    laptop.do("remember", "The wombat is a learning")
    laptop.sync()
    preview = desktop.ask("erase", "--text", "wombat", "--dry-run")
    assert [each["session"] for each in preview["sessions"]] == [f"claude-code/{chat.id}"]
    assert desktop.sessions() == {}
    assert "same command there" in desktop.do("erase", "--text", "wombat", "--yes").stderr
    laptop.sync()
    assert nowhere("wombat", laptop, desktop, folder)
    assert laptop.prompts() == ["The [ERASED] was sent"]


def test_a_computer_that_was_off_brings_nothing_back(laptop, desktop, computer, folder):
    chat, other = laptop.chat().say("The wombat is here"), laptop.chat().say("And the okapi")
    old = laptop.remember("Pets", "Feed the wombat")
    gone = laptop.remember("Walks", "Take the quokka out")
    sync(laptop, desktop)
    desktop.do("erase", "--text", "wombat", "--yes")
    desktop.do("erase", "--session", other.id, "--yes")
    desktop.do("learnings", "remove", gone)
    desktop.sync()
    new = computer("new")
    assert all(nowhere(word, new) for word in ("wombat", "okapi", "quokka"))
    chat.say("Later")
    other.say("More of the okapi")
    laptop.do("remember", "--topic", "Pets", "Feed nobody", "--replaces", old)
    sync(laptop, desktop, new)
    for word in ("wombat", "okapi", "quokka"):
        assert nowhere(word, laptop, desktop, new, folder)
    assert new.prompts() == ["Later", "The [ERASED] is here"]
    assert new.learnings() == ["Feed nobody"]


@pytest.fixture
def apart(computer):
    """Two with one chat and its fork, between which files move only when they are told to."""
    one, two = computer("one", view=True), computer("two", view=True)
    chat = one.chat().say("The wombat met the okapi, twice.", "An okapi and a wombat, then.")
    fork = one.chat()
    fork.path.write_text(chat.path.read_text().replace(chat.id, fork.id))
    fork.say("In the fork")
    one.do("remember", "The wombat likes the okapi")
    meet(one, two)
    return one, two, chat


def meet(one, two):
    for sender, receiver in ((one, two), (two, one), (one, two)):
        sender.sync()
        sender.deliver_to(receiver)
    two.sync()
    two.deliver_to(one)


def test_two_computers_erase_different_texts_from_one_exchange(apart):
    one, two, _ = apart
    one.do("erase", "--text", "wombat", "--yes")
    two.do("erase", "--text", "okapi", "--yes")
    meet(one, two)
    assert all(nowhere(word, one, two, one.shared, two.shared) for word in ("wombat", "okapi"))
    assert one.sessions() == two.sessions()
    assert one.prompts() == ["In the fork", *["The [ERASED] met the [ERASED], twice."] * 2]
    assert one.learnings() == two.learnings() == ["The [ERASED] likes the [ERASED]"]


def test_one_erases_a_text_and_the_other_all_of_that_exchange(apart):
    one, two, chat = apart
    one.do("erase", "--text", "wombat", "--yes")
    two.do("erase", "--session", chat.id, "--yes")
    meet(one, two)
    assert one.prompts() == two.prompts() == ["In the fork"]
    assert nowhere("twice", one, two, one.shared, two.shared)


@pytest.mark.parametrize("first", ["ledger.json", "sessions"])
def test_the_marks_and_the_sealed_exchange_may_arrive_in_either_order(apart, first):
    one, two, _ = apart
    two.do("erase", "--text", "wombat", "--yes")
    two.deliver_to(one, only=lambda path: path.parts[0] == first)
    one.sync()
    assert nowhere("wombat", one) == (first == "ledger.json")
    one.deliver_to(two)
    meet(two, one)
    assert one.prompts() == two.prompts()
    assert one.prompts() == ["In the fork", *["The [ERASED] met the okapi, twice."] * 2]


def test_a_reply_that_went_on_meanwhile_is_kept_without_the_text(laptop, desktop, folder):
    chat = laptop.chat().say("Where is the wombat?", "Looking.")
    sync(laptop, desktop)
    desktop.do("erase", "--text", "wombat", "--yes")
    chat.append("assistant", [{"type": "text", "text": "The wombat is in the garden."}])
    sync(laptop, desktop)
    assert nowhere("wombat", laptop, desktop, folder)
    assert desktop.sessions()[chat.id].exchanges[0].answer.endswith("[ERASED] is in the garden.")


def test_chats_without_times_lose_the_text_too(laptop, desktop, folder):
    source = laptop.write("chat.txt", "> Go on\nThe wombat.\n\n> Go on\nIt stays.\n\n> Bye\nBye.\n")
    laptop.do("reseed", source, "--convert-only")
    desktop.sync()
    desktop.do("erase", "--text", "wombat", "--yes")
    sync(laptop, desktop)
    assert nowhere("wombat", laptop, desktop, folder)
    (session,) = laptop.sessions().values()
    assert [each.answer for each in session.exchanges] == ["The [ERASED].", "It stays.", "Bye."]


def test_a_span_reaches_what_the_other_had_not_sent_and_nothing_else(laptop, desktop, folder):
    laptop.chat().say("Remember this: the wombat is unsent.")
    laptop.chat(start=START + timedelta(days=9)).say("It stays")
    laptop.do("remember", "Saved today")
    desktop.do("erase", "--project", desktop.shop, "--until", DAY, "--yes")
    sync(laptop, desktop)
    assert nowhere("wombat", laptop, desktop, folder)
    assert (desktop.prompts(), desktop.learnings()) == (["It stays"], ["Saved today"])


def test_an_unsent_learning_goes_if_it_was_saved_before_the_erase(laptop, desktop):
    laptop.do("remember", "The wombat came before")
    desktop.do("erase", "--everything", "--yes")
    laptop.do("remember", "Okapis are for afterwards")
    sync(laptop, desktop)
    assert laptop.learnings() == desktop.learnings() == ["Okapis are for afterwards"]


def test_no_span_reaches_or_leaves_a_project_that_is_kept_alone(laptop, desktop):
    desktop.configure(projects={"shop": {"mirror": False}})
    desktop.chat().say("Alone")
    laptop.chat().say("On the laptop")
    sync(laptop, desktop)
    desktop.do("erase", "--project", desktop.shop, "--yes")
    desktop.chat(desktop.clone("blog", "git@example.com:acme/blog.git")).say("Shared")
    desktop.chat(desktop.clone("shop", "git@example.com:other/shop.git")).say("Alone too")
    sync(desktop, laptop)
    assert laptop.prompts() == ["On the laptop", "Shared"]
    laptop.do("erase", "--everything", "--yes")
    sync(desktop, laptop)
    assert (laptop.prompts(), desktop.prompts()) == ([], ["Alone too"])


@pytest.mark.parametrize("joins", ["first", "second"])
def test_joining_asks_before_an_old_erase_takes_the_others_chats(computer, monkeypatch, joins):
    afresh, full = computer("afresh", join=False), computer("full", join=False)
    afresh.do("erase", "--everything", "--yes")
    full.chat().say("Years of work")
    first, second = (afresh, full) if joins == "first" else (full, afresh)
    first.join()
    second.sync()
    monkeypatch.setattr(terminal, "can_ask", lambda: True)
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    assert "1 more chat" in second.do("mirror", second.shared, status=1).stderr
    sync(afresh, full)
    assert full.prompts() == ["Years of work"]


def test_mempalace_returns_nothing_that_was_erased_elsewhere(laptop, desktop, cheap_palace):
    laptop.chat().say("Why is the wombat so slow today?", "An index is missing from its table.")
    laptop.sync()
    desktop.do("reseed")
    with desktop.in_use():
        assert "wombat" in str(drawers())
    laptop.do("erase", "--text", "wombat", "--yes")
    desktop.do("mirror")
    with desktop.in_use():
        assert "wombat" not in str(drawers())


def test_erased_activity_and_the_marker_travel(laptop, desktop, folder):
    laptop.chat().say("It stays").run("make wombat")
    chat = laptop.chat().say("The okapi")
    sync(laptop, desktop)
    desktop.do("erase", "--activity", "--yes")
    chat.say("<no-memory> please")
    sync(laptop, desktop)
    assert all(nowhere(word, laptop, desktop, folder) for word in ("wombat", "okapi"))
    assert desktop.prompts() == laptop.prompts() == ["It stays"]


def test_a_retired_computer_is_forgotten_and_its_chats_are_taken_over(laptop, desktop, computer):
    laptop.chat().say("The wombat was here")
    laptop.chat().say("It stays")
    laptop.do("remember", "We bill monthly")
    laptop.sync()
    retired = laptop.subfolder
    desktop.do("erase", "--text", "wombat", "--yes")
    assert "The mirror has: " in desktop.do("mirror", "--forget", "nobody", status=1).stderr
    desktop.do("mirror", "--forget", retired.name)
    assert list(desktop.shared.iterdir()) == [desktop.subfolder]
    assert desktop.ask("status")["mirror"]["computers"] == []
    new = computer("new")
    assert new.prompts() == ["It stays", "The [ERASED] was here"]
    assert new.learnings() == ["We bill monthly"]
    laptop.sync()  # it was not so retired after all
    assert nowhere("wombat", laptop, desktop.shared)


@pytest.mark.parametrize("fault", ["cut short", "not there yet", "excluded here"])
def test_a_computer_is_not_forgotten_while_that_would_lose_a_chat(laptop, desktop, fault):
    laptop.chat().say("The only copy")
    laptop.sync()
    (file,) = laptop.subfolder.glob("sessions/*/*")
    if fault == "cut short":
        file.write_bytes(file.read_bytes()[:90])
    elif fault == "not there yet":
        shutil.move(file, file.with_name(f".{file.name}.icloud"))
    else:
        desktop.configure(exclude=["shop"])
    desktop.do("mirror", "--forget", laptop.subfolder.name, status=1)
    assert list(file.parent.iterdir())


WORDS = st.lists(st.sampled_from(["red", "green", "blue", "redder", "the", "a,", "b.\n"]))


@given(WORDS, st.sampled_from(["red", "the red", "een"]), st.sampled_from(["blue", "red the"]))
def test_what_two_erasures_leave_has_neither_text(words, first, second):
    targets, text = list(map(Target.of_text, (first, second))), " ".join(words)
    one, other = (target.without_text(text) for target in targets)
    left = common(one, other)
    assert left == common(other, one) == common(left, one) == common(left, other)
    assert all(target.without_text(left) == left for target in targets)
    assert common(text, one) == one
