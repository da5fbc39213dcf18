"""Times as we store them: ISO 8601 in UTC with milliseconds, so that they sort as text.

Most hooks need only `now`, so `datetime` is imported where it is used.
"""

import re
from time import gmtime, strftime, time_ns
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from datetime import datetime


def now() -> str:
    seconds, milliseconds = divmod(time_ns() // 10**6, 1000)
    return f"{strftime('%Y-%m-%dT%H:%M:%S', gmtime(seconds))}.{milliseconds:03}Z"


def normalise(value: object) -> str:
    """A host's time (ISO text, or milliseconds or seconds since 1970) in our form, or nothing."""
    from datetime import datetime, timezone

    try:
        if isinstance(value, str) and value[4:20:3] + value[23:] == "--T::.Z":
            datetime.fromisoformat(
                value[:-1]
            )  # most hosts write our form, and a chat has thousands
            return value
        if isinstance(value, str):
            # Python 3.10 reads only fractions of three or six digits.
            moment = parse(re.sub(r"\.(\d+)", lambda m: f".{m[1][:6]:0<6}", value))
        elif isinstance(value, int | float) and value > 1:
            moment = datetime.fromtimestamp(
                value / (1 if 1e9 < value < 1e10 else 1000), timezone.utc
            )
        else:
            return ""
        utc = moment.astimezone(timezone.utc)
    except (ValueError, OverflowError, OSError):
        return ""
    return utc.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def parse(time: str) -> "datetime":
    from datetime import datetime, timezone

    moment = datetime.fromisoformat(time.replace("Z", "+00:00"))
    return moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)


def days_before(time: str, days: int) -> str:
    from datetime import timedelta

    return normalise((parse(time) - timedelta(days)).isoformat())


def ago(time: str) -> str:
    seconds = (parse(now()) - parse(time)).total_seconds()
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if (number := int(seconds // length)) >= 1:
            return f"{number} {unit}{'' if number == 1 else 's'} ago"
    return "just now"
