"""A host is given no more context than it passes on, and only when it takes any."""

import pytest

from pipeline.archive import store
from pipeline.hook import state
from pipeline.learnings import upkeep
from pipeline.memory import Memory
from pipeline.privacy.scope import scope_of
from tests.hook.calls import context_of, fire
from tests.learnings.workspace import HEADER, HEADING, LOG, row

pytestmark = pytest.mark.usefixtures("no_worker")

WORDY = "these other three would never agree about which thing their first order could cover " * 3


@pytest.mark.parametrize("is_prepared", [False, True])
def test_the_largest_brief_stays_under_the_cap_of_a_host_that_has_one(user, chat, is_prepared):
    user.configure(brief_tokens=2400)
    user.write(chat.folder / LOG, HEADING + HEADER + "".join(row(n, WORDY) for n in range(60)))
    scope = scope_of(chat.folder)
    upkeep.refresh(scope)
    memory = Memory(scope, "model")
    memory.catch_up()
    if is_prepared:
        memory.prepare_brief("gemini")
        assert memory.prepared_brief("gemini")
    assert len(memory.brief(branch="main", host="gemini").text) > 10_000
    brief = context_of(fire(user, "SessionStart", chat, source="startup"))
    assert 9_000 < len(brief) <= 10_000
    assert brief.endswith("</palace-keeper-memory>")


@pytest.mark.usefixtures("history")
@pytest.mark.parametrize("is_compacted", [False, True])
def test_nothing_is_logged_as_given_at_a_prompt_in_cursor(user, chat, is_compacted):
    user.configure(prompt_recall=True)
    state.change(f"cursor/{chat.id}", compacted=is_compacted)
    prompt = "Why is the invoice queue called zebra-jobs, and who owns that prefix?"
    reply = fire(user, "UserPromptSubmit", chat, prompt=prompt, conversation_id=chat.id)
    assert reply == {"continue": True}
    assert not state.recent_injections(store.stamps())
    assert "zebra-jobs" in context_of(fire(user, "UserPromptSubmit", chat, prompt=prompt))
