"""Deciding whether a value is a secret: eager with passwords, stricter with tokens and keys."""

import binascii
from collections.abc import Callable

from pipeline.scrub.lookalikes import (
    is_argument,
    is_expression,
    is_placeholder,
    is_public,
    is_reference,
    is_variable,
    prints_no_secret,
    repeats_name,
)
from pipeline.scrub.model import Value, regex
from pipeline.scrub.prose import (
    is_passphrase,
    is_plain_word,
    is_pointed_at,
    is_unusual_word,
    is_word_list,
    looks_like_a_password,
    looks_made,
)
from pipeline.scrub.topics import PASSWORD_WORDS
from pipeline.scrub.vocabulary import GRAMMAR, MADE_UP, MESSAGE, ORDINARY
from pipeline.scrub.words import is_drawn, is_generated, is_mixed, is_random, longest_run, words_of

Judge = Callable[[Value], bool]

_ID_OR_HASH = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{40}|[0-9a-f]{64}"
_COMPOSED = r"^[a-z]{3,}[:/]|^[a-z]+_id=|\.[a-z]{2,4}$|^[0-9T:.Z_-]+$"
_NAMED_HASH = r"(?:[A-Za-z][A-Za-z0-9.]{0,11}-){2,}[0-9a-f]{16,}"  # as the keys of caches are
_WALLET_ADDRESS = r"0x[0-9a-fA-F]{40}"
_SETTING_BEFORE = r"^\W*[\w.-]+ ?[:=] ?$|\w=$"
_NUMBERED = r"(?:^|[a-zA-Z_-])(?!20[0-3][0-9]\b)[0-9]{3,}$|[0-9]{6}|^[0-9]{3,}-[0-9]"
_PRETEND = r"(?i)(?:^|[-_])(?:fake|dummy)|^(?:(?:my|super|top|very)[-_]?)+secret"
_NEXT_SETTING = r"[A-Z_]{3,}=[^=]|#[a-z]+$"  # what follows an empty value


def _random(value: Value) -> bool:
    text = value.text
    has_digit_inside = text.isalnum() and bool(regex(r"[A-Z][0-9][A-Z]").search(text))
    return (has_digit_inside or is_random(text)) and not is_placeholder(text)


def _vendor(value: Value) -> bool:
    """What follows a prefix that people also put before made-up and shortened tokens."""
    body, run = value.text, longest_run(value.text)
    if is_placeholder(body) or _is_cut_short(value):
        return False
    is_drawn = (len(run) >= 6 and is_random(run)) or (len(body) >= 12 and is_generated(body))
    return is_drawn or len(run) >= 16 or bool(regex(_NUMBERED).search(body)) or _is_pretend(body)


def _password(value: Value) -> bool:
    text, setting = value.text, value.setting
    if setting != "nearby" and is_word_list(text) and not _may_be_an_attribute(value):
        return not is_placeholder(text)
    if _stands_for_something(value):
        return False
    if " " in text:
        return is_passphrase(value)
    if setting == "nearby":
        return looks_made(value) or (bool(value.quote) and is_unusual_word(value))
    if setting == "stated":
        return looks_made(value) or is_unusual_word(value) or _is_number(text, 4)
    if value.quote and setting != "loose":
        is_label = text.istitle() and text.lower().rstrip(":") in ORDINARY
        return len(text) > 1 and not is_label
    if _is_number(text, 1):
        return len(text) >= 3
    if is_variable(value):
        return False
    if setting in ("tight", "argument"):
        return len(text) > 1
    return is_mixed(text) or is_generated(text) or _is_pretend(text) or is_unusual_word(value)


def _short_password(value: Value) -> bool:
    """After `pass` or `pw`, which also begin test results and the stages of compilers."""
    text, setting = value.text, value.setting
    if setting != "nearby" and is_word_list(text):
        return _password(value)
    if value.quote and setting not in ("stated", "nearby"):
        return " " not in text and text.lower() not in ORDINARY and _password(value)
    if setting in ("tight", "argument"):
        return len(text) > 3 and _password(value)
    return looks_made(value) and not (setting == "nearby" and "_" in text) and _password(value)


def _secret(value: Value) -> bool:
    """After a name such as `api_key`: as a password, but a plain word must be clearly assigned."""
    text, setting = value.text, value.setting
    if not _password(value) or (" " in text and setting not in ("tight", "spaced")):
        return False
    if setting == "nearby":
        return _key(value)
    if setting in ("tight", "argument") or (value.quote and setting != "stated"):
        return not text.isdigit() or len(text) >= 4
    is_setting = setting != "stated" and "_" in value.name and not value.lead.strip(" -")
    return is_setting or looks_made(value) or _is_pretend(text) or _is_number(text, 6)


def _token(value: Value) -> bool:
    """After `token`, which parsers and language models also use for a word of their input."""
    text = value.text
    if " " in text or not _secret(value):
        return False
    if _is_number(text, 1):
        return len(text) >= (5 if value.setting == "tight" else 8)
    if value.setting == "tight" and not is_argument(value):
        return True
    return _is_no_word(text)


def _key(value: Value) -> bool:
    """After a name such as `key`, which mostly holds no secret: the value must look generated."""
    text = value.text
    if len(text) < 16 or " " in text or is_reference(text) or is_expression(value):
        return False
    if is_public(text) or not is_random(text):
        return False
    if regex(_NAMED_HASH).fullmatch(text) or prints_no_secret(value.lead):
        return False
    if regex(_ID_OR_HASH).fullmatch(text):
        return value.name not in ("key", "Key") or value.lead.endswith(("?", "&"))
    has_one_case = text.islower() or text.isupper()
    return not regex(_COMPOSED).search(text) and (len(longest_run(text)) >= 12 or not has_one_case)


def _evident_key(value: Value) -> bool:
    """Where little but its looks speaks for a value: long, generated, and no id or hash."""
    text = value.text
    is_one_token = regex(r"[\w+][\w+/.~-]{19,}=*").fullmatch(text) and len(longest_run(text)) >= 10
    if not is_one_token or not is_drawn(text) or regex(_WALLET_ADDRESS).fullmatch(text):
        return False
    is_unmistakable = len(text) >= 32 and text.isalnum() and not (text.islower() or text.isupper())
    # A commit's hash looks the same as some tokens, but is seldom the value of a setting.
    is_setting = regex(_SETTING_BEFORE).search(value.lead) and len(text) != 36
    is_key = _key(value._replace(name="setting" if is_setting else "key", lead=""))
    return is_key and (is_unmistakable or is_pointed_at(value))


def _evident_password(value: Value) -> bool:
    return looks_like_a_password(value) and not _stands_for_something(value)


def _credential(value: Value) -> bool:
    """After `Bearer`, which also begins phrases such as "bearer authentication"."""
    text = value.text
    names_code = text.endswith("(") or regex(r"(?i)token|key|jwt|env|self|this|conf").search(text)
    if is_reference(text) or _is_cut_short(value) or (names_code and is_expression(value)):
        return False
    if is_mixed(text) or is_generated(text) or _is_number(text, 5):
        return len(text) >= 4
    is_header = "authorization" in value.lead[-24:].lower()
    is_long = len(text) >= 20 and not ORDINARY.intersection(words_of(text))
    return not is_plain_word(text) and (is_header or is_long or _is_no_word(text))


def _seed_phrase(value: Value) -> bool:
    words = value.text.split()
    return GRAMMAR.isdisjoint(words) and sum(map(is_plain_word, words)) <= len(words) // 3


def _basic(value: Value) -> bool:
    return bool(regex(r"[ -~]*:[ -~]+").fullmatch(_decoded(value.text)))


def _wrapped_key(value: Value) -> bool:
    return "PRIVATE KEY" in _decoded(value.text[:80])


def _stands_for_something(value: Value) -> bool:
    text = value.text
    if value.setting != "tight" and not value.quote and regex(_NEXT_SETTING).match(text):
        return not is_generated(text.partition("=")[0])
    stem = regex(r"([A-Za-z]{3,}[0-9]+)\.[a-z]{1,4}").fullmatch(text)
    if stem and value.setting == "tight" and not is_argument(value):  # as in a file's name
        return not is_mixed(stem[1])
    is_prompt = text.endswith(":") and bool(MESSAGE.intersection(words_of(text)))
    if value.quote and _is_translation(text):
        return True
    return is_prompt or is_reference(text) or is_expression(value) or repeats_name(value)


def _may_be_an_attribute(value: Value) -> bool:
    return value.text.count(".") == 2 and not value.quote and value.setting != "stated"


def _is_translation(text: str) -> bool:
    """As in `"password": "Mot de passe"`."""
    is_label = regex(r"(?:[A-Z]|[^\0-~])[^\0-\37!-&(-@A-Z]*").fullmatch(text)
    return bool(is_label and regex(rf"(?:^| )(?:{PASSWORD_WORDS})").search(text.lower()))


def _is_no_word(text: str) -> bool:
    is_made_up = bool(regex(MADE_UP).search(text))
    return is_made_up or is_mixed(text) or is_generated(text) or len(longest_run(text)) >= 16


def _is_pretend(text: str) -> bool:
    """What a person types to see whether scrubbing works. It should be seen to."""
    return bool(regex(_PRETEND).search(text))


def _is_number(text: str, digits: int) -> bool:
    return len(text) >= digits and text.replace(".", "").isdigit()


def _is_cut_short(value: Value) -> bool:
    return len(value.text) < 12 and value.rest.startswith(("...", "…", "***"))


def _decoded(text: str) -> str:
    try:
        return binascii.a2b_base64(text + "==").decode("latin-1")
    except ValueError:
        return ""


JUDGES: dict[str, Judge] = {
    "any": lambda value: True,
    "literal": lambda value: not is_reference(value.text),
    "random": _random,
    "vendor": _vendor,
    "password": _password,
    "short-password": _short_password,
    "secret": _secret,
    "token": _token,
    "key": _key,
    "evident-key": _evident_key,
    "evident-password": _evident_password,
    "credential": _credential,
    "word-list": lambda value: is_word_list(value.text),
    "seed-phrase": _seed_phrase,
    "basic": _basic,
    "wrapped-key": _wrapped_key,
}
