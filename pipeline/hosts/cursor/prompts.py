"""The prompts that Cursor writes in the person's name, in its transcripts and in its database."""

import re

from pipeline.hosts.reading.dialogue import Dialogue

_FOLLOW_UPS = (  # after a background task or a subagent has ended
    "Briefly inform the user about the task result and perform any follow-up",
    "Perform any necessary follow-up actions in response to",
)
_PLAN_BUTTON = re.compile(
    r"Implement the plan as specified, it is attached for your reference\. Do NOT edit the plan"
    r"(?s:.*?)(?:completed all the to-dos\.|\Z)"
)


def take_prompt(dialogue: Dialogue, text: str, key: str = "", *, is_hosts: bool = False) -> None:
    if button := _PLAN_BUTTON.search(text):
        dialogue.begin(text[button.end() :].strip(), key)
        dialogue.note("plan", text[: button.start()].strip())  # only its heading is in the chat
    elif not (is_hosts or text.lstrip().startswith(_FOLLOW_UPS)):
        dialogue.ask(text, key)
        return
    elif dialogue.time:
        dialogue.host_turn(text, key)
        return
    else:  # the ledger knows a turn without a time by its position, so the turn must stay
        dialogue.begin("", key)
    dialogue.discard(text)
