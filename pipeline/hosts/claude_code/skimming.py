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
      | "type":[ ]?"tool_use",[ ]?"id":[ ]?"[^"]*",[ ]?"name":[ ]?
        "(?P<call>Read|Grep|Glob|Bash|TodoWrite|Task|WebFetch|WebSearch)" )"""
)
_BOOKKEEPING = re.compile(
    rb"""(?x)
    \{ (?:"parentUuid":[^,]*,"isSidechain":\w+,)?
    (?: "type":"(?:api-request|progress"|file-history-|last-prompt")
      | "attachment":\{"type":"(?!queued_command") )"""
)
_TELLING_RESULTS = (b"The user", b"Permission for", b"<tool_use_error>")


def skim(dialogue: Dialogue, line: bytes) -> bool:
    """Whether the line has been dealt with. All that a plain tool call does is end a narration."""
    if line.find(b'{"parentUuid"', max(len(line) - _HEAD, 1)) > 0:
        return False  # a record was appended to one that a crash cut short
    if _BOOKKEEPING.match(line):
        return True
    start = line.find(b'"content":', 0, _HEAD)
    if line.find(b'"type":"progress","data":', 0, start if start > 0 else _HEAD) > 0:
        return True
    if start < 0 or not (kind := _KIND.match(line, start)):
        return False
    # Prose may follow thinking, and a remark typed while approving a tool follows its result.
    if (b'"type": "text"' if kind["gap"] else b'"type":"text"') in line:
        return False
    if kind["result"]:
        return not (dialogue.awaited or _is_telling(line, start))
    if not kind["call"]:
        return b'"input":' not in line
    is_own = b'"isSidechain":%sfalse' % kind["gap"] in line and b'"progress"' not in line
    if not is_own or line.count(b'"input":') != 1:
        return False
    if kind["call"] == b"Bash" and (b"commit" in line or b"pr create" in line):
        return False
    dialogue.call()
    return True


def _is_telling(line: bytes, start: int) -> bool:
    if len(line) <= _HEAD and (b'"userFeedback"' in line or b'"answers"' in line):
        return True
    opening = line[start : start + 200]
    return any(map(opening.__contains__, _TELLING_RESULTS))
