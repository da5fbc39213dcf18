"""Telling from a line's bytes that it need not be parsed. Most of a transcript is such lines.

A quote inside a JSON string is escaped, so a needle with quotes cannot match anyone's text. A line
that is laid out in any other way than the host's own is parsed.
"""

import re

from pipeline.hosts.reading.dialogue import Dialogue

_HEAD = 2048
_KIND = re.compile(
    rb"""(?x)
    "content":(?P<gap>[ ]?)\[\{
    (?: (?P<result>"tool_use_id"|"type":[ ]?"tool_result")
      | "type":[ ]?"thinking"
      | "type":[ ]?"tool_use",[ ]?"id":[ ]?"(?P<id>[^"]*)",[ ]?"name":[ ]?
        "(?P<call>Read|Grep|Glob|TodoWrite|Task|WebFetch|WebSearch)" )"""
)
_BOOKKEEPING = re.compile(
    rb"""(?x)
    \{ (?:"parentUuid":[^,]*,"isSidechain":\w+,)?
    (?: "type":"(?:api-request|progress"|file-history-|last-prompt")
      | "attachment":\{"type":"(?!queued_command") )"""
)
_PROGRESS = b'"type":"progress","data":'


def skim(dialogue: Dialogue, line: bytes) -> bool:
    """Whether the line has been dealt with. All that a plain tool call does is end a narration."""
    start = line.find(b'"content":', 0, _HEAD)
    kind = _KIND.match(line, start) if start > 0 else None
    if not kind:
        is_progress = line.find(_PROGRESS, 0, start if start > 0 else _HEAD) > 0
        return bool(is_progress or _BOOKKEEPING.match(line)) and not _is_glued(line)
    # Prose may follow thinking, and a remark typed while approving a tool follows its result.
    if (b'"type": "text"' if kind["gap"] else b'"type":"text"') in line:
        return False
    if kind["result"]:
        is_awaited = any(call.encode(errors="replace") in line for call in dialogue.awaited)
        return not (is_awaited or _is_telling(line, start) or _is_glued(line))
    if not kind["call"]:
        return b'"input":' not in line and not _is_glued(line)
    is_own = b'"isSidechain":%sfalse' % kind["gap"] in line and b'"progress"' not in line
    if not is_own or line.count(b'"input":') != 1 or _is_glued(line):
        return False
    dialogue.call(call_id=kind["id"].decode(errors="replace"))
    return True


def _is_telling(line: bytes, start: int) -> bool:
    """Whether a tool's result may hold a failure, or the person's words."""
    if len(line) <= _HEAD and (b'"userFeedback"' in line or b'"answers"' in line):
        return True
    if line.find(b'"is_error":true', start, 2 * _HEAD) > 0 or b'"is_error": true' in line[:_HEAD]:
        return True
    opening = line[start : start + 200]
    return b"The user" in opening or b"Permission for" in opening or b"tool_use_error" in opening


def _is_glued(line: bytes) -> bool:
    """Whether another record was appended to this one, which a crash cut short."""
    return line.find(b'{"parentUuid"', max(len(line) - _HEAD, 1)) > 0
