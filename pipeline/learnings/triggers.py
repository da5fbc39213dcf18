"""The learnings that a person dictated in a prompt, as with "remember this: we use pnpm".

Most hosts do not say which part of a prompt was pasted, so whatever looks pasted is passed over.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

_PHRASES = ("remember this", "save this", "add to memory", "save learning", "persist this")
_LONGEST = 1000  # characters in a learning
_LONGEST_PROMPT = 20_000  # characters that are looked at; the rest was surely pasted
_LONGEST_PREAMBLE = 500  # characters of prose before a trigger
_MOST_PREAMBLE_LINES = 4
_OMITTED = "…"  # the line that stands for a block

_LEAD_IN = r"(?:(?:ok|okay|also|and|oh|so|now|great|good|thanks|btw|please|pls)\b[,!]?\s+){0,4}"
_ORDER = rf"(?:{'|'.join(_PHRASES)})(?: learning| rule| decision| too| please| for \w+(?: \w+)?)?"
_TRIGGER = re.compile(
    rf"(?i)(?:^|[.!?;,。！]\s+){_LEAD_IN}"
    rf"(?:(?:@history\b[\s:,]*)?{_LEAD_IN}{_ORDER}\s?[:：]"
    r"|(?P<history>@history)(?![^\s:,])[\s:,]*(?:(?:save|remember|note)(?::| that\b))?)"
)
# After `@History`, these ask the assistant to find the learning itself.
_REQUEST = re.compile(
    rf"(?i){_LEAD_IN}(?:(?:save|remember|persist|record|store|add|keep|log|note|capture|update)\b"
    r"(?:\W*$|\s+(?:all (?:of )?)?(?:what|everything|anything|this|that|these|it|learning"
    r"|to memory|(?:the|our|my|any|today's) (?:\w+ )?"
    r"(?:learning|decision|lesson|above|chat|conversation|log))"
    r"s?\b)|(?:summari[sz]e|extract|show|list|what|which|how|why|can you|could you)\b)"
)
_NEXT_TASK = re.compile(r"(?i)(?:(?:and |ok,? )?now|next|then|thanks|thank you|can you)\b|.*[?？]$")
_BULLET = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s+")
_MACHINE_MADE = re.compile(r"\s*(?:[$#+{<\[]|//|/\*|\d{2,4}[-:]\d\d|Traceback|[A-Z]{4,}\b:?\s)")
# How a pasted mail, issue or chat begins, or how a person hands one over.
_DOCUMENT = re.compile(
    r"(?i)\W*(?:from|to|cc|date|sent|subject|title|issue|ticket|author|reporter|summary|description"
    r"|labels?|re|fwd?|von|betreff|de|objet)(?: ?#?\d+)?\W{0,2}[:：]"
    r"|(?:hi|hello|hey|dear)\b(?! (?:claude|copilot|codex|gemini|there))[\w .-]{0,30},$"
    r"|-{2,}|\*\*|.*\B#\d+\b|.*\b(?:opened|commented|wrote)\b.*\b(?:ago|on|at)\b"
    r"|.{0,40}\b\d\d?:\d\d(?: ?[ap]m)?\]?$|(?:steps to reproduce|expected behaviou?r)"
    r"|.*\b(?:this|these|the following|here(?:'s| is)|below|pasted?|forwarded|got|received|sent)\b"
    r".{0,40}\b(?:e-?mail|mail|issue|ticket|message|report|thread|comment|letter)s?\b"
)
_SIGNATURE = (
    r"(?im)^(?:(?:best|kind|warm) (?:regards|wishes)|regards|sincerely|sent from my .*|--)\W*$"
    r"|^(?:best|cheers|thanks),\n+\w"
)


def dictated_in(text: str) -> list[str]:
    lowered = text[:_LONGEST_PROMPT].lower()
    if not any(phrase in lowered for phrase in (*_PHRASES, "@history")):
        return []
    lines = prose_lines(text[:_LONGEST_PROMPT])
    if re.search(_SIGNATURE, "\n".join(lines)):  # only a first line can be the person's then
        lines = list(takewhile(bool, lines))
    preamble: list[str] = []
    found: list[str] = []
    for number, line in enumerate(lines):
        if trigger := _trigger_in(line):
            found += _learnings_after(trigger, lines[number + 1 :])
        elif line:
            preamble.append(line)
            if _opens_pasted_text(preamble):
                break
    return [learning for learning in found if _is_a_statement(learning)]


def prose_lines(text: str) -> list[str]:
    """The lines of a prompt, without its blocks of code, quotation or markup."""
    blocks = (
        r"^[ \t]*(?P<fence>`{3,}(?=[^`\n]*$)|~{3,}).*?(?:^[ \t]*(?P=fence)[`~]*[ \t]*$|\Z)",
        r'^[ \t]*(?P<quote>"""|\'\'\'|"(?=[^"\n]*\n)).*?(?:(?P=quote)|\Z)',
        r"^[ \t]*<(?P<tag>[a-z][\w-]*)[^<>\n]*>.*?</(?P=tag)>",
        r"^(?:[ ]{0,3}>|[ ]{4}|\t)[^\n]*",
    )
    text = re.sub(r"\r\n?", "\n", text).strip()
    # The colon that announced such a block announces nothing else.
    prose = re.sub(
        rf"(?ms)(?:(?<!this)(?<!memory):\s*?)?(?:{'|'.join(blocks)})", f"\n{_OMITTED}\n", text
    )
    return [line.strip() for line in prose.split("\n")]


def _trigger_in(line: str) -> re.Match[str] | None:
    trigger = _TRIGGER.search(line)
    if not trigger or _MACHINE_MADE.match(line) or trigger.start() > _LONGEST_PREAMBLE:
        return None
    before = line[: trigger.start() + 1] if trigger.start() else ""
    is_quoted = (
        before.count('"') % 2
        or before.count("`") % 2
        or re.search(r"[“«][^”»]*$|(?<!\w)['‘][^'’]*$|:\s|\b(?:says?|said|wrote|reads),$", before)
    )
    return None if is_quoted else trigger


def _opens_pasted_text(preamble: list[str]) -> bool:
    prose = [line for line in preamble if line != _OMITTED]
    return bool(
        preamble[-1].endswith((":", "："))
        or _MACHINE_MADE.match(preamble[-1])
        or _DOCUMENT.match(preamble[-1][:_LONGEST_PREAMBLE])
        or len(prose) > _MOST_PREAMBLE_LINES
        or sum(map(len, prose)) > _LONGEST_PREAMBLE
    )


def _learnings_after(trigger: re.Match[str], following: list[str]) -> Iterator[str]:
    rest = trigger.string[trigger.end() :].strip()
    if trigger["history"] and (not rest or _REQUEST.match(rest)):
        return
    if not rest:
        following = following[next((n for n, line in enumerate(following) if line), 0) :]
        if items := list(takewhile(_BULLET.match, following)):
            yield from (_statement(_BULLET.sub("", item, count=1)) for item in items)
            return
        rest, *following = following or [""]
    for line in following:  # a sentence that was wrapped by hand
        if rest.endswith((".", "!", "?", ":")) or not line[:1].islower() or _TRIGGER.match(line):
            break
        rest += f" {line}"
    yield _statement(rest)


def _statement(text: str) -> str:
    """Up to where the person turns to something else."""
    first, *others = re.split(r"(?<=[.!?])\s+", text)
    if first.endswith(("?", "？")):
        return ""
    return " ".join([first, *takewhile(lambda sentence: not _NEXT_TASK.match(sentence), others)])


def _is_a_statement(text: str) -> bool:
    has_words = len(text.split()) > 1 or (not text.isascii() and len(text) > 3)
    return has_words and len(text) <= _LONGEST
