"""A conversation of claude.ai's export: a list of messages, which may name their parents."""

from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import Record, records_at, text_at
from pipeline.hosts.web.export import branch
from pipeline.model.session import Session

NAME = "claude-ai"

_PASTES = ("", "paste.txt")  # the names of attachments that are a long pasted text, and no file


def session_of(conversation: Record) -> Session:
    dialogue = Dialogue()
    for message in _kept(conversation):
        dialogue.time = message.get("created_at") or conversation.get("created_at")
        blocks = records_at(message, "content") or [{"type": "text", "text": message.get("text")}]
        if message.get("sender") == "human":
            _ask(message, blocks, dialogue)
        elif message.get("sender") == "assistant":
            _answer(blocks, dialogue)
    session = dialogue.session(NAME, text_at(conversation, "uuid"))
    return session._replace(title=text_at(conversation, "name"))


def _kept(conversation: Record) -> list[Record]:
    """Unless it says which branch was kept, that is the one with the latest message."""
    messages = records_at(conversation, "chat_messages")
    named = {text_at(message, "uuid"): message for message in messages}
    if "" in named or not any(_parent_of(message) in named for message in messages):
        return messages
    latest = max(reversed(named), key=lambda name: text_at(named[name], "created_at"))
    last = text_at(conversation, "current_leaf_message_uuid")
    return branch(last if last in named else latest, named, _parent_of)


def _parent_of(message: Record) -> str:
    return text_at(message, "parent_message_uuid")


def _ask(message: Record, blocks: list[Record], dialogue: Dialogue) -> None:
    typed = "\n\n".join(text_at(block, "text") for block in blocks if block.get("type") == "text")
    attached = records_at(message, "attachments")
    pasted = [
        text_at(a, "extracted_content") for a in attached if text_at(a, "file_name") in _PASTES
    ]
    dialogue.begin("\n\n".join(filter(None, (typed, *pasted))), text_at(message, "uuid"))
    if any(pasted):
        dialogue.note("typed", typed)


def _answer(blocks: list[Record], dialogue: Dialogue) -> None:
    for block in blocks:
        if block.get("type") == "text":
            dialogue.say(text_at(block, "text").strip())
        elif block.get("type") == "tool_use":
            dialogue.call()
