"""Days as the person counts them: in their own time zone, and in the words they use."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta

from pipeline.base import times

MONTHS = "january february march april may june july august september october november december"
EXAMPLES = "2026-03-02, 3d, monday or 'last week'"

_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_DAYS_IN = {"d": 1, "w": 7, "m": 30, "y": 365}


def day_of(time: str) -> str:
    """The local date of a stored time. A date stays as it is."""
    with suppress(ValueError, OverflowError, OSError):
        if len(time) > len("2000-01-01"):
            return times.parse(time).astimezone().date().isoformat()
    return time or "undated"


def period(text: str) -> tuple[str, str]:
    """The first time in `2026`, `2026-03`, `2026-03-02`, `monday`, `last week` or the day `3d` ago,
    and the first one after it. An exact time is both. Raises `ValueError` for anything else."""
    text = " ".join(text.lower().split())
    if days := _named(text, date.today()):
        start, end = (datetime(day.year, day.month, day.day) for day in days)
        return _stored(start), _stored(end)
    text = re.sub(r"^an? ", "1 ", {"today": "0d", "yesterday": "1d"}.get(text, text))
    if ago := re.fullmatch(r"(\d{1,4}) ?([dwmy])(?:ays?|eeks?|onths?|ears?)?(?: ago)?", text):
        text = str(date.today() - timedelta(min(int(ago[1]) * _DAYS_IN[ago[2]], 18_000)))
    if not (found := re.fullmatch(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?", text)):
        moment = _stored(datetime.fromisoformat(text.upper().replace("Z", "+00:00")))
        return moment, moment
    year, month, day = (int(part or 1) for part in found.groups())
    start = datetime(year, month, day)
    if found[3]:
        return _stored(start), _stored(start + timedelta(1))
    month = month if found[2] else 12
    return _stored(start), _stored(datetime(year + month // 12, month % 12 + 1, 1))


def _named(text: str, today: date) -> tuple[date, date] | None:
    """The latest day, week, month or year of this name; with `last`, the latest that is over."""
    if not (found := re.fullmatch(r"(?:(last|this)[ _-])?([a-z]{3,})", text)):
        return None
    back, name = int(found[1] == "last"), found[2]
    if found[1] and name == "week":
        monday = today - timedelta(today.weekday() + 7 * back)
        return monday, monday + timedelta(7)
    if found[1] and name == "year":
        return date(today.year - back, 1, 1), date(today.year - back + 1, 1, 1)
    if found[1] and name == "month":
        return _month(today, back)
    for number, weekday in enumerate(_WEEKDAYS.split()):
        if weekday.startswith(name):
            day = today - timedelta((today.weekday() - number - back) % 7 + back)
            return day, day + timedelta(1)
    for number, month in enumerate(MONTHS.split(), 1):
        if month.startswith(name):
            return _month(today, (today.month - number - back) % 12 + back)
    return None


def _month(today: date, back: int) -> tuple[date, date]:
    number = today.year * 12 + today.month - 1 - back
    start, end = (date(each // 12, each % 12 + 1, 1) for each in (number, number + 1))
    return start, end


def mentioned(query: str) -> Iterator[str]:
    """The days and months that a query names, as patterns of dates, such as `????-03-*`."""
    for year, month, day in re.findall(r"\b(\d{4})-(\d\d)(?:-(\d\d))?\b", query):
        yield f"{year}-{month}-{day or '*'}"
    for ago, word in enumerate(("today", "yesterday")):
        if word in query.lower():
            yield str(date.today() - timedelta(ago))
    for number, name in enumerate(MONTHS.split(), 1):
        if name[:3] in query.lower():
            yield from _in_month(query, number, f"{name}|{name[:3]}")


def _in_month(query: str, number: int, names: str) -> Iterator[str]:
    day = r"(\d\d?)(?:st|nd|rd|th)?\b"
    pattern = (
        rf"(?i)\b(?:(in|during|of|last) |{day} (?:of )?)?(?:{names})\b(?: {day})?(?:,? ?(\d{{4}}))?"
    )
    for found in re.finditer(pattern, query):
        if any(found.groups()):  # alone, "may" and "march" are verbs
            month = f"{found[4] or '????'}-{number:02}"
            yield f"{month}-*"
            if found[2] or found[3]:
                yield f"{month}-{int(found[2] or found[3]):02}"


def _stored(local: datetime) -> str:
    try:
        return times.normalise(local.astimezone().isoformat())
    except (OverflowError, OSError) as error:
        raise ValueError("out of range") from error
