"""What looks like a marker loses nothing that was said, and the person is told."""

import pytest

from pipeline.archive import store
from pipeline.model.marking import mark
from tests.hook.calls import fire, wait_for_capture
from tests.support.chats import Chat


@pytest.fixture
def chat(user):
    return Chat(user, user.repository()).say("Plan the launch.", "In May.")


def reseed(user):
    return user.run("reseed", "--convert-only").stderr


def last(chat):
    return store.find(chat.id).exchanges[-1]


@pytest.mark.parametrize(
    "paste",
    [
        '```python\nKEEP_OUT = "<no-memory>"\n```',
        "~~~\n<no-memory>\n~~~",
        '\n    if "<no-memory>" in prompt:\n        return',
        '<pasted_content id="1">\nType <no-memory> to opt out.\n</pasted_content id="1">',
    ],
)
def test_a_pasted_marker_erases_nothing_and_a_warning_says_how_to(user, chat, paste):
    reseed(user)
    chat.say(f"What does this do?\n{paste}", "It opts out.")
    assert f"palace-keeper erase --session {chat.id}" in reseed(user)
    assert len(store.find(chat.id).exchanges) == 2
    chat.say("Thanks.")
    assert reseed(user) == ""


@pytest.mark.parametrize(
    "prompt", ["```\ncode\n```\n<no-memory>", "Forget it.\n    <no-memory>", "```\ncut <no-memory>"]
)
def test_a_marker_beside_code_still_keeps_the_chat_out(user, chat, prompt):
    reseed(user)
    chat.say(prompt)
    reseed(user)
    assert user.files_holding("launch") == []


def test_an_unclosed_tag_in_an_answer_hides_nothing_but_a_pair_does(user, chat):
    chat.say("Why?", "It logs <private> for it. So <private>okapi</private> is <private> too.")
    assert reseed(user) == ""
    assert last(chat).answer == "It logs <private> for it. So [PRIVATE] is <private> too."


def test_a_pair_holds_across_a_tool_call(user, chat):
    call = {"type": "tool_use", "id": "1", "name": "Read", "input": {}}
    chat.say("Look.", "First <private>okapi").append("assistant", [call])
    chat.append("assistant", [{"type": "text", "text": "okapi</private> and done."}])
    reseed(user)
    assert (last(chat).narration, last(chat).closing) == (("First [PRIVATE]",), " and done.")


def test_an_unclosed_tag_in_a_prompt_hides_the_rest_and_the_next_hook_says_so_once(user, chat):
    fire(user, "Stop", chat.say("The log says <private> and then okapi."))
    wait_for_capture(user)
    assert last(chat).prompt == "The log says [PRIVATE]"
    assert "never closed" in fire(user, "UserPromptSubmit", chat, prompt="Go on.")["systemMessage"]
    assert "systemMessage" not in fire(user, "UserPromptSubmit", chat, prompt="And on.")
    assert "never closed" in user.run("status").stdout


BRIEF = mark("Latest work:\n- 3 May: refunds are off\n  Outcome: done\nSaved learnings:\n- Tabs")


@pytest.mark.parametrize("cut_after", ["refunds are", "Outcome: done", "- Tabs"])
@pytest.mark.parametrize("gap", ["\n", "\n\n", "\r\n"])
def test_a_pasted_brief_that_was_cut_off_leaves_the_persons_words(user, chat, cut_after, gap):
    start = BRIEF[: BRIEF.index(cut_after) + len(cut_after)]
    chat.say(f"I was given\n{start}{gap}Why is that?\n- it is stale\n{BRIEF}\nAnd that?")
    reseed(user)
    assert last(chat).prompt == "I was given\nWhy is that?\n- it is stale\nAnd that?"


def test_a_dictated_learning_is_announced_with_its_undo(user, chat):
    fire(user, "Stop", chat.say("remember this: we deploy with Helm"))
    wait_for_capture(user)
    told = fire(user, "UserPromptSubmit", chat, prompt="Go on.")["systemMessage"]
    user.run(*told.split("`")[1].split()[1:], cwd=chat.folder)
    assert user.json("learnings", cwd=chat.folder) == []
