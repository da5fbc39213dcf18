"""A project's sessions over time, by host, as the shapes of a stacked bar chart."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from pipeline.search.hits import Tally

FEWEST_BARS, MOST_BARS = 30, 100
PERIODS = {"day": 1, "week": 7, "four weeks": 28}
LEAST_SCALE = 4  # sessions, so that a quiet project does not look like a busy one
HEIGHT = 100  # of the plot, in which each bar is 1 wide


class Bar(NamedTuple):
    place: int  # from the left
    last_day: str
    sessions: Counter[str]  # by host


class Plot(NamedTuple):
    period: str  # of one bar
    first_day: str
    width: int
    peak: int
    bars: list[Bar]
    outlines: dict[str, str]  # an SVG path for each host


class Chart(NamedTuple):
    hosts: dict[str, int]  # sessions, the busiest host first
    exchanges: int
    updated: str
    plot: Plot

    @property
    def sessions(self) -> int:
        return sum(self.hosts.values())


def of(tallies: Sequence[Tally], today: date) -> Chart:
    hosts = Counter[str]()
    for tally in tallies:
        hosts[tally.host] += tally.sessions
    return Chart(
        dict(hosts.most_common()),
        sum(tally.exchanges for tally in tallies),
        max((tally.updated for tally in tallies), default=""),
        _plot([tally for tally in tallies if tally.day], today),
    )


def _plot(tallies: Sequence[Tally], today: date) -> Plot:
    """It ends today, so that a capture that has stopped shows as a gap."""
    ages = [max((today - date.fromisoformat(tally.day)).days, 0) for tally in tallies]
    oldest = max(ages, default=0)
    fitting = (period for period, days in PERIODS.items() if oldest < days * MOST_BARS)
    days = PERIODS[period := next(fitting, list(PERIODS)[-1])]
    width = min(max(oldest // days + 1, FEWEST_BARS), MOST_BARS)
    bars: dict[int, Bar] = {}
    for tally, age in zip(tallies, ages, strict=True):
        if (back := age // days) < width:
            if back not in bars:
                bars[back] = Bar(width - 1 - back, str(today - timedelta(back * days)), Counter())
            bars[back].sessions[tally.host] += tally.sessions
    peak = max((bar.sessions.total() for bar in bars.values()), default=0)
    first_day = str(today - timedelta(width * days - 1))
    return Plot(period, first_day, width, peak, [*bars.values()], _outlines([*bars.values()], peak))


def _outlines(bars: Sequence[Bar], peak: int) -> dict[str, str]:
    outlines: dict[str, str] = {}
    for bar in bars:
        top = float(HEIGHT)
        for host, sessions in sorted(bar.sessions.items()):
            height = sessions * HEIGHT / max(peak, LEAST_SCALE)
            top -= height
            shape = f"M{bar.place}.12 {top:.1f}h.76v{height:.1f}h-.76z"
            outlines[host] = outlines.get(host, "") + shape
    return outlines
