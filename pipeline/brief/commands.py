"""What a project's commands teach a new chat: its pitfalls, and how its checks are usually run."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from pipeline.base import times
from pipeline.base.files import read_small
from pipeline.base.text import decode
from pipeline.brief import INSTRUCTION_FILES
from pipeline.brief.layout import Line
from pipeline.brief.pins import Pins, handle_of
from pipeline.views.index.statements import Kind, Statement, Statements

FAILURES_LOOKED_AT, CHECKS_LOOKED_AT = 400, 30
HALF_LIFE, OLDEST = 30, 180  # days, before the project's last failure
MOST_LINES = 6
LEAST_SESSIONS = 2  # that ran a command, for it to be usual
_LARGEST_FILE = 1 << 18


class Pitfall(NamedTuple):
    text: str
    sessions: int  # that met it
    time: str  # when the last of them did
    key: str  # of the session whose remedy this is
    position: int
    handle: str  # for `pins.set_state`
    is_pinned: bool


def pitfalls(statements: Statements, pins: Pins, *, but_for: str = "") -> list[Pitfall]:
    """Those that recurred most often and most lately first, leaving aside one session's."""
    failures = statements.latest(["pitfall"], FAILURES_LOOKED_AT)
    met = [each for each in failures if each.key != but_for]
    by_error: dict[str, list[Statement]] = defaultdict(list)
    by_remedy: dict[str, list[Statement]] = defaultdict(list)
    for each in met:
        error, _, remedy = each.subject.partition("\n")
        by_error[error].append(each)
        by_remedy[remedy].append(each)
    by_remedy.pop("", None)
    ranked, answered = [], set[str]()
    # An error counts for the remedy that most sessions found for it, and then for the latest.
    for remedied in sorted(by_remedy.values(), key=len, reverse=True):
        errors = {each.subject.partition("\n")[0] for each in remedied} - answered
        answered |= errors
        by_state = {pins.state_of_line(each): each for each in reversed(remedied)}
        told, is_hidden = by_state.get("pinned", remedied[0]), "hidden" in by_state
        occasions = {each.identity: each.time for error in errors for each in by_error[error]}
        ages = [_days_between(time, met[0].time) for time in occasions.values()]
        is_pinned = "pinned" in by_state
        if ages and (is_pinned or (min(ages) <= OLDEST and not is_hidden)):
            source = (told.key, told.position, handle_of(told), is_pinned)
            found = Pitfall(told.text, len(ages), max(occasions.values()), *source)
            ranked.append((is_pinned, sum(0.5 ** (age / HALF_LIFE) for age in ages), found))
    return [found for *_, found in sorted(ranked, reverse=True)]


def pitfall_lines(found: list[Pitfall]) -> list[Line]:
    return [
        Line(f"- {each.text}", "pitfalls", each.key, each.position, "", each.handle, each.is_pinned)
        for each in found[:MOST_LINES]
    ]


def usual_lines(statements: Statements, pins: Pins, root: str) -> Iterator[Line]:
    """The test and the lint command that most sessions ran, unless an instruction file has one."""
    labels: dict[Kind, str] = {"test": "Tests", "lint": "Lint"}
    for kind, label in labels.items():
        runs: dict[str, dict[str, Statement]] = defaultdict(dict)
        for each in statements.latest([kind], CHECKS_LOOKED_AT):
            runs[each.text].setdefault(each.identity, each)
        usual = [[*each.values()] for each in runs.values() if len(each) >= LEAST_SESSIONS]
        if usual and not _names_any(root, [each[0].subject for each in usual]):
            commonest = max(usual, key=len)
            if all(pins.state_of_line(each) != "hidden" for each in commonest):
                told = commonest[0]
                source = (told.key, told.position, "", handle_of(told))
                is_pinned = any(pins.state_of_line(each) == "pinned" for each in commonest)
                yield Line(f"- {label}: `{told.text}`", "commands", *source, is_pinned)


def _names_any(root: str, commands: list[str]) -> bool:
    for name in INSTRUCTION_FILES if root else ():
        with suppress(OSError, ValueError):
            text = decode(read_small(os.path.join(root, name), _LARGEST_FILE))
            if any(command in text for command in commands):
                return True
    return False


def _days_between(earlier: str, later: str) -> float:
    try:
        return (times.parse(later) - times.parse(earlier)).total_seconds() / 86400
    except ValueError:  # its host recorded no time
        return HALF_LIFE
