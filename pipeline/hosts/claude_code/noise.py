"""Telling from a line's bytes that nothing in it is kept. Most of a transcript is such lines.

A quote inside a JSON string is escaped, so a needle with quotes cannot match anyone's text.
"""

import re
from collections.abc import Collection

_HEAD = 2048
_RESULT = re.compile(rb'"content": ?\[\{"(?:tool_use_id"|type": ?"tool_result")')
_UNUSED_TYPE = re.compile(
    rb'\{(?:"\w+": ?(?:"[^"]*"|\w+), ?)*?"type": ?"(?:api-request|progress"|file-history-)'
)
_SIGNS_OF_THE_PERSON = (b"The user", b"Permission for", b'"userFeedback"', b'"answers"')


def is_noise(line: bytes, awaited: Collection[str]) -> bool:
    if not _RESULT.search(line, 0, _HEAD):
        return len(line) > _HEAD and _UNUSED_TYPE.match(line, 0, _HEAD) is not None
    head = line[:_HEAD]
    for sign in (*_SIGNS_OF_THE_PERSON, b"<tool_use_error>"):
        if sign in head:
            return False
    # A remark typed while approving a tool is a text block after its result.
    return not awaited and b'"text":' not in line
