"""Values that stand for a secret without being one: variables, placeholders, masks and code."""

import re

from pipeline.scrub.model import Value, regex
from pipeline.scrub.vocabulary import NO_VALUE
from pipeline.scrub.words import MARKER, is_random, longest_run, words_of

_TEMPLATE = (
    r"(?x) \$\{[\w{!\#\s] | \$\([\w\s./-]{2} | \{\{\s*[\w.$-]{2} | \{%\s | <%= | \#\{\w{2}"
    r"| \{[a-z_][\w.]{2,}[\[(}!:] | ^\$?\{[\w.:\ ]*\}?$ | ^<[\w\ .,'/|:-]*>?$ | ^\[[\w\ .-]*\]?$"
    r"| ^%(?:\w+%|[0-9.*-]*[a-z]|\(\w+\)[a-z]|\{\w+\}?)$ | ^\$[0-9@*]$ | ^\$env: | ^@\w+@$"
    r"| ^\(\(.*\)\)$ | ^__\w+__$ | ^\\\(\w | ^!(?:Ref|Sub|GetAtt|ImportValue|vault|secret|[eE]nv|!)"
    r"| ^ENC[\[(] | ^\$(?:2[abxy]|argon2i?d?|[156y]|apr1)\$ | ^\([a-z][a-z\ ]*\)?$ | ^@Microsoft\."
)
_PLACE = (
    r"(?x) (?:[a-z][a-z0-9+]*://|vault:|arn:|ssm:|env:|file:|ref\+|secretref:|keyring:)"
    r"| (?:secret|kv|projects)/[\w-]+[/\#] | [A-Z]:[\\/]\w"
)
_PATH = r"(?:~|\.{1,2})?(?:/[\w.@-]+)+/?|[\w./-]+\.(?:[a-z]{1,4}:[0-9:]+|txt|pem|json|ya?ml|py|md)"
_VARIABLE = r"\\?[$@:*&][A-Za-z_][\w.]*(?:->\w+|[/:\[]\S*)?|[A-Z][A-Z0-9]*(?:_[A-Z][A-Z0-9]*)+"
_MASK = r"(?i)\*{3}|•{3}|●{3}|\.{3}|…|(?<![a-wyz0-9])x{4,}(?![a-wyz0-9])|^x+$"
_PLACEHOLDER = (
    r"(?:^| )(?:your|yours|placeholder|redacted|insert|paste)(?: |$)|^your|(?<=.) here$"
    r"|^replace ?(?:me|this|with)"
)
_CALL = r"[!*&(\[]{0,2}[$@]?[A-Za-z_][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*"
_EXPRESSION = rf"({_CALL})(?:!?[(\[]|<[A-Z]|<[a-z]+>|\{{$)(.*)|({_CALL})[!?]?"


def is_placeholder(text: str) -> bool:
    """A mask, or words that ask for a value to be filled in."""
    if regex(_MASK).search(text):
        return not any(len(part) >= 16 and is_random(part) for part in regex(_MASK).split(text))
    return regex(_PLACEHOLDER).search(" ".join(words_of(text))) is not None and not _is_drawn(text)


def is_reference(text: str) -> bool:
    """Whether the text says where a secret is, or that there is none."""
    if text.lower() in NO_VALUE or MARKER.search(text) or not any(map(str.isalnum, text)):
        return True
    if regex(_PLACE).match(text) or is_placeholder(text):
        return True
    if template := regex(_TEMPLATE).search(text):
        return not _is_drawn(text) or (template.start() == 0 and template[0][:2] != "$(")
    if regex(_PATH).fullmatch(text):
        return not _is_drawn(text) or (text.count("/") > 2 and "." in text)
    return bool(regex(_VARIABLE).fullmatch(text)) and not is_random(text) and not _ends_in_digits(text)


def is_expression(value: Value) -> bool:
    """Whether an unquoted value is a call, a subscript or an attribute."""
    match = None if value.quote else regex(_EXPRESSION).fullmatch(value.text)
    if not match:
        return not value.quote and regex(r"[(\[{][\"'(\[{]|[(\[{]\w*,?$").match(value.text) is not None
    if callee := match[1]:
        is_closed = value.text.endswith((")", "]", ">")) and not _is_drawn(callee)
        inside = re.split(r"[\"']", match[2])[0]
        reads_as_code = not regex(r"[#%^~@$]").search(inside[1:]) and not is_random(callee + inside)
        return is_closed or (reads_as_code and (value.setting != "tight" or len(callee) > 2))
    path = match[3]
    has_operator = bool(regex(r"\.|::|->|^[!*&(\[]").search(path))
    return has_operator and not _is_drawn(path) and not _ends_in_digits(path)


def _is_drawn(text: str) -> bool:
    return is_random(text) and (len(longest_run(text)) >= 6 or len(text) >= 12)


def _ends_in_digits(text: str) -> bool:
    """`$ummer2024` is a password, though it could be a variable."""
    return text[-2:].isdigit() and not text.endswith(("32", "64", "256"))
