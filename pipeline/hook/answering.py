"""What each event does."""

import json
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pipeline import health, notices
from pipeline.base import folders
from pipeline.base.errors import UserError, describe
from pipeline.base.text import encodable, inert
from pipeline.brief import Given
from pipeline.hook import queue, state
from pipeline.hook.payload import Call, call_of, event_of
from pipeline.hook.tickets import Ticket
from pipeline.hosts import dialect, quirks_of
from pipeline.privacy.erasures import is_erased
from pipeline.privacy.markers import keeps_chat_out
from pipeline.privacy.pauses import is_paused
from pipeline.privacy.scope import Scope, scope_of
from pipeline.settings import layers

Received = Mapping[str, Any] | Exception | None  # a payload, or why there is none


class Faults:
    """The failures of one hook call. They go to `status` and the log, and never to the host."""

    def __init__(self, *, is_recorded: bool) -> None:
        self.messages: list[str] = []
        self._is_recorded = is_recorded

    @contextmanager
    def caught(self, step: str) -> Iterator[None]:
        """Run a step, so that its failure stops no other and its success clears an earlier one."""
        try:
            yield
        except Exception as error:
            self.messages.append(describe(error))
            if self._is_recorded:
                health.record_failure(step, self.messages[-1])
        else:
            if self._is_recorded:
                health.clear(step)


PROBE = "PALACE_KEEPER_PROBE"  # set by `doctor`: answer, but queue, start and record nothing
MOST_NOTICES = 3  # in one reply
LONGEST_WAIT = 100  # seconds; the installed PreCompact hooks have 120


def answer(arguments: Sequence[str], payload: Received, ticket: Ticket | None) -> bytes:
    """The output for a hook."""
    is_probe = os.environ.get(PROBE, "0") not in ("", "0")
    faults = Faults(is_recorded=not is_probe)
    call, given, note = None, Given(), None
    with faults.caught("hook"):
        call = _call(arguments, payload)
        given, note = (_probe(call), None) if is_probe else _act(call, faults)
    if call is None:
        return b"{}\n"
    is_told = is_probe or call.event == "SessionStart"
    warning = _warning(faults, is_probe=is_probe) if is_told else ""
    has_news = not is_probe and call.event in ("SessionStart", "UserPromptSubmit")
    news = notices.untold()[:MOST_NOTICES] if has_news else []
    told = (warning, *(f"palace-keeper: {notice.message}" for notice in news))
    texts = ("\n".join(filter(None, told)), given.context, given.notice)
    warning, context, notice = (inert(encodable(text)) for text in texts)
    lines = quirks_of(call.host_name).warning_lines(warning) if warning else []
    reply = _reply(call, context, warning or notice)
    output = "".join(f"{json.dumps(line)}\n" for line in (*lines, reply))
    if news and json.dumps(warning) in output:  # some hosts have no way to show it
        notices.mark_told(news)
    if ticket and note and call.event == "Stop" and not (faults.messages or note.session_id):
        with suppress(OSError):
            ticket.issue(note._asdict(), output)
    return output.encode()


def _call(arguments: Sequence[str], payload: Received) -> Call:
    if isinstance(payload, Exception):
        raise payload
    if payload is None:
        raise UserError("A hook was called with no payload. `palace-keeper doctor` tests hooks.")
    return call_of(event_of(arguments, payload), payload)


def _act(call: Call, faults: Faults) -> tuple[Given, queue.Note | None]:
    """What the chat is given, and the note that was left for the worker."""
    key = call.key
    if key and call.prompt and keeps_chat_out(call.prompt):
        state.change(key, kept_out=True)
    if call.event == "SessionEnd" and key:
        state.clear(key)
    try:
        scope = scope_of(call.folder)
    finally:
        layers.keep_for_later()
    if scope.settings.excluded:
        from pipeline.privacy import exclusions

        exclusions.remember(call.transcript, call.folder)
    if scope.settings.excluded or is_erased(key):
        return Given(), None
    if is_paused():
        notice = "palace-keeper is paused: `palace-keeper resume`."
        return Given(notice=notice if call.event == "SessionStart" else ""), None
    note = None
    if call.event == "PreCompact":
        _save_before_compaction(call, scope)
    elif call.event != "UserPromptSubmit":
        # A kept-out chat is queued too. Its capture takes back what was archived, and erases it.
        with faults.caught("queue"):
            queue.add("capture", note := call.note())
            queue.start("capture")
    if call.event in (call.host.CONTEXT_LIMITS if call.host else dialect.UNLIMITED_CONTEXT):
        return _inject(call, scope, faults), note
    return Given(), note


def _inject(call: Call, scope: Scope, faults: Faults) -> Given:
    from pipeline.hook import injecting  # the events that inject nothing do not load it

    current = state.load(call.key)
    if call.is_subagent or current.kept_out or (call.prompt and keeps_chat_out(call.prompt)):
        return Given()
    brief = recalled = Given()
    # Only some hosts start a session again after a compaction. The others' next prompt serves.
    if call.event == "SessionStart" or injecting.is_compacted(call, current):
        with faults.caught("brief"):
            brief = injecting.brief(call, scope)
    if call.event == "UserPromptSubmit" and scope.settings.prompt_recall and not brief.context:
        with faults.caught("prompt-recall"):
            recalled = injecting.recall(call, scope)
    given = recalled if recalled.context else brief
    return given._replace(notice="") if quirks_of(call.host_name).warns_of_notices else given


def _save_before_compaction(call: Call, scope: Scope) -> None:
    if call.host and "PreCompact" not in call.host.EVENTS:
        return  # this host sends it whether or not it compacts
    note = queue.add("compaction", call.note())
    queue.start("compaction")
    if call.key:
        state.change(call.key, compacted=True)
    deadline = time.monotonic() + min(LONGEST_WAIT, scope.settings.mine_timeout + 10)
    if not _is_done_by(deadline, note):
        raise UserError(
            "A session was not yet in MemPalace when its compaction began. "
            "It is mined in the background; if this repeats, run `palace-keeper doctor`."
        )


def _is_done_by(deadline: float, note: Path) -> bool:
    restarts = 1  # our own look at the lock may have kept another hook from starting the process
    while note.exists() and time.monotonic() < deadline:
        time.sleep(0.1)
        if not queue.is_running("compaction") and note.exists():
            if not restarts:
                break
            restarts -= 1
            queue.start("compaction")
            time.sleep(1)  # on Windows, the process takes its lock only once Python has started
    return not note.exists()


def _probe(call: Call) -> Given:
    from pipeline.hook import injecting

    scope = scope_of(call.folder)
    nearest = next(folder for folder in (folders.run(), *folders.run().parents) if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise UserError(f"{nearest} is not a folder that can be written. Check its permissions.")
    is_briefed = call.event == "SessionStart" and not (scope.settings.excluded or is_paused())
    context = injecting.compose_brief(call, scope).context if is_briefed else ""
    return Given(context, "palace-keeper: ok")


def _warning(faults: Faults, *, is_probe: bool) -> str:
    if faults.messages:
        return f"palace-keeper: {health.scrubbed(faults.messages[0])}"
    if not is_probe and (failure := health.last_error()):
        return f"palace-keeper: {failure.step} failed on {failure.time[:10]}. {failure.error}"
    return ""


def _reply(call: Call, context: str, notice: str) -> dict[str, Any]:
    if call.host:
        return call.host.reply(call.event, context, notice)
    # Hosts read one of these two forms, and most of them ignore the other.
    nested = {"hookEventName": call.event, "additionalContext": context}
    reply = {"additionalContext": context, "hookSpecificOutput": nested} if context else {}
    return reply | ({"systemMessage": notice} if notice else {})
