"""Finding where a value ends: too soon leaks its tail, too late eats the text after it."""

from collections.abc import Iterator

from pipeline.scrub.judges import Judge
from pipeline.scrub.model import REACH, Setting, Value, regex

Span = tuple[int, int]

_JUDGED = 200  # characters of a value, and of the line around it, that a judge is shown
_OPENING = r"(?:[rbuRBUNL@]|SecretStr\(|Secret\(|String::from\(|\[\]byte\()?(\"\"\"|'''|[\"'`])"
_BREAK = (
    r"(?x) [\0-\ \x7f\xa0\u2000-\u200a\u2013\u2014\u2018-\u201f\u3000-\u9fff\uac00-\ud7af\uff00-\uffef\"'`]"
    r"| \\+(?:[nr](?![a-z0-9])|[nr](?=[a-z_]+\b)|[\"']|u001b|x1b|033) | \^\[\[ | </\w | <br | /> | \]\]>"
    r"| &(?:quot|amp|lt|gt|apos|\#\w+); | &&(?=\s|[a-z]+\s) | %(?:22|26[a-z_]+%3[Dd])"
    r"| [&;,](?:[a-z][a-z0-9_.\[\]-]*|[a-z]+(?:[A-Z][a-z]+)+|[A-Z][A-Z_]+|(?:[A-Z]+[a-z]{1,}[\ -]?){1,4})="
)
_CLOSERS = {")": "(", "]": "[", "}": "{", ">": "<"}


def line_before(text: str, position: int) -> str:
    return text[max(position - _JUDGED, 0) : position].rpartition("\n")[2]


def value_at(text: str, start: int, end: int, setting: Setting = "argument") -> Value:
    shown = text[start : min(end, start + _JUDGED)]
    rest = text[end : end + 40].partition("\n")[0]
    return Value(start, end, shown, setting, "", "", line_before(text, start), rest)


def accepted_value(
    text: str, position: int, judge: Judge, setting: Setting, name: Span = (0, 0)
) -> Span | None:
    """The value that starts at `position`, in quotes or not, if the judge takes it for a secret."""
    label, lead = text[name[0] : name[1]], line_before(text, name[0] if name[1] else position)
    limit = position + REACH
    for index, (start, end, quote) in enumerate(_readings(text, position, limit, setting)):
        value = value_at(text, start, end, setting)._replace(quote=quote, name=label, lead=lead)
        if start < end and judge(value):
            if end > limit - _JUDGED:
                end = [*_readings(text, position, len(text), setting), (0, end, "")][index][1]
            return start, max(end, value.end)
    return None


def _readings(
    text: str, position: int, limit: int, setting: Setting
) -> Iterator[tuple[int, int, str]]:
    """The start, end and quote of each way to read the value, longest first."""
    if opening := regex(_OPENING).match(text, position):
        start, quote = opening.end(), opening[1]
        if _closes_a_string(text, position, start, quote):
            return
        # A quote that is escaped, or doubled as in SQL, is part of the value.
        inside = rf"(?:\\.|{quote}{quote}(?=[^\s,;)])|[^{quote}\n])*" if len(quote) == 1 else rf"[^{quote[0]}]*"
        match = regex(inside).match(text, start, limit)
        end = match.end() if match else start
        if text.startswith(quote, end) or end >= limit:
            yield start, end, quote
        else:
            yield start, _bare_end(text, start, limit), ""
        return
    if setting in ("colon", "spaced", "stated", "tight") and (
        phrase := regex(r"[A-Za-z]+(?: [A-Za-z0-9]+){2,9}(?=\.?\r?$|\.?\r?\n|\. )").match(text, position, position + _JUDGED)
    ):
        yield position, phrase.end(), ""
    yield position, _bare_end(text, position, limit), ""


def _closes_a_string(text: str, position: int, start: int, quote: str) -> bool:
    """As in `"password=" + value`, where the quote ends the name's string and opens nothing."""
    if start - position != 1 or not _is_open(text, position, quote):
        return False
    return not regex(rf"[^\s{quote},;)+.]\S*{quote}").match(text, start, start + _JUDGED)


def _is_open(text: str, position: int, quote: str) -> bool:
    line = line_before(text, position)
    apostrophes = len(regex(r"[A-Za-z]'(?:s|t|m|d|re|ve|ll)\b").findall(line)) if quote == "'" else 0
    return (line.count(quote) - apostrophes) % 2 == 1


def _bare_end(text: str, start: int, limit: int) -> int:
    end = start
    while stop := regex(_BREAK).search(text, end, limit):
        end = stop.start()
        is_quote_inside = stop[0] in "\"'`" and regex(r".[!#$%&*?@^~_=-]{0,3}[A-Za-z0-9]").match(text, end)
        if not is_quote_inside or text[end - 1] in "([" or _is_open(text, start, stop[0]):
            break
        end += 1
    else:
        end = min(limit, len(text))
    return start + len(_without_punctuation(text[start:end], line_before(text, start)))


def _without_punctuation(value: str, lead: str) -> str:
    """Leave out what closes the sentence, the brackets or the emphasis around a value."""
    if "](" in value and "[" in lead:
        value = value.partition("](")[0]
    for _ in range(8):
        last = value[-1:]
        is_unopened = last in _CLOSERS and value.count(last) > value.count(_CLOSERS[last])
        is_paired = last in ("*", "|", "_") and lead.count(last) > 0 and (last != "_" or regex(r"(?:^|\s)_").search(lead))
        if value.endswith("...") or not (last in (".", ",", ";", ":", "?", "\\") or is_unopened or is_paired):
            break
        value = value[:-1]
    return value
