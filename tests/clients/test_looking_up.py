"""With nobody to ask, a real assistant knows of the skill, reads, and does not write."""

import pytest

from tests.clients.clients import ClaudeCode, Codex, CopilotCli, Gemini
from tests.learnings.workspace import standing
from tests.support.chats import Chat

pytestmark = [pytest.mark.client, pytest.mark.usefixtures("no_miner")]

RECALL, SAVE = "recall", "extract_and_save_learnings"


class AskingCopilotCli(CopilotCli):
    def variables(self):
        return {key: value for key, value in super().variables().items() if "ALLOW" not in key}


def look_up_and_save(user, shop, client, *options):
    """What the model was sent, and what was saved."""
    user.configure(brief_tokens=0)
    Chat(user, shop).say("Name the invoice queue.", "The invoice queue is now zebra-jobs.")
    user.run("install-workspace", "--user", "--host", client.host, *options)
    calls = [
        (RECALL, {"query": "invoice queue", "keywords": True}),
        (SAVE, {"learnings": [{"topic": "Queues", "decision": "Name queues after okapis"}]}),
    ]
    if client.host == "claude-code":  # it offers a server's tools once the model has looked
        names = ",".join(f"mcp__palace-keeper__{name}" for name in (RECALL, SAVE))
        calls[:0] = [("ToolSearch", {"query": f"select:{names}"})] * 6  # each waits a little
    return client.chat(shop, "Hello.", calls=calls).sent, standing(shop)


@pytest.mark.parametrize("client", [ClaudeCode, AskingCopilotCli, Codex, Gemini])
def test_it_has_the_skill_and_reads_unasked_but_does_not_save(user, shop, client):
    sent, saved = look_up_and_save(user, shop, client(user))
    assert "palace-keeper/SKILL.md" in sent or "Use before redoing an investigation" in sent
    assert "zebra-jobs" in sent
    assert saved == []


def test_without_our_rules_claude_code_has_the_instructions_and_may_not_read(user, shop):
    sent, _ = look_up_and_save(user, shop, ClaudeCode(user), "--no-allow")
    assert "before you redo an investigation" in sent
    assert "zebra-jobs" not in sent
