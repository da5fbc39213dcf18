"""What is kept of a shell command: its text, a few of its error lines, and the commits it made.

All of this is cut before it is scrubbed, so no cut may fall inside what could be a secret.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

from pipeline.base import times
from pipeline.hosts.reading.wrappers import without_injected, without_spans
from pipeline.model.activity import Action

LONGEST_COMMAND = 300  # characters; longer ones mostly hold a script, a message or a file
LONGEST_ERROR = 240
ERROR_LINES = 3

_FIRST_LINES = 5  # where a tool complains of how it was called; tests print errors on purpose later
_SEARCHED = 2000  # characters at either end of an output

_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()]?.)")
_PRIVATE = re.compile(r"(?is)< ?private\b.*")
_HERE_DOCUMENT = re.compile(r"""(<<-? ?['"]?(\w+)\b.*\n.*)\n(?s:.+?)(\n\2\b)""")
_OUR_ERASE = re.compile(r"(?s)(palace[-_]keeper\S* erase)\b.*--t.*")
_VIEWER = re.compile(
    r"""(?x)\s* (?: cd[ ][^;&\n]+ (?:&&|;|\n) \s* )?
    (?: cat|head|tail|less|[ef]?grep|rg|sed|awk|jq|ls|find|env|printenv|type|Get-Content
      | git[ ](?:log|show|diff|grep|blame) | palace-keeper | \w+[ ]logs )\s
    (?! [^\n]* (?:&&|;|<<) )"""
)
_MISUSE = re.compile(
    r"""(?x) fatal:[ ] | (?:[^\s:]+:[ ]?){0,3} (?i:
        (?:line[ ]\d+:[ ])? (?:[^:]{1,200}:[ ])?
        (?:command[ ]not[ ]found|no[ ]such[ ]file|permission[ ]denied)
      | (?:illegal|invalid|unknown|unrecognized)[ ](?:option|flag|argument|command|shorthand) )"""
)
_COMPLAINT = re.compile(
    r"""(?x)
      (?: \[?[^\s:]+[\]:]?[ ] )? (?: (?i:error|fatal)(?:\[\w+\])?: | ERROR\b | ERR! | panic: )
    | npm[ ]error | make(?:\[\d+\])?:[ ]\*\*\* | CONFLICT[ ]\( | E[ ]{3}
    | [\w.]*(?:Error|Exception)(?:[ ]\[\w+\])?:[ ]
    | [^\s:]*(?::[^\s:]+)?\.\w+ (?: :\d+:\d+:?[ ] | (?::\d+|\(\d+,\d+\)):?[ ]error\b )
    """
)
_KNOWN_TROUBLE = re.compile(
    r"is not recognized as|No module named|Missing script|\(HTTP [45]\d\d\)|matched no packages"
    r"|build constraints exclude|not contain main module|find main module|go\.mod file not"
)
_FAILED_CHECK = re.compile(
    r"""(?x) \n[ ]* ( (?: (?:---[ ])?FAIL(?:ED)?:?[ \t]\S | test[ ]result:[ ]FAILED
                        | (?:=+[ ]|Tests:?[ ]+)?[1-9]\d*[ ](?:failed|failing)\b
                        | \[[\w:-]+\][ ]ERROR\b | Found[ ][1-9]\d*[ ]error
                        | [A-Z]\w*(?:Error|Exception):[ ] ) .* )"""
)
_MAKES_COMMITS = re.compile(r"\bgit\b.*?\b(?:commit|cherry-pick|revert|continue)\b")
_NEW_COMMIT = re.compile(r"(?m)^\[(?:\S+|detached HEAD) (?:\(.+\) )?([0-9a-f]{7,64})\] (.*)")


def shortened(command: str) -> str:
    """A command as it is kept. One that has us erase a text must not bring that text back."""
    command = without_injected(command).strip()
    if "erase" in command:
        command = _OUR_ERASE.sub(r"\1 …", command)
    if len(command) <= LONGEST_COMMAND:
        return command
    command = _PRIVATE.sub("…", command)  # or the cut could take its closing tag
    return _cut(_HERE_DOCUMENT.sub(r"\1\n…\3", _cut(command, 5 * _SEARCHED)), LONGEST_COMMAND)


@lru_cache(maxsize=1)  # Codex's reader keeps two copies of a chat
def error_lines(command: str, output: str, *, failed: bool) -> str:
    """The lines that say what went wrong, if anything did. A pipe can hide a failure's status."""
    if not (failed or "|" in command or ";" in command or "\n" in command):
        return ""
    if _VIEWER.match(command):  # it prints a file, whose errors are not its own
        found = list(filter(_MISUSE.match, _first_lines(_start_of(_plain(output)))))
    else:
        text = _ends_of(_plain(output))
        lines = _filled(text.split("\n")) if failed else _first_lines(text)
        found = list(islice(filter(_is_complaint, lines), ERROR_LINES))
        found += map(str.strip, _FAILED_CHECK.findall(f"\n{text}"))
        found = found or (_last_sentence(lines) if failed else [])
    kept = islice(dict.fromkeys(found), ERROR_LINES)
    return "\n".join(_cut(line, LONGEST_ERROR) for line in kept)


def commits(command: str, output: str, subjects: Sequence[str], time: object) -> list[Action]:
    """Those that git announced, or else those that the command gave these subjects."""
    # A script or an alias can commit too. A log that is printed only quotes.
    is_announced = ("git" in command and _MAKES_COMMITS.search(command)) or (
        not _VIEWER.match(command) and " changed" in output
    )
    made = _NEW_COMMIT.findall(_plain(output)) if is_announced else []
    made = made or [(_listed_hash(subject, output), subject) for subject in subjects]
    return [
        Action("commit", subject, hash=commit, time=times.normalise(time))
        for commit, subject in made
    ]


def _listed_hash(subject: str, output: str) -> str:
    """The hash of a silent commit, if `git log --oneline` followed it."""
    line = rf"(?m)^([0-9a-f]{{7,64}}) (?:\(.*\) )?{re.escape(subject)}$"
    return found[1] if (found := re.search(line, _plain(output))) else ""


def _last_sentence(lines: list[str]) -> list[str]:
    """For a failure in words that we do not know. A lone word could be anything, such as a key."""
    return [line for line in lines[-1:] if line.count(" ") >= 2 and not line.startswith("Exit ")]


def _is_complaint(line: str) -> bool:
    return bool(_MISUSE.match(line) or _COMPLAINT.match(line) or _KNOWN_TROUBLE.search(line))


def _first_lines(text: str) -> list[str]:
    return _filled(text.split("\n", 2 * _FIRST_LINES)[: 2 * _FIRST_LINES])[:_FIRST_LINES]


def _filled(lines: list[str]) -> list[str]:
    return list(filter(None, map(str.strip, lines)))


def _start_of(output: str) -> str:
    return output if len(output) <= _SEARCHED else output[:_SEARCHED].rpartition("\n")[0]


def _ends_of(output: str) -> str:
    """The whole lines at the start and at the end."""
    if len(output) <= 2 * _SEARCHED:
        return output
    return "\n".join((_start_of(output), output[-_SEARCHED:].partition("\n")[2]))


def _plain(output: str) -> str:
    """Without terminal codes, what hooks and hosts added, and all from a private span on."""
    if "\x1b" in output:
        output = _ESCAPE.sub("", output)
    if "<" in output:
        output = without_spans(without_injected(output), "hook_context", "system-reminder")
        output = _PRIVATE.sub("", output)
    return output.replace("\r", "\n") if "\r" in output else output


def _cut(text: str, limit: int) -> str:
    """Between two words, and outside a short quotation."""
    if len(text) <= limit:
        return text
    kept = text[: max(text.rfind(" ", 0, limit), text.rfind("\n", 0, limit), 0)]
    for quote in "\"'":
        if kept.count(quote) % 2 and (opening := kept.rfind(quote, -100)) >= 0:
            kept = kept[:opening]
    return f"{kept.rstrip()} …".lstrip()
