"""Unquoted values that are code: expressions, variables and types."""

from pipeline.scrub.model import Value, regex
from pipeline.scrub.vocabulary import MADE_UP, ORDINARY
from pipeline.scrub.words import is_generated, is_random, words_of

_PATH = r"[!*&(\[]{0,2}[$@]?[A-Za-z_][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*"
_CALL = rf"({_PATH})(?:!?[(\[]|<[A-Z]|<[a-z]+>|\{{$)([^\"']*)"
_COLLECTION = r"[(\[{][\"'(\[{]|[(\[{]\w*,?$"
_NUMBERED_WORDS = r"[A-Z][a-z]+\.[A-Z][a-z]+[0-9]|.*[0-9]{2}(?<!32|64)(?<!256)!?$"
_NUMBERED_VARIABLE = r"(?i)(?:pass(?:word)?|pwd?|tok(?:en)?|secret|key|arg|[a-z])_?[0-9]"
_CODE_AFTER = r"\s*[,;)}|=]|\s+(?:if|or|and|as|[-+*/?%]+) "
_CODE_BEFORE = r"(?:\b(?:const|let|var|val|String|string|final) |\.)$"


def is_expression(value: Value) -> bool:
    """Whether the value is a call, a subscript, an attribute or a collection."""
    text = value.text
    if value.quote:
        return False
    if call := regex(_CALL).match(text):
        callee, inside = call.groups()
        has_noise = regex(r"[#%^~@$;|?]").search(inside[1:])
        if text.endswith((")", "]", ">")):
            return not is_generated(callee) and not (has_noise and is_random(callee + inside))
        is_named = value.setting != "tight" or len(callee) > 2
        return is_named and not has_noise and not is_random(callee + inside)
    if regex(rf"{_PATH}[!?]?").fullmatch(text) and regex(r"\.|::|->|^[!*&(\[]").search(text):
        return not is_generated(text) and not regex(_NUMBERED_WORDS).match(text)
    return bool(regex(_COLLECTION).match(text)) and not is_generated(text)


def is_argument(value: Value) -> bool:
    """Whether the name and value stand in a call, as in `connect(host, password=value)`."""
    follows_argument = regex(r"(?:[(,]\s*|^\s+)$").search(value.lead)
    return bool(follows_argument) and value.rest.lstrip().startswith((",", ")"))


def is_variable(value: Value) -> bool:
    """Whether a bare name is that of a variable or type, going by the code around it."""
    text, words = value.text, words_of(value.text)
    if value.quote or value.setting in ("argument", "loose"):
        return False
    if not regex(r"[A-Za-z_]\w*").fullmatch(text) or is_generated(text):
        return False
    is_code = is_argument(value) or (value.setting != "tight" and _has_code_around(value))
    if any(map(str.isdigit, text)):
        is_compound = len(words) > 1 and not text[-1].isdigit() and words[-1] in ORDINARY
        is_name = is_compound or bool(regex(_NUMBERED_VARIABLE).fullmatch(text))
        return is_name and (is_code or value.setting == "spaced")
    if is_code or (value.setting == "spaced" and 1 < len(words) < 4):
        return True
    names_a_secret = len(words) > 1 and words[-1:] == words_of(value.name)[-1:]
    return names_a_secret and not value.name.isupper() and not regex(MADE_UP).match(text)


def repeats_name(value: Value) -> bool:
    """As in `token=token` and `API_KEY = "api_key"`."""
    is_name = regex(r"[A-Za-z][A-Za-z_-]*").fullmatch(value.text)
    return bool(is_name) and words_of(value.text) == words_of(value.name)


def _has_code_around(value: Value) -> bool:
    return bool(regex(_CODE_AFTER).match(value.rest) or regex(_CODE_BEFORE).search(value.lead))
