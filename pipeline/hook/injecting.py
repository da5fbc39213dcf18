"""What a chat is given: the brief once, again when it has lost it, and recall for a prompt.

Two hook files may call us for one event, even at the same moment. So each injection is composed
first and then claimed under the state's lock, and only the call that claims it gives it.
"""

import time
from collections.abc import Callable
from zlib import crc32

from pipeline.base.locks import LockHeld
from pipeline.brief import Given
from pipeline.hook import state
from pipeline.hook.payload import Call
from pipeline.hook.state import State
from pipeline.hosts import quirks_of
from pipeline.memory import Memory
from pipeline.privacy.scope import Scope

SAME_EVENT_WITHIN = 5  # seconds
KEPT_IDS = 500
EMPTYING = ("compact", "clear")  # the starts after which the model has lost what it was given
LOADED = "load"  # a plugin has just met the chat, and holds nothing of what it was given before


def brief(call: Call, scope: Scope) -> Given:
    before = state.load(call.key)
    if not _is_brief_due(call, before):
        return Given()
    given = compose_brief(call, scope, after_compaction=is_compacted(call, before))

    def claim(now: State) -> bool:
        if not _is_brief_due(call, now):
            return False
        kind = call.source if call.source in EMPTYING else ""
        fresh = State(time.time(), kind, given=given.ids, mined_prompts=now.mined_prompts)
        state.save(call.key, fresh._replace(kept_out=now.kept_out, reset=call.reset))
        if given.context:
            state.record_injection(call.key, "brief", given.context, given.ids)
        return True

    return given if _claimed(call.key, claim) else Given()


def compose_brief(call: Call, scope: Scope, *, after_compaction: bool = False) -> Given:
    after_compaction = after_compaction or call.source == "compact"
    is_new = not (after_compaction or call.source == "resume")
    memory, host = Memory(scope, "model"), call.host_name
    if is_new and (given := memory.prepared_brief(host, call.key)):
        return given
    key = _archived(call, memory)
    return memory.brief(
        branch=scope.branch(), host=host, key=key, after_compaction=after_compaction
    ).given


def recall(call: Call, scope: Scope) -> Given:
    from pipeline.model.marking import without_marked

    # One host puts the brief in front of the first prompt, with its angle brackets escaped.
    prompt = without_marked(call.prompt.replace("&lt;", "<").replace("&gt;", ">"))
    likeness = _likeness(prompt)
    before = state.load(call.key)
    if before.last_prompt == likeness:
        return Given()
    given = [*before.given]
    if not before.briefed:  # resumed: its state is gone, but the model has all that it was given
        given += [each for entry in state.injections_into(call.key) for each in entry.ids]
    memory = Memory(scope, "model")
    found = memory.recall_for_prompt(prompt, key=_archived(call, memory), given=given)
    if not found.context:
        return Given()

    def claim(now: State) -> bool:
        if now.last_prompt == likeness:
            return False
        ids = [*now.given, *found.ids][-KEPT_IDS:]
        state.save(call.key, now._replace(given=ids, last_prompt=likeness))
        state.record_injection(call.key, "recall", found.context, list(found.ids))
        return True

    return found if _claimed(call.key, claim) else Given()


def is_compacted(call: Call, current: State) -> bool:
    """Whether the chat was compacted since its last brief, by a hook's word or by its files."""
    return current.compacted or (call.event != "SessionStart" and _is_reset(call, current))


def _is_reset(call: Call, current: State) -> bool:
    return call.reset not in ("", current.reset)


def _is_brief_due(call: Call, current: State) -> bool:
    if current.compacted or _is_reset(call, current):
        return True
    is_forgotten = call.source == "resume" and quirks_of(call.host_name).forgets_brief
    if call.source == LOADED or is_forgotten:
        return True
    if call.source in EMPTYING:
        is_recent = abs(time.time() - current.briefed) < SAME_EVENT_WITHIN
        return not (is_recent and current.briefed_for == call.source)
    if current.briefed or call.source == "fork":  # a fork has its parent's brief
        return False
    # A resumed chat still has its brief, although its state went when it ended.
    return call.source != "resume" or all(
        entry.kind != "brief" for entry in state.injections_into(call.key)
    )


def _archived(call: Call, memory: Memory) -> str:
    """The chat's key in the archive."""
    try:
        return call.session_id and memory.key_of(call.host_name, call.session_id)
    except OSError:  # the worker says what is wrong with the archive
        return call.key


def _claimed(key: str, claim: Callable[[State], bool]) -> bool:
    if not key:  # without an id there is no telling one chat from the next
        return True
    try:
        with state.locked():
            return claim(state.load(key))
    except (OSError, LockHeld):  # better given twice than never
        return True


def _likeness(prompt: str) -> str:
    """Enough to know a prompt when a second hook brings it, and too little to guess it from."""
    return f"{len(prompt)}:{crc32(prompt.encode(errors='replace')) % 256}"
