"""A conversation of ChatGPT's export: a tree of messages, of which one branch was kept."""

import re

from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import Record, blocks_at, record_at, text_at, value_at
from pipeline.hosts.web.export import branch
from pipeline.model.session import Session

NAME = "chatgpt"

# Its window draws these: a name that it links, and citations.
_ENTITY = re.compile(r'\ue200entity\ue202\["[^"]*", ?"([^"]*)"[^\ue200\ue201]*\ue201')
_MARKUP = re.compile(r" ?(?:\ue200[^\ue200\ue201]*\ue201|【\d[^【】†]*†[^【】]*】)|[\ue203-\ue206]")


def session_of(conversation: Record) -> Session:
    mapping = record_at(conversation, "mapping")
    nodes = {name: record_at(mapping, name) for name in mapping}
    last = text_at(conversation, "current_node")
    last = last if last in nodes else max(nodes, key=lambda name: _time(nodes[name]), default="")
    dialogue = Dialogue()
    for node in branch(last, nodes, lambda node: text_at(node, "parent")):
        dialogue.time = _time(node) or dialogue.time or conversation.get("create_time")
        _take(record_at(node, "message"), dialogue)
    session_id = text_at(conversation, "conversation_id") or text_at(conversation, "id") or last
    return dialogue.session(NAME, session_id)._replace(title=text_at(conversation, "title"))


def _take(message: Record, dialogue: Dialogue) -> None:
    role, kind = text_at(message, "author", "role"), text_at(message, "content", "content_type")
    if role == "assistant" and text_at(message, "recipient") not in ("", "all"):
        dialogue.call()
        return
    is_hidden = value_at(message, "metadata", "is_visually_hidden_from_conversation")
    if is_hidden or kind not in ("text", "multimodal_text"):
        return  # such as thinking, or the person's standing instructions
    parts = (text_at(part, "text") for part in blocks_at(message, "content", "parts"))
    text = "\n\n".join(filter(None, parts))
    if role == "user" and text.strip():
        dialogue.ask(text, text_at(message, "id"))
    elif role == "user":  # only a picture
        dialogue.begin("", text_at(message, "id"))
    elif role == "assistant":
        dialogue.say(_MARKUP.sub("", _ENTITY.sub(r"\1", text)))


def _time(node: Record) -> float:
    seconds = value_at(node, "message", "create_time")
    return seconds if isinstance(seconds, int | float) else 0
