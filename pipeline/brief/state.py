"""A chat's working state, as it is told after a compaction and to another assistant."""

from collections.abc import Sequence

from pipeline.brief.layout import Line
from pipeline.brief.pins import Pins, handle_of
from pipeline.views.index import prose
from pipeline.views.index.statements import ACTIVITY, HEADS, Kind, Statement

# The most wanted first, each with how many lines it gets. A host's summary keeps most decisions,
# and loses nearly all commands and paths.
_ORDER: dict[Kind, int] = {
    "order": 6,
    "unfinished": 1,
    "check": 3,
    "edited": 1,
    "request": 2,
    "refusal": 2,
    "outcome": 1,
    "answer": 1,
    "plan": 2,
    "choice": 4,
}
EARLIER_GOALS = 2  # on other branches


def lines(statements: Sequence[Statement], pins: Pins, *, with_activity: bool) -> list[Line]:
    """From one session's statements, the latest first. No words are told twice."""
    allowed = (each for each in statements if with_activity or each.kind not in ACTIVITY)
    shown = [each for each in allowed if pins.state_of_line(each) != "hidden"]
    goals = [each for each in shown if each.kind in HEADS][: 1 + EARLIER_GOALS]
    told = [(each, f"Goal{_on(each)}: {each.text}") for each in goals[:1]]
    for kind, most in _ORDER.items():
        for each in [each for each in shown if each.kind == kind][:most]:
            words = each.text.partition(": ")[2]
            is_told = kind not in ("order", "check", "unfinished") and any(
                text.endswith(f": {words}") for _, text in told
            )
            told += [] if is_told else [(each, each.text)]
    told += [(each, f"Earlier{_on(each)}: {each.text}") for each in goals[1:]]
    return [
        Line(f"- {text}", "own", each.key, each.position, handle=handle_of(each))
        for each, text in told
    ]


def _on(goal: Statement) -> str:
    return f" (on {prose.one_line(goal.branch)})" if goal.branch else ""
