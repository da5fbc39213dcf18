"""Finding where a value ends: too soon leaks its tail, too late eats the text after it."""

from pipeline.scrub.judges import Judge
from pipeline.scrub.model import Setting, Value, regex

Span = tuple[int, int]

_JUDGED = 200  # characters of a value, and of the line before it, that a judge is shown
_OPENING = r"(?:[rbuRBUNL@]|SecretStr\(|Secret\(|String::from\(|\[\]byte\()?(\"\"\"|'''|[\"'`])"
_PHRASE = r"[A-Za-z]+(?: [A-Za-z0-9]+){2,9}(?=\.?\r?(?:\n|\Z)|\. )"
_BREAK = r"""(?x)
      [\0-\ \x7f\xa0\u2000-\u200a\u2013\u2014\u2018-\u201f\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]
    | ["'`]
    | \\{1,8}(?:[nr](?![a-z0-9])|[nr](?=[a-z_]{1,40}\b)|["']|u001b|x1b|033) | \^\[\[
    | </[\w:.-]{1,60}> | <br\b | />(?![^\s<]) | \]\]>
    | &(?:quot|amp|lt|gt|apos|\#\w{2,4}); | &&(?=\s|[a-z]{2,20}\s) | %(?:22|26[a-z_]{1,40}%3[Dd])
    # The next parameter of an address or a connection string
    | &(?:[a-z][a-z0-9_.\[\]-]{0,40}|[A-Z])=
    | [&;,](?:[A-Za-z][a-z]{2}|[A-Z]{3}|[a-z]{2}(?=[=A-Z_])|[Xx]-|I[dD])[\w.\[\]-]{0,40}=
    | ;[A-Za-z]{3,20}(?:\ [A-Za-z]{2,20}){1,3}=
"""
_QUOTE_IN_A_PASSWORD = r"[\"'`][!#$%&*?@^~_=-]{0,3}[A-Za-z0-9]"
_OPENERS = {")": "(", "]": "[", "}": "{", ">": "<"}


def line_before(text: str, position: int, longest: int = _JUDGED) -> str:
    return text[max(position - longest, 0) : position].rpartition("\n")[2]


def value_at(text: str, start: int, end: int, setting: Setting = "argument") -> Value:
    shown = text[start : min(end, start + _JUDGED)]
    rest = text[end : end + 40].partition("\n")[0]
    return Value(shown, setting, lead=line_before(text, start), rest=rest)


def accepted_value(
    text: str, position: int, judge: Judge, setting: Setting, name: Span | None = None
) -> Span | None:
    """The value that starts at `position`, in quotes or not, if the judge takes it for a secret."""
    name_start, name_end = name or (position, position)

    def is_secret(start: int, end: int, quote: str = "") -> bool:
        value = value_at(text, start, end, setting)._replace(
            quote=quote, name=text[name_start:name_end], lead=line_before(text, name_start)
        )
        return start < end and judge(value)

    phrase = regex(_PHRASE).match(text, position, position + _JUDGED)
    if phrase and setting in ("tight", "spaced", "colon", "stated") and is_secret(*phrase.span()):
        return phrase.span()
    start, end, quote = _extent(text, position, position + _JUDGED + 100)
    if not is_secret(start, end, quote):
        return None
    is_cut = end > position + _JUDGED
    return start, max(end, _extent(text, position, len(text))[1]) if is_cut else end


def _extent(text: str, position: int, limit: int) -> tuple[int, int, str]:
    """The value's start, its end and the quote around it."""
    opening = regex(_OPENING).match(text, position)
    if not opening:
        return position, _bare_end(text, position, limit), ""
    start, quote = opening.end(), opening[1]
    if start == position + 1 and _closes_a_string(text, position):
        return start, start, ""
    # A quote that is escaped, or doubled as in SQL, is part of the value.
    one_line = rf"(?:[^\\{quote}\n]+|\\.|{quote}{quote}(?=[^\s,;)]))*"
    inside = regex(one_line if len(quote) == 1 else rf"[^{quote[0]}]*").match(text, start, limit)
    end = inside.end() if inside else start
    if text.startswith(quote, end) or end >= limit - 2:
        return start, end, quote
    return start, _bare_end(text, start, limit), ""


def _closes_a_string(text: str, position: int) -> bool:
    """As in `"password=" + value`, where the quote ends the name's string and opens nothing."""
    quote = text[position]
    opens_a_word = regex(rf".(?:\w|[^\s{quote},;)+.]\S*{quote})").match(
        text, position, position + _JUDGED
    )
    return _is_open(line_before(text, position), quote) and not opens_a_word


def _is_open(line: str, quote: str) -> bool:
    return regex(r"[A-Za-z]'(?:s|t|m|d|re|ve|ll)\b").sub("", line).count(quote) % 2 == 1


def _bare_end(text: str, start: int, limit: int) -> int:
    lead, end = line_before(text, start), start
    while stop := regex(_BREAK).search(text, end, limit):
        end = stop.start()
        is_inside = regex(_QUOTE_IN_A_PASSWORD).match(text, end) and text[end - 1] not in "(["
        if not is_inside or _is_open(lead, stop[0]):
            break
        end += 1
    else:
        end = min(limit, len(text))
    return start + len(_without_punctuation(text[start:end], lead))


def _without_punctuation(value: str, lead: str) -> str:
    """Leave out what closes the sentence, the call, the link or the emphasis around a value."""
    if "[" in lead:
        value = value.partition("](")[0]
    if regex(r"://\S*$").search(lead):
        value = regex(r"#[a-z/][a-z/_-]{2,40}\W{0,4}$").sub("", value)
    if "(" in lead and (argument := regex(r"[a-z_]+(?=\)(?:\.[a-z_]{2}|\[$))").match(value)):
        return argument[0]
    marks = ".,;:?\\" + "".join(regex(r"(?:^|\s)([*_](?=\S)|\|)").findall(lead))
    for _ in range(8):
        last = value[-1:]
        is_unopened = last in _OPENERS and value.count(last) > value.count(_OPENERS[last])
        if value.endswith("...") or not (last in marks or is_unopened):
            break
        value = value[:-1]
    return value
