"""A secret that is known goes from everywhere."""

from base64 import b64encode
from urllib.parse import quote

import pytest

from pipeline.archive import store
from pipeline.ingest.convert import Converter
from tests.learnings.workspace import LOG, row, with_log
from tests.support.chats import Chat
from tests.support.made_up import random_text

RANDOM = random_text(1, 28)
GUESSABLE = "Okapi" + "2031x"


@pytest.fixture
def shop(user):
    return user.repository()


def reseed(user, *sources):
    return user.run("reseed", "--convert-only", *sources).stderr


def said(chat):
    return " ".join(store.find(chat.id).texts())


def test_it_goes_from_the_learnings_that_were_filed_before_it_was_labelled(user, shop):
    chat = Chat(user, shop).say(f"remember this: staging takes {GUESSABLE} at the gate")
    reseed(user)
    user.run("brief", cwd=shop)
    assert user.files_holding(GUESSABLE)
    chat.say(f"DB_PASSWORD={GUESSABLE}")
    reseed(user)
    assert user.files_holding(GUESSABLE) == []
    assert user.json("learnings", cwd=shop)[0]["decision"] == "staging takes [REDACTED] at the gate"


def test_a_warning_names_the_log_that_holds_it(user):
    shop = with_log(user, row("Staging", f"It takes {GUESSABLE} at the gate"))
    Chat(user, shop).say(f"DB_PASSWORD={GUESSABLE}")
    warning = reseed(user)
    assert str(shop / LOG) in warning and GUESSABLE not in warning


@pytest.mark.parametrize("written", [str, quote, lambda text: b64encode(text.encode()).decode()])
@pytest.mark.parametrize("is_label_first", [True, False])
def test_a_random_one_goes_from_other_chats_in_any_order(user, shop, written, is_label_first):
    bare = Chat(user, user.repository("blog")).say(f"It says {written(RANDOM)} there.")
    labelled = Chat(user, shop).say(f"API_KEY={RANDOM}")
    for chat in (labelled, bare) if is_label_first else (bare, labelled):
        reseed(user, chat.path)
    assert "It says [REDACTED] there." in said(bare)
    assert user.files_holding(written(RANDOM)) == []


def test_the_search_of_other_chats_is_finished_after_a_crash(user, shop):
    Chat(user, shop).say(f"It says {RANDOM} there.")
    reseed(user)
    labelled = Chat(user, shop).say(f"API_KEY={RANDOM}")
    list(Converter().convert(labelled.path))
    labelled.path.unlink()
    reseed(user)
    assert user.files_holding(RANDOM) == []


def test_a_random_one_goes_from_remember_and_a_guessable_one_leaves_no_digest(user, shop):
    Chat(user, shop).say(f"DB_PASSWORD={GUESSABLE}")
    reseed(user)
    assert not (user.data / "archive/ledger/secrets.json").exists()
    Chat(user, shop).say(f"API_KEY={RANDOM}")
    reseed(user)
    user.run("remember", f"The gate opens with {RANDOM}", cwd=shop)
    assert user.json("learnings", cwd=shop)[0]["decision"] == "The gate opens with [REDACTED]"


@pytest.mark.parametrize("value", [RANDOM, GUESSABLE])
def test_a_label_counts_inside_a_private_span_and_in_tool_output(user, shop, value):
    hidden = Chat(user, shop).say(f"<private>DB_PASSWORD={value}</private>", f"I use {value} now.")
    reseed(user)
    assert "I use [REDACTED] now." in said(hidden)
    other = value.swapcase()
    chat = Chat(user, shop).say("Look at the settings.", "")
    chat.append("assistant", [{"type": "tool_use", "id": "1", "name": "Read", "input": {}}])
    output = f"PORT=80\nDB_PASSWORD={other}\n"
    chat.append("user", [{"type": "tool_result", "tool_use_id": "1", "content": output}])
    chat.append("assistant", [{"type": "text", "text": f"It is {other} there."}])
    reseed(user)
    assert "It is [REDACTED] there." in said(chat)


def test_a_bare_answer_to_a_question_for_a_password_is_one(user, shop):
    chat = Chat(user, shop).say("Log in.", "What is the database password?")
    reseed(user)
    chat.say(GUESSABLE, f"{GUESSABLE} worked.")
    reseed(user)
    assert user.files_holding(GUESSABLE) == []
    assert "[REDACTED] worked." in said(chat)
