"""What the clients of .ci/run-more-hosts once stored is still captured, and still briefs others."""

import pytest

from tests.clients import recordings, scenario
from tests.clients.more_clients import MORE
from tests.hook.calls import context_of, fire
from tests.support.chats import Chat


@pytest.mark.parametrize("name", MORE)
def test_a_recorded_chat_is_remembered_and_claude_code_is_briefed_on_it(
    user, shop, name, no_worker
):
    host = recordings.replay(name, user)
    user.run("reseed", "--convert-only")
    scenario.assert_remembered(user, host.NAME)
    assert "zebra-jobs" in context_of(fire(user, "SessionStart", Chat(user, shop)))
