"""What the person told the assistant to do, or not to do, for the rest of a chat."""

import re
from collections.abc import Iterator

from pipeline.model.session import Session
from pipeline.views.index import prose

READ = 6000  # characters of a prompt
FIRST_PROMPTS, LAST_PROMPTS = 20, 200  # since each reply of a long chat pays for reading them
MOST_ORDERS, LONGEST = 6, 200

_CUE = re.compile(
    r"""(?ix) (?: ^ | [,;:][ ] | [ ][-–—][ ] | [ ]but[ ] )
    (?: (?:ok(?:ay)?|oh|and|but|also|just|please|so|let's|you[ ](?:must|should))[ ,]+ )*
    (?: (?:don'?t|do[ ]not)[ ](?!we|you|i\b|know|think|see|worry|understand|have|care|mind)
      | never[ ](?!mind|\w+(?:s|ed)\b) | (?:we[ ])?always[ ](?!\w+(?:s|ed)\b) | we[ ]never[ ]
      | avoid[ ] | stop[ ]\w+ing | no[ ](?:more|new)[ ] | you[ ]must[ ] | remember[ ]to[ ]
      | keep[ ](?!going|in[ ]mind|working) | stick[ ](?:to|with)[ ] | prefer[ ]
      | only[ ](?:use|touch|edit|change|modify|run|commit|push)[ ]
      | use[ ].{1,40}[ ](?:not|instead[ ]of|rather[ ]than|only)\b
      | leave[ ].{1,40}[ ](?:alone|untouched|as[ ]is)
      | (?:ask|check[ ]with)[ ](?:me[ ])?(?:before|first)
      | (?:nie|niemals|immer|nunca|siempre|sempre|jamais|toujours|никогда|всегда)[ ]
      | не[ ]\w+[йи](?:те)?\b )
    | \b(?:from[ ]now[ ]on|going[ ]forward)\b
    | \b(?:run|test|commit|ask)\b.{0,40}[ ](?:after|before)[ ](?:each|every)\b
    | 不要|禁止|必须|始终|ないで(?:ください)?[。！]?$|必ず"""
)
# Most prompts have none of these, which is far quicker to tell.
_HINTS = """
    don't dont not never always avoid stop no must remember keep stick prefer only use leave ask
    check now forward each every nie niemals immer nunca siempre sempre jamais toujours
"""
_HINT_WORDS = frozenset(_HINTS.split())
_FOR_NOW = re.compile(r"(?i)\byet\b|n['o]?t \w+ (?:anything|any changes|(?:any|the) code)")


def orders_in(session: Session) -> Iterator[tuple[int, str]]:
    """The latest few, in their order. "Don't change anything yet" ends with the next edit."""
    edits = [position for position, each in enumerate(session.exchanges) if each.files]
    found: dict[str, tuple[int, str]] = {}
    for position, exchange in enumerate(session.exchanges):
        is_read = position < FIRST_PROMPTS or position >= len(session.exchanges) - LAST_PROMPTS
        if is_read and "sensitive" not in exchange.marks:
            for sentence in _sentences(exchange.own_words[:READ].replace("’", "'")):
                if not (edits and edits[-1] > position and _FOR_NOW.search(sentence)):
                    found.pop(sentence.lower(), None)
                    found[sentence.lower()] = position, sentence
    return iter(list(found.values())[-MOST_ORDERS:])


def _sentences(prompt: str) -> Iterator[str]:
    for block in prose.blocks(prompt) if _may_hold_one(prompt) else ():
        is_pasted = block.lstrip().startswith((">", "+", "//", "#")) or block.startswith("    ")
        if is_pasted or not _may_hold_one(block):
            continue
        for sentence in prose.sentences(prose.plain(block)):
            is_whole = prose.word_count(sentence) >= 2 and len(sentence) <= LONGEST
            is_likely = is_whole and _may_hold_one(sentence)
            if is_likely and not sentence.endswith(("?", "？")) and _CUE.search(sentence):
                yield sentence


def _may_hold_one(text: str) -> bool:
    return not (text.isascii() and _HINT_WORDS.isdisjoint(text.lower().replace("*", "").split()))
