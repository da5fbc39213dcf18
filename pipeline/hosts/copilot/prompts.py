"""Telling the person's words from what Copilot writes in their name, or around them."""

import re

from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.wrappers import inside, without_spans

_MACHINE_MADE = re.compile(
    r"""(?x)
    @(?:agent|workspace)[ ]Try[ ]Again \Z
    | (?:@(?:agent|workspace)[ ])?
      (?:Continue|Pause|Accept|Dismiss|Cancel|Enable):[ ]
      "(?:Continue[ ]to[ ]iterate\?|Enable[ ].*)" \Z
    | \[Terminal[ ]\S+[ ]notification:
    """
)
_PROMPT_FILE = re.compile(
    r"""(?x)
    Follow[ ]instructions[ ]in[ ]
    (?: \[(?P<linked>[^\]\n]+)\]\([a-z][a-z-]+:\S+\) \.? (?=\s*\n|\s*\Z)
      | \#prompt:(?P<named>\S+) (?:[ ]with[ ]these[ ]arguments:|\s*\Z) )
    """
)
_COMPACT = re.compile(r"(?:@agent )?/compact(?:\s+|\Z)")
_ADDED_BY_EDITOR = ("reminder", "attachments")


def is_machine_made(prompt: str) -> bool:
    """Whether a button or a terminal sent it. VS Code's transcripts carry no flag for that."""
    return _MACHINE_MADE.match(prompt) is not None


def is_compaction(prompt: str) -> bool:
    return _COMPACT.match(prompt) is not None


def plain_title(title: str) -> str:
    """None, where the host made it of a prompt that was not in the person's words alone."""
    is_marked_up = title.startswith(("Follow instructions in [", "Follow instructions in #"))
    return "" if is_marked_up or any(f"<{tag}>" in title for tag in _ADDED_BY_EDITOR) else title


def take_prompt(dialogue: Dialogue, message: str, exchange_id: str) -> bool:
    """Start a turn with the person's part of a message. False if the message is empty."""
    message = without_spans(message, "system-reminder")
    if _COMPACT.fullmatch(message):
        dialogue.host_turn(message, exchange_id)
        return True
    words = _without_prompt_file(_without_editor_context(message))
    if words == message:
        return dialogue.ask(message, exchange_id) is not None
    dialogue.begin(words, exchange_id)
    dialogue.discard(message)
    return True


def _without_prompt_file(message: str) -> str:
    """Older versions store `/name words` as a sentence that links to the prompt file."""
    if not (found := _PROMPT_FILE.match(message)):
        return message
    name = re.sub(r"(?:\.prompt)?\.md$", "", found["linked"] or found["named"])
    return message[found.end() :].strip() or f"/{name}"


def _without_editor_context(message: str) -> str:
    """VS Code hands a prompt to the CLI with its attachments, and then the prompt once more."""
    if message.rstrip().endswith("</userRequest>"):
        repeated = inside(message, "userRequest").strip()
        rest = without_spans(message, "userRequest", "context", *_ADDED_BY_EDITOR)
        return repeated if rest.strip() in ("", repeated) else message
    has_context = message.rstrip().endswith(tuple(f"</{tag}>" for tag in _ADDED_BY_EDITOR))
    is_editors = has_context and "<attachments>" in message and "<attachment " in message
    return without_spans(message, *_ADDED_BY_EDITOR) if is_editors else message
