"""The two tools for learnings, under Canon Keeper's names."""

import json
from contextlib import suppress
from datetime import date

from pipeline.errors import UserError
from pipeline.learnings import deciding, replies, saving
from pipeline.learnings.deciding import Proposal
from pipeline.scope import Scope
from pipeline.serve.mcp_tools import Arguments


def save(scope: Scope, arguments: Arguments) -> str:
    proposals = [_proposal(learning) for learning in arguments["learnings"]]
    if proposals and (replaces := arguments.get("replaces")):
        if len(proposals) > 1:
            raise UserError("Nothing was saved. Put `replaces` inside the learning that it is for.")
        proposals = [proposals[0]._replace(replaces=str(replaces))]
    if (text := arguments.get("current_instructions")) is not None:
        return _json(replies.for_text(text, proposals, scope.settings.duplicate_threshold))
    audience = arguments.get("audience")
    if audience == "all-projects" and scope.settings.isolated:
        raise UserError("This project is isolated, so a chat in it cannot save for all projects.")
    return _json(replies.of_saved(saving.save(scope, proposals, audience, dry_run=not proposals)))


def check(scope: Scope, arguments: Arguments) -> str:
    text = arguments.get("current_instructions")
    known = saving.known(scope) if text is None else replies.known_in(text)
    learning = _proposal(arguments).learning
    return _json(
        replies.of_check(deciding.closest(learning, known, scope.settings.duplicate_threshold))
    )


def _proposal(given: Arguments) -> Proposal:
    day = ""
    with suppress(ValueError):
        day = date.fromisoformat(str(given.get("date"))).isoformat()
    rationale, replaces = (str(given.get(name, "")) for name in ("rationale", "replaces"))
    return deciding.proposed(
        given["topic"], given["decision"], rationale, day=day, replaces=replaces
    )


def _json(reply: replies.Reply) -> str:
    # A row of the log is anyone's text, and must not close a host's tags around the reply.
    return json.dumps(reply, ensure_ascii=False).replace("</", "<\\/")
