"""Times as we store them: ISO 8601 in UTC with milliseconds, so that they sort as text."""

import re
from datetime import datetime, timezone


def now() -> str:
    return _format(datetime.now(timezone.utc))


def normalise(value: object) -> str:
    """A host's time (ISO text, or milliseconds since 1970) in our form. Empty if it is neither."""
    try:
        if isinstance(value, str):
            # Python 3.10 reads only fractions of three or six digits.
            return _format(parse(re.sub(r"\.(\d+)", lambda m: f".{m[1][:6]:0<6}", value)))
        if isinstance(value, int | float) and value > 1:
            return _format(datetime.fromtimestamp(value / 1000, timezone.utc))
    except (ValueError, OverflowError, OSError):
        pass
    return ""


def parse(time: str) -> datetime:
    moment = datetime.fromisoformat(time.replace("Z", "+00:00"))
    return moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)


def ago(time: str) -> str:
    seconds = (datetime.now(timezone.utc) - parse(time)).total_seconds()
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if (number := int(seconds // length)) >= 1:
            return f"{number} {unit}{'' if number == 1 else 's'} ago"
    return "just now"


def _format(moment: datetime) -> str:
    utc = moment.astimezone(timezone.utc)
    return utc.isoformat(timespec="milliseconds").replace("+00:00", "Z")
